"""Support vector machines on a given kernel matrix, for a whole path of penalties at once.

A search solves hundreds of small problems, where scikit-learn's checks cost more than libsvm's solve. This is
libsvm's algorithm (Fan, Chen and Lin 2005), vectorised and warm-started from one penalty to the next.
"""

import warnings
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, Ints
from jdc_cli.compiled import compiled

TOLERANCE = 1e-3
# Unscaled kernels need not be definite. A floor on the curvature and a limit on the steps make training end anyway.
SMALLEST_CURVATURE = 1e-12
STEPS_PER_POINT = 1000
INDEX_MASK = (1 << 24) - 1


class Machines(NamedTuple):
    """One machine for each penalty and each pair of classes. A positive margin votes for the pair's first class."""

    coefficients: Floats
    """αᵢyᵢ as (penalties, pairs, points)."""
    biases: Floats
    """(penalties, pairs, 1)."""
    classes: int

    def margins(self, kernel: Floats) -> Floats:
        """(penalties, pairs, queries), from a kernel of (points, queries)."""
        products = self.coefficients.reshape(-1, len(kernel)) @ kernel
        return products.reshape(*self.coefficients.shape[:2], -1) + self.biases

    def scores(self, kernel: Floats) -> Floats:
        """(penalties, queries, classes): votes, with ties settled by the summed margins."""
        margins, signs = self.margins(kernel).swapaxes(1, 2), _pair_signs(self.classes)
        confidence = margins @ signs
        return confidence if self.classes == 2 else np.sign(margins) @ signs + confidence / (1 + np.abs(confidence))

    def support(self) -> Ints:
        return np.flatnonzero(self.coefficients.any(axis=(0, 1)))

    def restricted_to(self, points: Ints) -> "Machines":
        return self._replace(coefficients=self.coefficients[..., points])


def train_machines(
    gram: Floats, labels: Ints, weights: Floats, penalties: Sequence[float], steps_per_point: int = STEPS_PER_POINT
) -> Machines:
    """One against one. Point i's margin errors cost `penalty × weights[i]`."""
    classes = int(labels.max()) + 1
    signs = _pair_signs(classes)[:, labels]
    coefficients, biases = _solve_all(gram, signs, weights, np.array(penalties, dtype=float), steps_per_point)
    return Machines(coefficients, biases, classes)


def train_rbf_machines(
    points: Floats, width: float, labels: Ints, weights: Floats, penalties: Sequence[float]
) -> Machines:
    """As `train_machines`, by libsvm, for more points than a kernel matrix can hold. `width` is the RBF's variance."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVC

    classes = int(labels.max()) + 1
    signs = _pair_signs(classes)[:, labels]
    coefficients, biases = np.zeros((len(penalties), *signs.shape)), np.zeros((len(penalties), len(signs), 1))
    for index, pair in np.ndindex(len(penalties), len(signs)):
        members = np.flatnonzero(signs[pair])
        solver = SVC(C=penalties[index], gamma=0.5 / width, max_iter=STEPS_PER_POINT * len(members))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            solver.fit(points[members], signs[pair, members], sample_weight=weights[members])
        coefficients[index, pair, members[solver.support_]] = solver.dual_coef_[0]
        biases[index, pair] = solver.intercept_
    return Machines(coefficients, biases, classes)


@cache
def _pair_signs(classes: int) -> Floats:
    identity = np.eye(classes)
    return np.array([identity[first] - identity[second] for first, second in combinations(range(classes), 2)])


@compiled
def _solve_all(
    gram: Floats, signs: Floats, weights: Floats, penalties: Floats, steps_per_point: int
) -> tuple[Floats, Floats]:
    coefficients, biases = np.zeros((len(penalties), *signs.shape)), np.zeros((len(penalties), len(signs), 1))
    for pair in range(len(signs)):
        members = np.flatnonzero(signs[pair])
        y = signs[pair][members]
        kernel = gram if len(members) == len(gram) else _submatrix(gram, members)
        beta, residual, previous = np.zeros(len(y)), y.copy(), np.inf
        for index in np.argsort(penalties):
            limit = y * weights[members] * penalties[index]
            low, high = np.minimum(limit, 0.0), np.maximum(limit, 0.0)
            # The warm start: stretch the last solution as far as helps and stays within the new bounds.
            stretch = min(np.sum(beta * y) / max(np.sum(beta * (y - residual)), 1e-300), penalties[index] / previous)
            if stretch > 1:
                beta, residual = np.minimum(np.maximum(stretch * beta, low), high), y - stretch * (y - residual)
            _descend(kernel, low, high, beta, residual, steps_per_point * len(y))
            coefficients[index, pair][members] = beta
            biases[index, pair, 0] = _bias(low, high, beta, residual)
            previous = penalties[index]
    return coefficients, biases


@compiled
def _submatrix(gram: Floats, members: Ints) -> Floats:
    result = np.empty((len(members), len(members)))
    for i in range(len(members)):
        for j in range(len(members)):
            result[i, j] = gram[members[i], members[j]]
    return result


@compiled
def _descend(kernel: Floats, low: Floats, high: Floats, beta: Floats, residual: Floats, steps: int) -> None:
    """Sequential minimal optimisation of β = αy within its bounds, keeping residual = y − Kβ. Works in place."""
    n = len(beta)
    diagonal, merit = np.diag(kernel).copy(), np.empty(n)
    merit_bits = merit.view(np.int64)
    for _ in range(steps):
        for k in range(n):
            merit[k] = residual[k] if beta[k] < high[k] else -np.inf
        i = _argmax(merit_bits)
        row, top, own, violations = kernel[i], merit[i], diagonal[i], 0
        for k in range(n):
            gap = top - residual[k] if beta[k] > low[k] else 0.0
            curvature = own + diagonal[k] - 2 * row[k]
            merit[k] = gap * abs(gap) / (curvature if curvature > SMALLEST_CURVATURE else SMALLEST_CURVATURE)
            violations += gap > TOLERANCE
        if violations == 0:
            return
        j = _argmax(merit_bits)
        room_up, room_down = high[i] - beta[i], beta[j] - low[j]
        step = min((top - residual[j]) / max(own + diagonal[j] - 2 * row[j], SMALLEST_CURVATURE), room_up, room_down)
        beta[i] = high[i] if step == room_up else beta[i] + step
        beta[j] = low[j] if step == room_down else beta[j] - step
        other = kernel[j]
        for k in range(n):
            residual[k] -= step * (row[k] - other[k])


@compiled
def _argmax(bits: Ints) -> int:
    """Of floats given by their bits. With the index in its low bits, an integer maximum vectorises; a float's won't."""
    best = -(1 << 62) * 2
    for k in range(len(bits)):
        ordered = bits[k] ^ ((bits[k] >> 63) & 0x7FFFFFFFFFFFFFFF)
        best = max(best, (ordered & ~INDEX_MASK) | k)
    return best & INDEX_MASK


@compiled
def _bias(low: Floats, high: Floats, beta: Floats, residual: Floats) -> float:
    """The residual of the free support vectors or, if there are none, the middle of the range left to it."""
    slack = 1e-12 * (high - low)
    can_rise, can_fall = beta < high - slack, beta > low + slack
    free = can_rise & can_fall
    if free.any():
        return float(residual[free].mean())
    return float(residual[can_rise].max() + residual[can_fall].min()) / 2
