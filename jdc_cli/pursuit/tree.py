"""The largest of many changing values, in logarithmic time.

One array holds the values and then, level by level, an upper bound on each group of BRANCHES below. A value that falls
costs nothing: its bounds are tightened only if they come to the top. Values are non-negative float32, compared as
int32, which orders them alike and lets the loops be vectorised.
"""

import numpy as np

from jdc_cli.arrays import Ints
from jdc_cli.compiled import compiled

BITS = 5
BRANCHES = 1 << BITS
LOW_BITS = BRANCHES - 1


def level_starts(count: int) -> Ints:
    """Where each level of a tree over `count` values starts. The last entry is the size of the whole array."""
    starts = [0]
    while len(starts) < 3 or count > 1:
        count = -(-count // BRANCHES)
        starts.append(starts[-1] + count * BRANCHES)
    return np.array(starts)


@compiled
def build(tree: Ints, starts: Ints) -> None:
    for level in range(len(starts) - 2):
        for group in range((starts[level + 1] - starts[level]) >> BITS):
            tree[starts[level + 1] + group] = _largest_in(tree, starts[level] + (group << BITS)) | LOW_BITS


@compiled
def raise_bounds(tree: Ints, starts: Ints, first: int, last: int, peak: int) -> None:
    """Note that the values from `first` to `last` have changed, and are now at most `peak`."""
    for level in range(1, len(starts) - 1):
        first, last, raised = first >> BITS, last >> BITS, False
        for node in range(starts[level] + first, starts[level] + last + 1):
            if tree[node] < peak:
                tree[node], raised = peak | LOW_BITS, True
        if not raised:
            return


@compiled
def largest(tree: Ints, starts: Ints) -> int:
    """The index of the largest value, to a few parts in a million."""
    top = len(starts) - 2
    level, node = top, 0
    while True:
        key = _largest_in(tree, starts[level] + (node << BITS))
        if level < top and tree[starts[level + 1] + node] > key | LOW_BITS:
            tree[starts[level + 1] + node] = key | LOW_BITS
            level, node = level + 1, node >> BITS
            continue
        node = (node << BITS) + LOW_BITS - (key & LOW_BITS)
        if level == 0:
            return node
        level -= 1


@compiled
def _largest_in(tree: Ints, start: int) -> int:
    """A group's largest value, with its lowest bits replaced by its place from the end of the group."""
    key = np.int32(0)
    # The `min` hides the constant length from the compiler, which would unroll the loop and not vectorise it.
    for place in range(min(BRANCHES, len(tree) - start)):
        key = max(key, np.int32((tree[np.uint64(start + place)] | LOW_BITS) - place))
    return int(key)
