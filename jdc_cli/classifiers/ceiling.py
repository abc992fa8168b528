"""Bayes' rule from the true generators, by quadrature: the best that any classifier can do with these bands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from jdc_cli.arrays import Floats
from jdc_cli.classifiers.base import ChannelClassifier, estimator
from jdc_cli.classifiers.chi_square import audible_noise, energy_cdf, energy_product, log_energy_knots
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.classifiers.tuning import Setting

CELLS = 384


class NoiselessLaw(NamedTuple):
    """How the received log energies of each class are distributed before noise is added."""

    classes: tuple[str, ...]
    levels: Floats
    """(levels, bands), evenly spaced."""
    probabilities: Floats
    """(classes, levels, ...), with an axis for each band."""


@dataclass
class TableRule:
    edges: Floats
    """(bands, cells − 1): the energies that divide each band's cells."""
    log_posteriors: Floats
    """(classes, cells, ...), with an axis for each band."""

    def scores(self, received: Floats) -> Floats:
        cells = map(np.searchsorted, self.edges, received.T)
        return np.moveaxis(self.log_posteriors, 0, -1)[tuple(cells)][None]


@estimator
class Ceiling(ChannelClassifier):
    """The training signals and example channels only set its units."""

    def fit(  # type: ignore[override]
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        channels: ArrayLike,
        noise_power: ArrayLike,
        generators: Callable[[], NoiselessLaw],
    ) -> Self:
        self._law = generators()
        return self._fit(self._problem(X, y, channels, noise_power), None)

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        channel, levels = energy_product(problem), self._law.levels - np.log(self._received_unit)
        table = self._law.probabilities[[self._law.classes.index(name) for name in self.classes_]]
        edges = []
        for band, noise, bins in zip(levels.T, audible_noise(channel.noise_power, levels), channel.bins, strict=True):
            signals = band - np.log(noise)
            knots = np.exp(log_energy_knots(bins, signals[-1], CELLS))
            cdf = energy_cdf(knots, np.exp(signals), bins, step=band[1] - band[0])
            # Noise is independent between bands, so it is added to one axis at a time. Each goes to the end.
            table = np.tensordot(table, np.diff(cdf, prepend=0, append=1), axes=(1, 0))
            edges.append(knots * noise)
        return TableRule(np.array(edges), np.log(np.maximum(table, 1e-30).T * problem.priors).T)
