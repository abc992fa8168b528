"""The compiled factorisations against LAPACK, at sizes on both sides of a whole number of lanes."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from jdc_cli.propagation.base import Factored, Gaussians, Moments
from jdc_cli.propagation.low_rank import factored_overlap
from jdc_cli.propagation.overlap import overlap, paired_overlap, squared_distances


def drawn(count, d, seed):
    """The same Gaussians in low rank and in full."""
    rng = np.random.default_rng(seed)
    mean, factors = rng.standard_normal((count, d)), rng.standard_normal((count, 3, d))
    shared = np.eye(d) + 0.5
    return Factored(mean, factors, shared), Gaussians(mean, factors.swapaxes(1, 2) @ factors + shared)


def assert_overlap(found, gaps, covariances):
    distance = np.vecdot(gaps, np.linalg.solve(covariances, gaps[..., None])[..., 0])
    np.testing.assert_allclose(found.distance, distance, atol=1e-9)
    np.testing.assert_allclose(found.log_determinant, np.linalg.slogdet(covariances)[1], atol=1e-9)


@pytest.mark.parametrize(("count", "d"), [(1, 1), (32, 2), (70, 7), (33, 18)])
@pytest.mark.parametrize(("routine", "form"), [(factored_overlap, 0), (overlap, 1)])
def test_every_pair(routine, form, count, d):
    rows, columns = drawn(count, d, seed=0), drawn(37, d, seed=1)
    mean, covariance = (each[:, None] for each in rows[1])
    for others in (columns, rows):
        assert_overlap(routine(rows[form], others[form]), mean - others[1].mean, covariance + others[1].covariance)
    assert_overlap(routine(rows[form], Moments(columns[1].mean)), mean - columns[1].mean, covariance)


def test_each_point_under_its_own_gaussian():
    gaussians, points = drawn(9, 4, seed=0)[1], np.arange(36.0).reshape(9, 4)
    assert_overlap(paired_overlap(gaussians, points), gaussians.mean - points, gaussians.covariance)


def test_a_singular_covariance_gives_finite_answers():
    flat = Gaussians(np.eye(2), np.array([np.ones((2, 2)), np.zeros((2, 2))]))
    for columns in (flat, Moments(np.ones((1, 2)))):
        assert np.isfinite(overlap(flat, columns).log_density()).all()


def test_small_distances_survive_beside_large_energies():
    points = np.column_stack([np.full(4, 1e9), np.arange(4) * 1e-3])
    np.testing.assert_allclose(squared_distances(points, points), cdist(points, points, "sqeuclidean"))
