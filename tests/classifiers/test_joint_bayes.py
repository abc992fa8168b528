import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from jdc_cli import run_experiment
from jdc_cli.classifiers import JointBayes
from jdc_cli.classifiers.chi_square import energy_cdf
from jdc_cli.classifiers.fading import fit_channel_law
from jdc_cli.errors import InputError

MEANS = np.array([[8.0, 1.0], [1.0, 8.0], [3.0, 3.0]])


def signals(count, rng, means=MEANS):
    labels = np.arange(count) % len(means)
    return means[labels] * rng.lognormal(0, 0.3, (count, means.shape[1])), labels


def channels(count, rng, bands=2):
    return rng.lognormal(0, 0.8, (count, 1)) * rng.exponential(1, (count, bands))


def in_noise(energies, power, rng, bins=1):
    noise = rng.normal(0, np.sqrt(power / 2), (2, bins, *energies.shape))
    return np.mean((np.sqrt(energies) + noise[0]) ** 2 + noise[1] ** 2, axis=0)


@pytest.mark.parametrize("bins", [1, 7, 60, 800])
def test_the_law_of_a_band_is_scipys_noncentral_chi_square(bins):
    levels, energies = np.geomspace(1e-3, 300, 40), np.geomspace(1e-3, 400, 500)
    expected = stats.ncx2.cdf(2 * bins * energies, 2 * bins, 2 * bins * levels[:, None])
    assert energy_cdf(energies, levels, bins) == pytest.approx(expected, abs=2e-4)


def test_the_channel_law_separates_gain_colouring_and_fading():
    rng, tilt = np.random.default_rng(0), np.cos(np.pi * (np.arange(16) + 0.5) / 16)
    shapes = np.repeat([1.0, 10.0], 8)
    logs = rng.normal(0, 0.8, (4000, 1)) + rng.normal(0, 0.5, (4000, 1)) * tilt
    logs += np.log(rng.gamma(shapes, size=(4000, 16)))
    law = fit_channel_law(np.exp(logs)[None])
    assert law.fading == pytest.approx(stats.loggamma.var(shapes), rel=0.15)
    assert law.weights @ law.centres == pytest.approx(logs.mean(axis=0), abs=0.1)
    assert law.covariance == pytest.approx(np.cov(logs.T), abs=0.2)


@pytest.mark.parametrize(("bins", "power", "examples"), [(1, 2.0, 20), (30, 2.0, 20), (1, 0.0, 20), (4, 0.1, 1)])
def test_the_likelihoods_integrate_to_one_in_the_units_given(bins, power, examples):
    rng = np.random.default_rng(1)
    clean, labels = signals(12, rng)
    gains = channels(examples, rng)
    model = JointBayes(bins_per_band=bins).fit(1e3 * clean, labels, channels=gains, noise_power=1e3 * power)
    axis, step = np.linspace(-5, 17, 300, retstep=True)
    logs = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    masses = np.exp(model.log_likelihoods(np.exp(logs)) + logs.sum(axis=1, keepdims=True)).sum(axis=0) * step**2
    assert masses == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("bins", [1, 10])
def test_it_matches_the_likelihood_summed_over_the_true_generators(bins):
    rng, power = np.random.default_rng(2), 1.0
    model = JointBayes(bins_per_band=bins).fit(*signals(300, rng), channels=channels(500, rng), noise_power=power)
    received = in_noise(signals(60, rng)[0] * channels(60, rng), power, rng, bins)
    levels, labels = signals(18000, rng)
    levels *= channels(len(levels), rng)
    scale = 2 * bins / power
    terms = (stats.ncx2.logpdf(scale * received[:, None], 2 * bins, scale * levels) + np.log(scale)).sum(axis=2)
    expected = np.transpose([logsumexp(terms[:, labels == label], axis=1) for label in range(3)]) - np.log(6000)
    assert np.median(np.abs(model.log_likelihoods(received) - expected)) < 0.1


def test_probabilities_follow_from_likelihoods_and_priors():
    rng = np.random.default_rng(3)
    model = JointBayes(priors={"0": 1, "1": 2, "2": 5}).fit(*signals(30, rng), channels=channels(9, rng), noise_power=1)
    joint = np.exp(model.log_likelihoods(MEANS)) * [1, 2, 5]
    assert model.predict_proba(MEANS) == pytest.approx(joint / joint.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("bands", [1, 2, 32])
@pytest.mark.parametrize(("count", "examples", "power"), [(2, 1, 0.0), (20, 1, 0.01), (20, 8, 0.0), (1200, 3, 0.01)])
def test_scarce_and_noiseless_data(bands, count, examples, power):
    rng, means = np.random.default_rng(4), np.resize([1.0, 300.0], (2, 33))[:, :bands]
    gains = rng.lognormal(0, 0.2, (count, examples, bands))
    model = JointBayes().fit(*signals(count, rng, means), channels=gains, noise_power=power)
    clean, labels = signals(100, rng, means)
    assert np.mean(model.predict(in_noise(clean, power, rng)) == labels) > 0.95
    assert np.isfinite(model.log_likelihoods(np.outer([0, 1e-25, 1e25], np.ones(bands)))).all()


@pytest.mark.parametrize("power", [0.0, 0.01])
def test_a_band_that_is_empty_or_nulled_does_no_harm(power):
    rng = np.random.default_rng(5)
    means, passed = np.array([[30.0, 1, 0, 5], [1, 30, 0, 5]]), np.array([1, 1, 1, 0])
    gains = passed * rng.lognormal(0, 0.3, (10, 4))
    model = JointBayes().fit(*signals(20, rng, means), channels=gains, noise_power=power)
    clean, labels = signals(100, rng, means)
    assert np.mean(model.predict(in_noise(clean * passed, power, rng)) == labels) > 0.95


def test_features_that_are_no_energies_are_refused():
    with pytest.raises(InputError, match="needs energies"):
        JointBayes().fit(-MEANS, [0, 1, 2], channels=np.ones((2, 2)), noise_power=1)


def test_it_beats_joint_qda_on_real_talkers(shared, tmp_path):
    config = {
        "repeats": 1,
        "dataset": {"kind": "recordings", "path": shared / "data/spoken-digits/manifest_talkers.csv", "duration_s": 1},
        "channel": {"kind": "files", "path": shared / "data/room-irs"},
        "snr_db": 5,
        "classifiers": ["joint-bayes", "joint-qda"],
    }
    errors = {row["classifier"]: 1 - row["accuracy"] for row in run_experiment(config, out=tmp_path, jobs=1).accuracy}
    assert errors["joint-bayes"] < 0.75 * errors["joint-qda"]
