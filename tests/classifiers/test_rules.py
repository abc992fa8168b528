"""Anderson's classifiers of energies, each against a literal version of its rule."""

from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import multivariate_normal
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from jdc_cli import classifiers
from tests import literal

RNG, NOISE, PENALTY = np.random.default_rng(0), 0.2, 10.0
LABELS = np.arange(30) % 2
CLEAN = RNG.lognormal(0, 0.3, (30, 2)) * np.array([[1, 1.5], [1.5, 1]])[LABELS]
GAINS = RNG.uniform(0.3, 2, (5, 2))
# In these units the estimators' own rescaling changes nothing.
CLEAN, GAINS = CLEAN / CLEAN.mean(), GAINS / GAINS.mean()
RECEIVED = RNG.uniform(0.1, 2.5, (40, 2))
WIDTH = np.sqrt(pdist(CLEAN, "sqeuclidean").min() * pdist(CLEAN, "sqeuclidean").max())
MOMENTS = [literal.received_energies(each, 0, GAINS, NOISE) for each in CLEAN]
MEANS, SPREADS = map(np.array, zip(*MOMENTS, strict=True))
expected_kernel = partial(literal.unscaled_kernel, MEANS, SPREADS + WIDTH * np.eye(2))


def fitted(name, gains=GAINS, noise=NOISE, **parameters):
    if name.endswith(("SVM", "SVMClean")) and not name.startswith("Deconvolved"):
        parameters = {"beta": 0.5, "C": PENALTY} | parameters
    return getattr(classifiers, name)(**parameters).fit(CLEAN, LABELS, channels=gains, noise_power=noise)


def clean_svm():
    return SVC(C=PENALTY, gamma=0.5 / WIDTH, tol=1e-8).fit(CLEAN, LABELS)


def virtual(clean):
    return (clean[:, None] * GAINS + NOISE).reshape(-1, 2)


def log_likelihood(received, signals, diagonal=False):
    spread = np.cov(signals.T, bias=True) * (np.eye(2) if diagonal else 1)
    return multivariate_normal(*literal.received_energies(signals.mean(axis=0), spread, GAINS, NOISE)).logpdf(received)


def assert_decides(estimator, expected, within=0.01):
    np.testing.assert_allclose(estimator.decision_function(RECEIVED), expected, atol=within)


def test_joint_qda_takes_the_least_distance_plus_determinant():
    odds = log_likelihood(RECEIVED, CLEAN[1::2]) - log_likelihood(RECEIVED, CLEAN[::2])
    assert_decides(fitted("JointQDA"), odds, 1e-4)
    assert_decides(fitted("JointQDA", priors={"0": 1, "1": 3}), odds + np.log(3), 1e-4)
    assert_decides(fitted("LocalJointQDA", neighbours="all", covariance="full"), odds, 1e-4)


@pytest.mark.parametrize("covariance", ["full", "diagonal"])
def test_local_joint_qda_fits_the_expected_nearest_neighbours(covariance):
    def local(received, label):
        distances = np.sum((MEANS - received) ** 2, axis=1) + np.trace(SPREADS, axis1=1, axis2=2)
        return log_likelihood(received, CLEAN[label::2][distances[label::2].argsort()[:5]], covariance == "diagonal")

    odds = [local(received, 1) - local(received, 0) for received in RECEIVED]
    assert_decides(fitted("LocalJointQDA", neighbours=5, covariance=covariance), odds, 1e-4)


def test_expected_svm():
    peer = SVC(C=PENALTY, kernel="precomputed", tol=1e-8).fit(expected_kernel(MEANS, SPREADS), LABELS)
    assert_decides(fitted("ExpectedSVM"), 2 * peer.decision_function(expected_kernel(RECEIVED, 0).T), 0.02)


def test_the_clean_svms_new_bias_keeps_the_support_vectors_mean_margin():
    peer = clean_svm()
    support, weights = peer.support_, peer.dual_coef_[0]
    bias = np.mean(peer.decision_function(CLEAN[support]) - weights @ expected_kernel(MEANS[support], 0)[support])
    assert_decides(fitted("ExpectedSVMClean"), 2 * (weights @ expected_kernel(RECEIVED, 0)[support] + bias), 0.02)


@pytest.mark.parametrize("name", ["ExpectedSVMClean", "ProjectedSVMClean"])
def test_a_clean_svm_adapts_to_new_channels_without_training(name, monkeypatch):
    elsewhere, expected = fitted(name, 50 * GAINS[:3, ::-1], 7.0), fitted(name).decision_function(RECEIVED)
    monkeypatch.delattr("jdc_cli.classifiers.kernel_svm.train_machines")
    assert np.abs(elsewhere.decision_function(RECEIVED) - expected).max() > 1
    assert_decides(elsewhere.adapt(channels=GAINS, noise_power=NOISE), expected, 1e-9)


def test_agnostic_svm_is_never_told_the_gain():
    assert_decides(fitted("AgnosticSVM", 100 * GAINS), 2 * clean_svm().decision_function(RECEIVED), 0.02)


@pytest.mark.parametrize("name", ["VirtualExampleSVM", "VirtualSupportVectorSVM"])
def test_svms_on_virtual_examples(name):
    rows = np.arange(30) if name == "VirtualExampleSVM" else clean_svm().support_
    balance = len(rows) / 2 / np.bincount(LABELS[rows])
    peer = SVC(C=PENALTY, gamma=0.5 / WIDTH, tol=1e-8, class_weight=dict(enumerate(balance)))
    peer.fit(virtual(CLEAN[rows]), LABELS[rows].repeat(5))
    assert_decides(fitted(name), 2 * peer.decision_function(RECEIVED), 0.02)


def test_neighbours_among_virtual_examples():
    peer = KNeighborsClassifier(5).fit(virtual(CLEAN), LABELS.repeat(5))
    assert list(fitted("VirtualExampleKNN", neighbours=5).predict(RECEIVED)) == list(peer.predict(RECEIVED))


def test_deconvolving_and_normalising_first():
    nearest = KNeighborsClassifier(1)
    deconvolved = np.maximum(RECEIVED - NOISE, 0) / GAINS.mean(axis=0)
    assert list(fitted("Deconvolved1NN").predict(RECEIVED)) == list(nearest.fit(CLEAN, LABELS).predict(deconvolved))
    clean, received = (np.column_stack([each, 1 + each.sum(axis=1)]) for each in (CLEAN, RECEIVED))
    ours = classifiers.Normalized1NN().fit(clean, LABELS, channels=GAINS, noise_power=NOISE)
    nearest.fit(CLEAN / clean[:, 2:], LABELS)
    assert list(ours.predict(received)) == list(nearest.predict(RECEIVED / received[:, 2:]))
