"""The closed forms of Anderson's section 7.3.1, against sampling."""

import numpy as np
import pytest
from scipy.stats import invwishart, multivariate_normal
from sklearn.svm import SVC

from jdc_cli.classifiers import ExpectedDiscriminantSVM, RobustLocalBDA, RobustLocalQDA
from jdc_cli.classifiers.problem import Problem
from jdc_cli.classifiers.x_space import Deconvolution
from jdc_cli.propagation.convolution import Convolution
from jdc_cli.seeds import Seeds

DRAWS, VARIANCE = 100_000, 0.5
RNG = np.random.default_rng(0)
LABELS = np.arange(24) % 2
CLEAN = 2 + RNG.standard_normal((24, 3)) + LABELS[:, None]
RESPONSES = np.array([1, 0.5]) + 0.15 * RNG.standard_normal((5, 2))
PAIRS = np.array([[np.convolve(x, h) for h in RESPONSES] for x in CLEAN])
RECEIVED = PAIRS[:2, 0] + 0.3
PROBLEM = Problem(CLEAN, LABELS, np.full(2, 0.5), Convolution(RESPONSES, np.array(VARIANCE), (3,), (4,)), Seeds(0))


def deconvolutions():
    """(queries, draws, samples) from p(x | z)."""
    density = Deconvolution.of(PROBLEM)
    scatter = np.random.default_rng(1).multivariate_normal(np.zeros(3), density.covariance, DRAWS)
    return density.means(RECEIVED)[:, None] + scatter


def neighbours(draws, label, count):
    members = CLEAN[label::2]
    return members[np.argsort(np.sum((members - draws.mean(axis=0)) ** 2, axis=1))[:count]]


def test_the_density_is_the_regression_of_clean_on_received_signals():
    rng = np.random.default_rng(1)
    signals = rng.integers(24, size=DRAWS)
    received = PAIRS[signals, rng.integers(5, size=DRAWS)] + np.sqrt(VARIANCE) * rng.standard_normal((DRAWS, 4))
    design = np.column_stack([received, np.ones(DRAWS)])
    weights = np.linalg.lstsq(design, CLEAN[signals])[0]
    density = Deconvolution.of(PROBLEM)
    np.testing.assert_allclose(np.vstack([density.gain, density.offset]), weights, atol=0.02)
    np.testing.assert_allclose(density.covariance, np.cov((CLEAN[signals] - design @ weights).T), atol=0.01)


@pytest.mark.parametrize("count", [6, 12])
def test_robust_local_qda_is_the_expected_likelihood(count):
    scores = RobustLocalQDA()._learn(PROBLEM, [{"neighbours": count}]).scores(RECEIVED)[0]
    for draws, found in zip(deconvolutions(), scores, strict=True):
        local = [neighbours(draws, label, count) for label in (0, 1)]
        sampled = [
            multivariate_normal(each.mean(axis=0), np.cov(each.T, bias=True)).pdf(draws).mean() for each in local
        ]
        assert np.exp(found) * 2 / (2 * np.pi) ** 1.5 == pytest.approx(sampled, rel=0.05)


@pytest.mark.parametrize("count", [2, 6])
def test_robust_local_bda_has_the_moments_of_the_posterior_predictive(count):
    worth, rng = 8.0, np.random.default_rng(2)
    scores = RobustLocalBDA()._learn(PROBLEM, [{"prior_signals": worth, "neighbours": count}]).scores(RECEIVED)[0]
    draws, prior = deconvolutions()[0], np.diag((CLEAN[::2].var(axis=0) + CLEAN[1::2].var(axis=0)) / 2)
    for label, found in enumerate(scores[0]):
        local = neighbours(draws, label, count)
        posterior = invwishart(worth + 4 + count - 1, worth * prior + count * np.cov(local.T, bias=True))
        roots = np.linalg.cholesky(posterior.rvs(DRAWS // 4, rng))
        centres = local.mean(axis=0) + np.matvec(roots, rng.standard_normal((len(roots), 3))) / np.sqrt(count)
        signals = centres + np.matvec(roots, rng.standard_normal((len(roots), 3)))
        sampled = multivariate_normal(signals.mean(axis=0), np.cov(signals.T)).pdf(draws).mean()
        assert np.exp(found) * 2 / (2 * np.pi) ** 1.5 == pytest.approx(sampled, rel=0.05)


def test_the_expected_discriminant_is_the_mean_of_the_clean_one():
    scores = ExpectedDiscriminantSVM()._learn(PROBLEM, [{"beta": 0.5, "C": 10}]).scores(RECEIVED)[0]
    clean = SVC(C=10, gamma=0.5 / PROBLEM.width(0.5)).fit(CLEAN, LABELS)
    assert scores[:, 1] == pytest.approx([clean.decision_function(each).mean() for each in deconvolutions()], abs=0.01)
