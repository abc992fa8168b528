"""Which recordings must stay on one side of a split."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from jdc_cli.arrays import Ints


def linked_groups(*keyings: Sequence[Hashable]) -> Ints:
    """A number for each item, in order of appearance. Items that share a key in any keying share their number."""
    count = len(keyings[0])
    firsts: dict[tuple[int, Hashable], int] = {}
    links = [(i, firsts.setdefault((k, key), i)) for k, keys in enumerate(keyings) for i, key in enumerate(keys)]
    graph = coo_array((np.ones(len(links)), np.transpose(links)), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(int)
