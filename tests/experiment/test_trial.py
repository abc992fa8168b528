import numpy as np
import pytest
from scipy.signal import fftconvolve, periodogram

from jdc_cli.experiment.loading import load_experiment
from jdc_cli.experiment.study import Study
from jdc_cli.experiment.trial import Trial


def trial_of(config, repeat=0):
    return Trial(Study.open(load_experiment(config).variants[0].config), repeat, 0)


def waveforms(trial, snr_db):
    return np.concatenate([block for _, block in trial.received("waveforms", snr_db)])


def decibels(ratio):
    return 10 * np.log10(ratio)


@pytest.mark.parametrize(
    "changes", [{}, {"noise": "coloured"}, {"channel": {"kind": "shallow-water", "normalize": True}}]
)
def test_the_achieved_snr_is_the_one_asked_for(small, changes):
    trial = trial_of(small | {"dataset": {"kind": "narrowband", "train": 200, "test": 1000}} | changes)
    noiseless = waveforms(trial, 300)
    measured = decibels(np.mean(noiseless**2) / np.mean((waveforms(trial, -5) - noiseless) ** 2))
    assert measured == pytest.approx(-5, abs=0.4)
    assert decibels(np.mean(trial.class_snrs(-5))) == pytest.approx(measured, abs=0.01)


def test_an_snr_in_a_band_is_measured_there(small):
    trial = trial_of(small | {"dataset": {"kind": "narrowband", "train": 200, "test": 600}, "snr_band_hz": [300, 500]})
    noiseless = waveforms(trial, 300)
    hz, (signal, noise) = periodogram([noiseless, waveforms(trial, 3) - noiseless], 4000)
    band = (hz >= 300) & (hz <= 500)
    assert decibels(signal[:, band].mean() / noise[:, band].mean()) == pytest.approx(3, abs=0.5)


@pytest.mark.parametrize("range_m", [200, 3000])
def test_under_a_source_level_the_snr_is_source_level_minus_loss_minus_noise_level(small, range_m):
    levels = {"snr_db": None, "source_level_db": 150, "noise": {"level_db": 90}, "window_s": 2.5}
    trial = trial_of(small | levels | {"channel": {"kind": "shallow-water", "range_m": range_m}, "dataset.test": 300})
    clean = trial.test.read(slice(None))
    through_other_channels = fftconvolve(clean, trial.study.channel.draw(300, np.random.default_rng(1)), axes=1)
    loss_db = decibels(np.sum(clean**2) / np.sum(through_other_channels**2))
    assert decibels(np.mean(trial.class_snrs(None))) == pytest.approx(150 - loss_db - 90, abs=0.5)


def test_features_mixed_per_snr_are_the_features_of_the_noisy_waveforms(small):
    trial = trial_of(small | {"classifiers": ["norm-qda"]})
    noisy = waveforms(trial, 2)
    expected = np.column_stack([np.abs(np.fft.rfft(noisy)[:, [50, 500]]) ** 2, np.sum(noisy**2, axis=1)])
    np.testing.assert_allclose(next(trial.received("energies-and-total", 2))[1], expected, rtol=1e-8)


def test_the_noise_power_given_to_a_classifier_is_that_in_its_bands(small):
    trial = trial_of(small | {"dataset.test": 400, "noise": "coloured", "features": {"kind": "filterbank", "bands": 6}})
    told = trial.lesson.inputs("features").noise_power * trial.added_variance(-100)
    np.testing.assert_allclose(next(trial.received("features", -100))[1].mean(axis=0), told, rtol=0.1)


def test_estimated_noise_is_close_to_the_truth(small):
    lesson = trial_of(small).lesson
    variance = lesson.noise_variance(-10)
    assert lesson.estimated_variance(variance) == pytest.approx(variance, rel=0.1)


def test_the_training_side_does_not_depend_on_the_test_set(small):
    few, many = (trial_of(small | {"dataset.test": count, "features": {"peaks": 2}}) for count in (10, 50))
    assert few.added_variance(0) == many.added_variance(0)
    for ours, theirs in zip(few.lesson.inputs("features"), many.lesson.inputs("features"), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_peaks_are_found_at_the_resonances(small):
    centres = trial_of(small | {"features": {"peaks": 2}}).lesson.features.centres_hz
    assert np.abs(centres - 400).min() < 10
    assert np.abs(centres - 40).min() < 30


def test_repeats_are_independent(small):
    first, second = trial_of(small, 0), trial_of(small, 1)
    assert not np.allclose(first.lesson.examples, second.lesson.examples)
    assert not np.allclose(first.lesson.inputs("features").clean, second.lesson.inputs("features").clean)
    assert abs(np.corrcoef(waveforms(first, -40).ravel(), waveforms(second, -40).ravel())[0, 1]) < 0.02


def test_a_window_that_cuts_off_the_tail_is_reported(small):
    far = {"kind": "shallow-water", "range_m": 30000, "examples": 2, "bottom_loss": 0, "wind_km_h": 0}
    assert "cuts off" in trial_of(small | {"channel": far}).lesson.warnings[0]
    assert not trial_of(small).lesson.warnings
