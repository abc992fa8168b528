"""Mahalanobis distances and log-determinants between sets of Gaussians and points.

Every kernel and every quadratic rule rests on these. The compiled loops run over many pairs in their innermost
level, so that each step of a small factorisation is one vector instruction across pairs.
"""

from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.compiled import compiled
from jdc_cli.propagation.base import Gaussians, Moments
from jdc_cli.propagation.lanes import LANES, subtract_products

# Pivots are kept above this share of their diagonal entry, so that a singular covariance gives a finite answer.
RELATIVE_PIVOT = 1e-12
SMALLEST_PIVOT = 1e-60


class Overlap(NamedTuple):
    """Of N(a; b, Σ): the squared distance (a − b)ᵀ Σ⁻¹ (a − b), and log det Σ in a shape that broadcasts with it."""

    distance: Floats
    log_determinant: Floats

    def log_density(self) -> Floats:
        """Without the constant −d/2 log 2π."""
        return -0.5 * (self.distance + self.log_determinant)


def overlap(rows: Gaussians, columns: Moments | Gaussians, *, determinants: bool = True) -> Overlap:
    """Every pair of a row and a column, under the sum of their covariances: (rows, columns).

    Columns that share their means with the rows are taken to make a symmetric matrix, and half of it is computed.
    """
    mean, covariance = np.ascontiguousarray(rows.mean), np.ascontiguousarray(rows.covariance)
    points = np.ascontiguousarray(columns.mean.T)
    if columns.covariance is None:
        return Overlap(*_to_points(mean, covariance, points[None]))
    spreads = np.ascontiguousarray(columns.covariance.transpose(1, 2, 0))
    return Overlap(*_to_gaussians(mean, covariance, points, spreads, columns.mean is rows.mean, determinants))


def paired_overlap(gaussians: Gaussians, points: Floats) -> Overlap:
    """Point i under Gaussian i alone: (n,)."""
    arrays = (np.ascontiguousarray(array) for array in (*gaussians, points[..., None]))
    return Overlap(*(result[:, 0] for result in _to_points(*arrays)))


def squared_distances(rows: Floats, columns: Floats) -> Floats:
    """Euclidean, from differences: the usual matrix-product form loses the small energies beside the large."""
    return _squared_distances(np.ascontiguousarray(rows), np.ascontiguousarray(columns.T))


@compiled
def _squared_distances(rows: Floats, columns: Floats) -> Floats:
    result = np.zeros((len(rows), columns.shape[1]))
    for i in range(len(rows)):
        for k in range(len(columns)):
            value = rows[i, k]
            for j in range(columns.shape[1]):
                result[i, j] += (value - columns[k, j]) ** 2
    return result


@compiled
def _to_points(means: Floats, covariances: Floats, points: Floats) -> tuple[Floats, Floats]:
    """One Cholesky factor per Gaussian. `points` is (1, d, m), or (n, d, m) to give each Gaussian its own."""
    (count, d), width = means.shape, points.shape[2]
    distance, log_determinant = np.zeros((count, width)), np.zeros((count, 1))
    factor, inverse_pivot, white = np.empty((d, d)), np.empty(d), np.empty((d, width))
    for i in range(count):
        own = i if len(points) > 1 else 0
        for r in range(d):
            for c in range(r + 1):
                rest = covariances[i, r, c]
                for k in range(c):
                    rest -= factor[r, k] * factor[c, k]
                if c < r:
                    factor[r, c] = rest * inverse_pivot[c]
                else:
                    pivot = max(rest, RELATIVE_PIVOT * covariances[i, r, r] + SMALLEST_PIVOT)
                    inverse_pivot[r] = 1 / np.sqrt(pivot)
                    log_determinant[i, 0] += np.log(pivot)
            row, centre, scale = white[r], means[i, r], inverse_pivot[r]
            for j in range(width):
                row[j] = points[own, r, j] - centre
            for k in range(r):
                earlier, weight = white[k], factor[r, k]
                for j in range(width):
                    row[j] -= weight * earlier[j]
            for j in range(width):
                row[j] *= scale
                distance[i, j] += row[j] ** 2
    return distance, log_determinant


@compiled
def _to_gaussians(
    means: Floats, covariances: Floats, points: Floats, spreads: Floats, symmetric: bool, determinants: bool
) -> tuple[Floats, Floats]:
    """One LDLᵀ factorisation per pair, with the gap between the means as an extra row."""
    (count, d), width = means.shape, points.shape[1]
    distance = np.zeros((count, width))
    log_determinant = np.zeros((count, width) if determinants else (1, 1))
    work, ratios, inverse_pivot = np.zeros((d + 1, d, LANES)), np.zeros((d, LANES)), np.empty((d, LANES))
    for start in range(0, width, LANES):
        for i in range(start if symmetric else 0, count):
            stop = min(start + LANES, i + 1 if symmetric else width)
            n = stop - start
            for c in range(d):
                for k in range(c):
                    for j in range(n):
                        ratios[k, j] = work[c, k, j] * inverse_pivot[k, j]
                for r in range(c, d + 1):
                    entry = work[r, c]
                    if r < d:
                        own, other = covariances[i, r, c], spreads[r, c, start:stop]
                    else:
                        own, other = -means[i, c], points[c, start:stop]
                    for j in range(n):
                        entry[j] = own + other[j]
                    subtract_products(entry, work[r], ratios, c)
                own, other, total = covariances[i, c, c], spreads[c, c, start:stop], distance[i, start:stop]
                for j in range(n):
                    floor = RELATIVE_PIVOT * (own + other[j]) + SMALLEST_PIVOT
                    inverse_pivot[c, j] = 1 / (work[c, c, j] if work[c, c, j] > floor else floor)
                for j in range(n):
                    total[j] += work[d, c, j] ** 2 * inverse_pivot[c, j]
                if determinants:
                    for j in range(n):
                        log_determinant[i, start + j] -= np.log(inverse_pivot[c, j])
    if symmetric:
        _mirror(distance)
        _mirror(log_determinant)
    return distance, log_determinant


@compiled
def _mirror(lower: Floats) -> None:
    for i in range(len(lower)):
        for j in range(i):
            lower[j, i] = lower[i, j]
