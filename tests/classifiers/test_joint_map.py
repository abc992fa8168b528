import numpy as np
import pytest

from jdc_cli.channels.settings.multipath import LaplacianSettings
from jdc_cli.classifiers import JointMAP
from jdc_cli.classifiers.alternation import MOST_STEPS, TOLERANCE, Prior, minimise
from jdc_cli.datasets.settings.gaussian_signals import GaussianSignalsSettings
from jdc_cli.propagation.base import Gaussians, TrueStatistics
from tests import literal

VARIANCE = 0.03
SIGNALS, CHANNEL = GaussianSignalsSettings(means="separated").open(), LaplacianSettings(taps=30).open(None)
MEAN, SPREAD = SIGNALS.moments().take(0)
TAPS = CHANNEL.moments().mean, np.sqrt(np.diag(CHANNEL.moments().covariance) / 2)
PRIOR = Prior(MEAN, np.linalg.inv(SPREAD), *TAPS)


def draw(count, seed):
    """Clean signals of alternating classes, responses, and what is received."""
    rng = np.random.default_rng(seed)
    clean, responses = SIGNALS.draw(count, rng).read(slice(None)), CHANNEL.draw(count, rng)
    noiseless = np.array([np.convolve(*pair) for pair in zip(clean, responses, strict=True)])
    return clean, responses, noiseless + np.sqrt(VARIANCE) * rng.standard_normal(noiseless.shape)


def fitted(keywords=None, **parameters):
    clean, responses, _ = draw(20, seed=1)
    estimator = JointMAP(**parameters)
    return estimator.fit(clean, np.arange(20) % 2, channels=responses, noise_power=VARIANCE, **keywords or {})


def test_the_objective_is_equation_3_4_and_never_rises():
    received, history = draw(2, seed=0)[2], []
    for steps in range(1, 30):
        objectives, signals, channels = minimise(received, PRIOR, VARIANCE, MEAN[None], steps)
        points = zip(received, signals, channels, strict=True)
        history.append([literal.map_objective(*point, MEAN, SPREAD, *TAPS, VARIANCE) for point in points])
        assert objectives == pytest.approx(history[-1])
    assert np.all(np.diff(history, axis=0) <= 0)
    assert np.all(np.less(history[-1], history[0]))


def test_it_reaches_as_low_as_dense_matrices_with_a_general_solver():
    """Under the signals' own class. The other has many minima, and the benchmark compares those on average."""
    received = draw(8, seed=0)[2][::2]
    direct = [literal.joint_map(z, MEAN, MEAN, SPREAD, *TAPS, VARIANCE, TOLERANCE, MOST_STEPS) for z in received]
    assert np.max(minimise(received, PRIOR, VARIANCE, MEAN[None], MOST_STEPS)[0] / direct) < 1.005


def test_the_winners_score_holds_its_determinant_and_its_prior():
    classes, received = SIGNALS.moments(), draw(2, seed=0)[2]
    truth = TrueStatistics(classes, Gaussians(*CHANNEL.moments()))
    model = fitted({"statistics": truth}, priors={"0": 1, "1": 3})
    cases = zip(received, *model.estimates(received), *classes, (0.25, 0.75), strict=True)
    costs = [
        literal.map_objective(z, x, h, mean, spread, *TAPS, VARIANCE) / VARIANCE
        + np.linalg.slogdet(spread)[1]
        - 2 * np.log(prior)
        for z, x, h, mean, spread, prior in cases
    ]
    assert np.diff(np.diag(model.class_scores(received))) == pytest.approx(-np.diff(costs) / 2, abs=0.01)


def test_its_estimates_explain_the_received_signal_in_the_users_units():
    (clean, responses, _), received = draw(20, seed=1), 50 * draw(4, seed=0)[2]
    model = JointMAP().fit(1000 * clean, np.arange(20) % 2, channels=responses / 20, noise_power=50**2 * VARIANCE)
    signals, channels = model.estimates(received)
    explained = [np.convolve(*pair) for pair in zip(signals, channels, strict=True)]
    assert np.mean((received - explained) ** 2) < 1.5 * 50**2 * VARIANCE < np.mean(received**2) / 3
    assert 0.3 < signals.std() / (1000 * clean.std()) < 1.5


def test_a_fixed_penalty_is_cross_validated():
    assert fitted(penalty=[1e6, 1.0], starts=1, folds=2).chosen_ == {"penalty": 1.0}
