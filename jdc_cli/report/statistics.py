"""Intervals and paired tests for classifiers that answered the same test signals.

Two things vary: the repeat (training set, example channels), and the test units (a group, a recording or a fresh
signal). Each gives a standard error, and the less favourable one counts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.settings import Metric
from jdc_cli.experiment.record import Draw

LEVEL = 0.05
_Z = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Scores(NamedTuple):
    """A classifier's score, and the parts that it is the sum of. Means and differences of scores are scores too."""

    by_repeat: Floats
    by_unit: Floats
    """Each unit's share of the score."""
    residuals: Floats
    """Each unit's share less the share expected of it."""

    @property
    def value(self) -> float:
        return float(self.by_repeat.mean())

    def minus(self, other: "Scores") -> "Scores":
        return Scores(*(ours - theirs for ours, theirs in zip(self, other, strict=True)))


def mean_of(scores: Sequence[Scores]) -> Scores:
    return Scores(*(np.mean(parts, axis=0) for parts in zip(*scores, strict=True)))


class Design:
    """Who was tested when: the test signals of all draws, end to end."""

    def __init__(self, draws: Sequence[Draw], metric: Metric) -> None:
        self.labels = np.concatenate([draw.labels for draw in draws]).astype(int)
        self.repeat_of = np.repeat([draw.repeat for draw in draws], [len(draw.labels) for draw in draws])
        self.repeats = int(self.repeat_of.max()) + 1
        ids = _joined([draw.ids for draw in draws])
        groups = _joined([draw.groups for draw in draws]) if ids is not None else None
        clips = np.arange(len(self.labels)) if ids is None else ids
        self._units = clips if groups is None or groups.max() == 0 else groups
        self._weights = {"accuracy": self._shares(0 * self.labels), "balanced_accuracy": self._shares(self.labels)}
        self._metric = metric
        # A class with a single unit shows no spread of its own, so the units are then compared across classes.
        has_spread = all(np.ptp(self._units[self.labels == label]) for label in np.unique(self.labels))
        self._strata = self.labels if metric == "balanced_accuracy" and has_spread else 0 * self.labels
        weights = np.zeros((self._units.max() + 1, self._strata.max() + 1))
        np.add.at(weights, (self._units, self._strata), self._weights[metric])
        self._inflation: Floats
        self._inflation, self._unit_freedom = _few_units(weights) if len(weights) > 1 else (np.zeros(1), 0.0)
        self._distinct_clips = 1 / np.sum(_sums(clips, self._weights[metric]) ** 2)
        # Nadeau and Bengio (2003): repeats that split one small set share their data, and agree more than they should.
        shared = [len(np.unique(draw.ids)) / draw.training_size for draw in draws if draw.ids is not None]
        self._overlap = float(np.mean(shared)) if shared else 0.0

    @property
    def chance(self) -> float:
        """What the best guess scores that ignores the signal."""
        return float(_sums(self.labels, self._weights[self._metric]).max())

    def value(self, predictions: Ints, metric: Metric) -> float:
        return float(self._weights[metric] @ (predictions == self.labels))

    def scores(self, predictions: Ints) -> Scores:
        weights = self._weights[self._metric]
        earned = weights * (predictions == self.labels)
        rates = _sums(self._strata, earned) / np.maximum(_sums(self._strata, weights), 1e-300)
        by_unit = _sums(self._units, earned)
        expected = _sums(self._units, weights * rates[self._strata])
        return Scores(_sums(self.repeat_of, earned) * self.repeats, by_unit, by_unit - expected)

    def interval(self, scores: Scores) -> Estimate:
        """At 95%. Never narrower than Wilson's for the distinct test clips, which holds up near 0 and 100%."""
        value, n = min(scores.value, 1.0), self._distinct_clips
        margin = self._margin(scores)
        centre = (value + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
        wilson = _Z * np.sqrt(value * (1 - value) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
        low, high = min(value - margin, centre - wilson), max(value + margin, centre + wilson)
        return Estimate(value, float(max(low, 0)), float(min(high, 1)))

    def difference(self, gap: Scores) -> Estimate:
        """With its 95% interval."""
        margin = self._margin(gap)
        return Estimate(gap.value, max(gap.value - margin, -1), min(gap.value + margin, 1))

    def _margin(self, scores: Scores) -> float:
        return max((float(stdtrit(free, 1 - LEVEL / 2)) * error for error, free in self._errors(scores)), default=0.0)

    def p_value(self, difference: Scores) -> float | None:
        """Two-sided. None with one repeat, which cannot tell a better method from a luckier training set."""
        if self.repeats < 2:
            return None
        # However the units had fallen, a sign test on those that differ could give no less than this.
        floor = 2.0 ** (1 - min(int(np.sum(np.abs(difference.by_unit) > 1e-14)), 1000))
        gap = abs(difference.value)
        tests = [2 * stdtr(free, -gap / max(error, 1e-300)) for error, free in self._errors(difference)]
        return float(min(1.0, max(floor, *tests)))

    def _errors(self, scores: Scores) -> list[tuple[float, float]]:
        """Each standard error, with its degrees of freedom."""
        errors: list[tuple[float, float]] = []
        if self.repeats > 1:
            errors.append(
                (np.sqrt(scores.by_repeat.var(ddof=1) * (1 / self.repeats + self._overlap)), self.repeats - 1)
            )
        if self._unit_freedom:
            errors.append((float(np.sqrt(self._inflation @ scores.residuals**2)), self._unit_freedom))
        return errors

    def _shares(self, strata: Ints) -> Floats:
        """Each answer's weight, when the repeats weigh the same, and so do the strata within one."""
        counts = np.zeros((self.repeats, strata.max() + 1))
        np.add.at(counts, (self.repeat_of, strata), 1)
        return 1 / (self.repeats * np.count_nonzero(counts, axis=1)[self.repeat_of] * counts[self.repeat_of, strata])


def _few_units(weights: Floats) -> tuple[Floats, float]:
    """The factor on each unit's squared residual, and the degrees of freedom, after Bell and McCaffrey (2002).

    `weights` is (units, strata). A heavy unit pulls its stratum's mean, and so hides its own deviation. With
    independent effects e of the units, the residuals are Ae, where A = diag(w) − UUᵀ. The factors make their sum of
    squares unbiased, and the freedom is Satterthwaite's. A² = diag(w²) + LSLᵀ, so no units × units matrix is formed.
    """
    w, u = weights.sum(axis=1), weights / np.sqrt(np.maximum(weights.sum(axis=0), 1e-300))
    eye = np.eye(u.shape[1])
    left, middle = np.hstack([u, w[:, None] * u]), np.block([[u.T @ u, -eye], [-eye, 0 * eye]])
    low_rank = np.vecdot(left @ middle, left)
    factors = w**2 / (w**2 + low_rank)
    small = middle @ (left.T * factors) @ left
    square_trace = factors**2 @ (w**4 + 2 * w**2 * low_rank) + np.sum(small * small.T)
    return factors, float((w @ w) ** 2 / square_trace)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    corrected = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected[np.argsort(order)].tolist()


def _sums(indices: Ints, values: Floats) -> Floats:
    return np.bincount(indices, values).astype(float)


def _joined(arrays: list[Ints | None]) -> Ints | None:
    """End to end, and numbered from zero."""
    present = [array for array in arrays if array is not None]
    return np.unique(np.concatenate(present), return_inverse=True)[1] if present else None
