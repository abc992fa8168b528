"""What a classifier learns from, and the rule that it learns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from jdc_cli.arrays import Complexes, Floats, Ints, blocks
from jdc_cli.errors import InputError
from jdc_cli.propagation.base import Factored, Gaussians, Propagation, deal_channels
from jdc_cli.propagation.convolution import Convolution
from jdc_cli.propagation.overlap import squared_distances
from jdc_cli.seeds import Seeds


class Rule(Protocol):
    def scores(self, received: Floats) -> Floats:
        """(settings, queries, classes), where the highest score wins. One rule can serve a path of settings."""


@dataclass(frozen=True)
class RuleEach:
    """A path of settings that cannot share a rule."""

    rules: list[Rule]

    def scores(self, received: Floats) -> Floats:
        return np.concatenate([rule.scores(received) for rule in self.rules])


@dataclass(frozen=True, eq=False)
class Problem:
    """Clean training vectors and the channel that they will cross, in units where both have a size of one."""

    clean: Floats
    labels: Ints
    priors: Floats
    propagation: Propagation
    seeds: Seeds
    whole: "Problem | None" = None
    """The problem of which this is a fold."""
    rough: bool = False
    """A rule for this problem only ranks settings, so it may cut corners."""
    coefficients: Complexes | None = None
    """The DFT bins whose energies are `clean`, for the one kernel that needs their phases."""
    true_classes: Gaussians | None = None
    """The moments of the clean classes, where they need not be estimated."""

    def fold(self, signals: Ints, channels: Ints, *, rough: bool = False) -> Self:
        return replace(
            self,
            clean=self.clean[signals],
            labels=self.labels[signals],
            propagation=self.propagation.subset(signals, channels),
            coefficients=None if self.coefficients is None else self.coefficients[signals],
            whole=self,
            rough=rough,
        )

    @property
    def convolution(self) -> Convolution:
        """The propagation, for the classifiers that work on nothing but samples."""
        if not isinstance(self.propagation, Convolution):
            raise InputError("This classifier works on samples, not on energies. Use the features samples.")
        return self.propagation

    @cached_property
    def members(self) -> list[Ints]:
        return [np.flatnonzero(self.labels == label) for label in range(len(self.priors))]

    @cached_property
    def weights(self) -> Floats:
        """Per training vector, with a mean of one, so that each class weighs as much as its prior."""
        return (self.priors * len(self.labels) / np.bincount(self.labels))[self.labels]

    @cached_property
    def received(self) -> Gaussians | Factored:
        """Each training vector after the random channel and noise."""
        return self.propagation.scatter(self.clean)

    def virtual_examples(self, each: int) -> Floats:
        """Each training vector through `each` of the example channels in turn: (vectors × each, d)."""
        channels = deal_channels(len(self.clean), each, self.propagation.examples, self.seeds.rng("virtual"))
        return self.propagation.virtual_examples(self.clean, channels).reshape(channels.size, -1)

    def width(self, beta: float) -> float:
        """The kernel's variance 1/γ (Anderson, section 6.1). Folds share the whole problem's."""
        nearest, farthest = (self.whole or self)._distance_range
        return (farthest / nearest) ** beta * nearest

    @cached_property
    def _distance_range(self) -> tuple[float, float]:
        """The least and greatest squared distance between training vectors that differ."""
        nearest, farthest = np.inf, 0.0
        for block in blocks(len(self.clean), len(self.clean)):
            gaps = squared_distances(self.clean[block], self.clean[block.start :])
            nearest, farthest = min(nearest, gaps.min(where=gaps > 0, initial=np.inf)), max(farthest, gaps.max())
        return (float(nearest), float(farthest)) if farthest > 0 else (1.0, 1.0)
