"""The overlap of Gaussians whose covariances are a shared matrix plus one of low rank.

After whitening by the shared part, Woodbury's identity leaves one matrix product for all the pairs, and a
factorisation per pair of the size of the rank instead of the size of the window.
"""

import numpy as np
from scipy.linalg import solve_triangular

from jdc_cli.arrays import Floats, blocks
from jdc_cli.compiled import compiled
from jdc_cli.propagation.base import Factored, Moments
from jdc_cli.propagation.lanes import LANES, subtract_products
from jdc_cli.propagation.overlap import Overlap


def factored_overlap(rows: Factored, columns: Moments | Factored) -> Overlap:
    """As `overlap`: every pair of a row and a column, under the sum of their covariances. `Moments` are exact."""
    root = np.linalg.cholesky(rows.shared + columns.shared if isinstance(columns, Factored) else rows.shared)
    whitening = solve_triangular(root, np.eye(len(root)), lower=True).T
    means, points, factors = (_times(each, whitening) for each in (rows.mean, columns.mean, rows.factors))
    # With LLᵀ = I + FFᵀ, a row's inverse covariance is I − UᵀU, where U = L⁻¹F.
    inner_root = np.linalg.cholesky(_inner(factors))
    absorbed = np.linalg.inv(inner_root) @ factors
    own_determinant = _log_determinant(root) + _log_determinant(inner_root)[:, None]
    offsets = np.matvec(absorbed, means)
    distance = np.sum(means**2, axis=1)[:, None] + np.sum(points**2, axis=1) - 2 * means @ points.T
    if not isinstance(columns, Factored):
        for block in blocks(len(means), absorbed.shape[1] * len(points)):
            explained = _times(absorbed[block], points.T) - offsets[block, :, None]
            distance[block] -= np.einsum("iaj,iaj->ij", explained, explained)
        return Overlap(distance.clip(0), own_determinant)

    symmetric = columns.mean is rows.mean
    extra_determinant = np.zeros_like(distance)
    for start in range(0, len(points), LANES):
        lanes, first = slice(start, start + LANES), start if symmetric else 0
        stacked = np.concatenate([_times(columns.factors[lanes], whitening), points[lanes, None]], axis=1)
        inner = np.ascontiguousarray(_inner(stacked).transpose(1, 2, 0))
        by_lane = stacked.transpose(2, 1, 0).reshape(len(root), -1)
        for block in blocks(len(means) - first, absorbed.shape[1] * by_lane.shape[1]):
            some = slice(first + block.start, first + block.stop)
            cross = _times(absorbed[some], by_lane).reshape(*offsets[some].shape, *inner.shape[1:])
            cross[:, :, -1] -= offsets[some, :, None]
            gaps = inner[-1] - (means[some] @ by_lane).reshape(-1, *inner.shape[1:])
            gaps[:, -1] = distance[some, lanes]
            distance[some, lanes], extra_determinant[some, lanes] = _eliminate(inner, gaps, cross)
    results = (distance.clip(0), own_determinant + extra_determinant)
    return Overlap(*(np.tril(each) + np.tril(each, -1).T if symmetric else each for each in results))


def _times(vectors: Floats, matrix: Floats) -> Floats:
    """One large product, where `@` would make a small one for each leading index."""
    return (vectors.reshape(-1, len(matrix)) @ matrix).reshape(*vectors.shape[:-1], -1)


def _inner(factors: Floats) -> Floats:
    return np.eye(factors.shape[1]) + factors @ factors.swapaxes(1, 2)


def _log_determinant(root: Floats) -> Floats:
    return 2 * np.log(np.diagonal(root, axis1=-2, axis2=-1)).sum(axis=-1)


@compiled
def _eliminate(inner: Floats, gaps: Floats, cross: Floats) -> tuple[Floats, Floats]:
    """LDLᵀ of W(I − UᵀU)Wᵀ + diag(1, …, 1, 0), where W is a column's factors above the gap between the means.

    The last pivot is the distance, and the others make the determinant. `inner` holds I + WWᵀ but for its last row,
    which is `gaps`, and `cross` is UWᵀ. The last axis runs over the columns.
    """
    count, rank, size, lanes = cross.shape
    distance, log_determinant = np.empty((count, lanes)), np.zeros((count, lanes))
    work = np.zeros((size, rank + size, LANES))
    ratios, inverse_pivot = np.zeros((rank + size, LANES)), np.ones((rank + size, lanes))
    for i in range(count):
        for a in range(rank):
            for r in range(size):
                for j in range(lanes):
                    work[r, a, j] = cross[i, a, r, j]
        for c in range(size):
            done = rank + c
            for k in range(done):
                for j in range(lanes):
                    ratios[k, j] = work[c, k, j] * inverse_pivot[k, j]
            for r in range(c, size):
                entry, start = work[r, done], inner[r, c] if r < size - 1 else gaps[i, c]
                for j in range(lanes):
                    entry[j] = start[j]
                subtract_products(entry, work[r], ratios, done)
            if c < size - 1:
                for j in range(lanes):
                    inverse_pivot[done, j] = 1 / max(work[c, done, j], 1.0)  # Only rounding takes a pivot below one.
                    log_determinant[i, j] -= np.log(inverse_pivot[done, j])
        distance[i] = work[size - 1, rank + size - 1, :lanes]
    return distance, log_determinant
