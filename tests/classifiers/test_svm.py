"""Our solver against libsvm."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from jdc_cli.classifiers.svm import train_machines, train_rbf_machines

PENALTIES = [100.0, 0.01, 1.0, 10.0]


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("solver", ["ours", "without a kernel matrix"])
def test_margins_and_votes_are_libsvms_along_a_path_of_penalties(classes, solver):
    rng, labels = np.random.default_rng(0), np.arange(80) % classes
    points, queries = rng.normal(size=(80, 4)) + np.eye(4)[labels], rng.normal(size=(200, 4))
    weights = rng.uniform(0.5, 2, 80)
    if solver == "ours":
        machines = train_machines(rbf_kernel(points, gamma=0.25), labels, weights, PENALTIES)
    else:
        machines = train_rbf_machines(points, 2.0, labels, weights, PENALTIES)
    kernel = rbf_kernel(points, queries, gamma=0.25)
    for penalty, margins, scores in zip(PENALTIES, machines.margins(kernel), machines.scores(kernel), strict=True):
        peer = SVC(C=penalty, gamma=0.25, tol=1e-8, decision_function_shape="ovo").fit(points, labels, weights)
        expected = -peer.decision_function(queries)[None] if classes == 2 else peer.decision_function(queries).T
        np.testing.assert_allclose(margins, expected, atol=0.01)
        peer.set_params(decision_function_shape="ovr", break_ties=True)
        assert np.mean(scores.argmax(axis=1) == peer.predict(queries)) > 0.97


def test_training_on_an_indefinite_kernel_ends_within_its_constraints():
    noise, labels = np.random.default_rng(0).normal(size=(50, 50)), np.arange(50) % 2
    machines = train_machines(noise + noise.T, labels, np.ones(50), [1e4])
    alphas = machines.coefficients[0, 0] * (1 - 2 * labels)
    assert 0 <= alphas.min() < alphas.max() <= 1e4
    assert machines.coefficients.sum() == pytest.approx(0, abs=1e-6)
    assert np.isfinite(machines.biases).all()
