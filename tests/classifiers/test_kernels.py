"""The kernels of Anderson's chapter 5, against his tables and against the integrals that define them."""

import numpy as np
import pytest
from scipy.linalg import convolution_matrix
from scipy.stats import multivariate_normal

from jdc_cli.classifiers.kernels import ChannelKernel, DependentKernel
from jdc_cli.propagation.convolution import Convolution
from jdc_cli.propagation.energy import EnergyProduct
from tests import literal

WIDTH, NOISE = 0.7, 0.3
RNG = np.random.default_rng(0)
GAINS, CLEAN, RECEIVED = (RNG.uniform(0.1, 2, (count, 2)) for count in (6, 4, 3))
RECEIVED[0, 0] = NOISE / 2


def kernel_of(scaling, *, projected=False, clean=CLEAN, gains=GAINS, width=WIDTH, noise=NOISE):
    channel = EnergyProduct(gains[None], np.full(2, noise), np.ones(2))
    return ChannelKernel.of(channel.scatter(clean), channel, width, projected=projected, scaling=scaling)


def table_5_3(clean, variance):
    moments = [literal.received_energies(each, variance * np.eye(2), GAINS, NOISE) for each in clean]
    return tuple(map(np.array, zip(*moments, strict=True)))


def test_the_expected_kernel_of_energies():
    kernel, (means, spreads) = kernel_of("unscaled"), table_5_3(CLEAN, 0)
    blurred = spreads + WIDTH * np.eye(2)
    np.testing.assert_allclose(kernel.gram(), literal.unscaled_kernel(means, blurred, means, spreads))
    np.testing.assert_allclose(kernel.to(RECEIVED), literal.unscaled_kernel(means, blurred, RECEIVED, 0))


def test_the_projected_kernel_of_energies_clips_a_querys_deconvolution():
    kernel, points = kernel_of("unscaled", projected=True), table_5_3(CLEAN, WIDTH / 2)
    _, spreads = table_5_3(np.maximum(RECEIVED - NOISE, 0) / GAINS.mean(axis=0), WIDTH / 2)
    np.testing.assert_allclose(kernel.gram(), literal.unscaled_kernel(*points, *points))
    np.testing.assert_allclose(kernel.to(RECEIVED), literal.unscaled_kernel(*points, RECEIVED, spreads))


@pytest.mark.parametrize("projected", [False, True])
def test_the_kernels_of_signals(projected):
    rng = np.random.default_rng(1)
    clean, responses, received = rng.normal(size=(4, 5)), 1 + 0.3 * rng.normal(size=(6, 3)), rng.normal(size=(2, 7))
    response, fading = responses.mean(axis=0), np.cov(responses.T, bias=True)

    def table_5_1(signals):
        blur = WIDTH / 2 * np.eye(5) * projected
        moments = [literal.received_moments(each, blur, response, fading, NOISE) for each in signals]
        return tuple(map(np.array, zip(*moments, strict=True)))

    channel = Convolution(responses, np.array(NOISE), (5,), (7,))
    kernel = ChannelKernel.of(channel.scatter(clean), channel, WIDTH, projected=projected, scaling="unscaled")
    (means, spreads), queries = table_5_1(clean), (received, 0)
    blurred = spreads if projected else spreads + WIDTH * np.eye(7)
    if projected:
        H = convolution_matrix(response, 5)
        deconvolved = np.linalg.solve(H.T @ H + (NOISE + np.trace(fading)) * np.eye(5), H.T @ received.T).T
        queries = (H @ np.linalg.lstsq(H, received.T)[0]).T, table_5_1(deconvolved)[1]
    np.testing.assert_allclose(kernel.gram(), literal.unscaled_kernel(means, blurred, means, spreads))
    np.testing.assert_allclose(kernel.to(received), literal.unscaled_kernel(means, blurred, *queries))


def quadrature(mean, covariance):
    """Gauss–Hermite points and weights of a Gaussian in the plane."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(28)
    standard = np.stack(np.meshgrid(nodes, nodes), axis=-1).reshape(-1, 2)
    return mean + standard @ np.linalg.cholesky(covariance).T, np.outer(weights, weights).ravel() / (2 * np.pi)


def test_the_expected_kernel_is_the_mean_of_the_rbf_kernel():
    rbf = multivariate_normal(cov=3.0 * np.eye(2)).pdf
    rules = [quadrature(*each) for each in zip(*table_5_3(CLEAN[:2], 0), strict=True)]
    gram = np.array([[v @ rbf(a[:, None] - b) @ w for b, w in rules] for a, v in rules])
    to_queries = np.array([v @ rbf(a[:, None] - RECEIVED) for a, v in rules])
    full, normalized = (kernel_of(scaling, clean=CLEAN[:2], width=3.0) for scaling in ("full", "normalized"))
    own = np.sqrt(np.diag(gram))[:, None]
    np.testing.assert_allclose(full.gram(), gram / np.diag(gram).mean(), rtol=1e-5)
    np.testing.assert_allclose(full.to(RECEIVED), to_queries / np.diag(gram).mean(), rtol=1e-5)
    np.testing.assert_allclose(normalized.gram(), gram / own / own.T, rtol=1e-5)
    np.testing.assert_allclose(normalized.to(RECEIVED), to_queries / own / np.sqrt(rbf([0, 0])), rtol=1e-5)


def test_the_projected_kernel_is_the_inner_product_of_densities():
    axis = np.linspace(-12, 16, 141)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    densities = np.array(
        [multivariate_normal(*each).pdf(grid) for each in zip(*table_5_3(CLEAN, WIDTH / 2), strict=True)]
    )
    products = densities @ densities.T
    np.testing.assert_allclose(kernel_of("full", projected=True).gram(), products / np.diag(products).mean(), rtol=1e-6)


def test_the_dependent_kernel_is_that_of_appendix_b_2():
    bins = np.sqrt(CLEAN) * np.exp(2j * np.pi * np.random.default_rng(1).random(CLEAN.shape))
    (means, spreads), expected = table_5_3(CLEAN, 0), np.empty((4, 4))
    for i, j in np.ndindex(4, 4):
        beating = NOISE**2 + 2 * NOISE * GAINS.mean(axis=0) * (bins[i] * bins[j].conj()).real
        cross = np.cov(GAINS.T, bias=True) * np.outer(CLEAN[i], CLEAN[j]) + np.diag(beating)
        spread = spreads[i] + spreads[j] - cross - cross.T + WIDTH * np.eye(2)
        expected[i, j] = multivariate_normal(means[j], spread).pdf(means[i])
    np.testing.assert_allclose(DependentKernel.of(kernel_of("full"), bins).gram(), expected / expected[0, 0])


def test_only_the_unscaled_kernel_can_be_indefinite():
    rng = np.random.default_rng(0)
    data = {"clean": rng.lognormal(size=(60, 2)), "gains": rng.exponential(size=(20, 2)), "width": 0.01, "noise": 0.01}
    least = {each: np.linalg.eigvalsh(kernel_of(each, **data).gram())[0] for each in ("unscaled", "full", "normalized")}
    assert least["unscaled"] < -0.01
    assert min(least["full"], least["normalized"]) > -1e-10
