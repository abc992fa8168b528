"""Voting by nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.propagation.overlap import squared_distances


def nearest_first(distances: Floats, count: int) -> Ints:
    """The columns of each row's `count` smallest distances, in order."""
    nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return np.take_along_axis(nearest, np.take_along_axis(distances, nearest, axis=1).argsort(axis=1), axis=1)


@dataclass
class NeighbourRule:
    points: Floats
    labels: Ints
    weights: Floats
    sizes: list[int]

    def scores(self, received: Floats) -> Floats:
        sizes, classes = np.minimum(self.sizes, len(self.points)), int(self.labels.max()) + 1
        ranks = np.arange(sizes.max())
        # Nearer neighbours count a hair more, which settles a tied vote without favouring any class.
        counted = (ranks < sizes[:, None]) * (1 + 1e-6 / (1 + ranks)) / sizes[:, None]
        ballots = np.eye(classes)[self.labels] * self.weights[:, None]
        votes = [
            counted @ ballots[nearest_first(squared_distances(received[block], self.points), len(ranks))]
            for block in blocks(len(received), max(len(self.points), len(ranks) * classes))
        ]
        return np.concatenate(votes).swapaxes(0, 1)
