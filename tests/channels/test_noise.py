import pickle
from itertools import pairwise

import numpy as np
import pytest
from scipy.signal import lfilter

from jdc_cli.channels import recorded_noise
from jdc_cli.channels.settings.noise import ColouredNoiseSettings, NoiseFilesSettings
from jdc_cli.errors import InputError
from tests.sounds import RATE, write

WINDOW = (1000,)


def band_powers(spectrum):
    return spectrum[1:].reshape(10, -1).mean(axis=1)


def assert_as_declared(noise, tolerance):
    drawn = noise.draw(400, np.random.default_rng(0), "test")
    assert drawn.var() == pytest.approx(1, abs=0.05)
    measured = np.mean(np.abs(np.fft.rfft(drawn)) ** 2, axis=0) / WINDOW[0]
    np.testing.assert_allclose(band_powers(measured), band_powers(noise.spectrum()), rtol=tolerance)


@pytest.mark.parametrize("exponent", [-1, 1, 2])
def test_coloured_noise_has_its_slope_and_the_spectrum_that_it_declares(exponent):
    noise = ColouredNoiseSettings(exponent=exponent).open(RATE, WINDOW)
    assert noise.spectrum()[100] / noise.spectrum()[200] == pytest.approx(2**exponent)
    assert_as_declared(noise, 0.08)


def test_recorded_noise_has_the_spectrum_that_it_declares_at_any_gain_and_rate(tmp_path):
    rumble = lfilter([1], [1, -0.9], np.random.default_rng(0).standard_normal(20 * 44100))
    noise = NoiseFilesSettings(path=write(tmp_path / "sea.wav", 1e-5 * rumble + 0.1, 44100)).open(RATE, WINDOW)
    assert noise.spectrum()[20] > 10 * noise.spectrum()[400]
    assert_as_declared(noise, 0.1)


@pytest.mark.parametrize("lengths", [[3000], [1100, 1200, 1100, 1500]])
def test_training_and_test_share_no_sample_even_of_copied_files(tmp_path, lengths):
    for seed, length in enumerate(lengths):
        for name in (f"{seed}.wav", f"{seed} copy.wav"):
            write(tmp_path / name, np.random.default_rng(seed).standard_normal(length))
    noise = NoiseFilesSettings(path=tmp_path).open(RATE, WINDOW)
    train, test = (noise.draw(12, np.random.default_rng(0), side) for side in ("train", "test"))
    assert max(np.correlate(a, b, "full").max() for a in train for b in test) < 200
    assert max(np.correlate(a, b, "full").max() for a, b in pairwise(train)) > 500


@pytest.mark.parametrize(
    ("length", "gain", "message"), [(900, 1, "lasts 0.113 s"), (1500, 1, "too little"), (4000, 0, "silent")]
)
def test_unusable_noise_is_refused_with_the_cause(tmp_path, length, gain, message):
    path = write(tmp_path / "sea.wav", gain * np.random.default_rng(0).standard_normal(length))
    with pytest.raises(InputError, match=f"sea.wav.*{message}"):
        NoiseFilesSettings(path=path).open(RATE, WINDOW)


def test_many_recordings_take_no_more_memory_than_a_few(tmp_path, monkeypatch):
    monkeypatch.setattr(recorded_noise, "SAMPLES_PER_SIDE", 20000)
    for index, sound in enumerate(np.random.default_rng(0).standard_normal((30, 4 * RATE))):
        write(tmp_path / f"{index}.wav", sound)
    noise = NoiseFilesSettings(path=tmp_path).open(RATE, WINDOW)
    assert len(pickle.dumps(noise)) < 2 * 20000 * 4 * 2
    assert_as_declared(noise, 0.2)
