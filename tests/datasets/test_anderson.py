"""Anderson's synthetic signals, and the channels that go with them."""

import numpy as np
import pytest
from scipy.signal import lfilter
from sklearn.svm import SVC

from jdc_cli.channels.settings.blur import BlurSettings
from jdc_cli.channels.settings.multipath import KSparseSettings, LaplacianSettings
from jdc_cli.datasets.settings.gaussian_signals import GaussianSignalsSettings
from jdc_cli.datasets.settings.narrowband import NarrowbandSettings
from tests.monte_carlo import assert_moments


def test_a_narrowband_signal_is_the_response_of_two_conjugate_pairs_of_poles():
    poles = np.array([0.945, 0.905]) * np.exp(1j * np.pi * np.array([1 / 50, 1 / 5]))
    response = lfilter([0, 0, 1, 0, -1], np.poly([*poles, *poles.conj()]), np.eye(1, 5000)[0])
    (spectrum,) = NarrowbandSettings().open().spectra(np.abs(poles)[None])
    np.testing.assert_allclose(np.fft.irfft(spectrum), response, atol=1e-10)


def test_radii_follow_table_4_1_and_stay_below_one():
    dataset, rng = NarrowbandSettings().open(), np.random.default_rng(0)
    first, second = (dataset.radii(np.full(count, label), rng) for label, count in enumerate((5000, 100_000)))
    assert_moments(first, [0.945, 0.905], np.array([[1, 0.99], [0.99, 9]]) * 1e-6)
    assert_moments(second, [0.909, 0.948], np.array([[6, -0.8], [-0.8, 1]]) * 1e-4)
    assert second.max() < 1


@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
def test_clean_narrowband_classes_are_linearly_separable(difficulty):
    clips = NarrowbandSettings(difficulty=difficulty).open().draw(200, np.random.default_rng(0))
    energies = np.abs(np.fft.rfft(clips.read(slice(None)))[:, [50, 500]]) ** 2
    energies /= energies.mean()
    assert SVC(C=1e7, kernel="linear").fit(energies, clips.labels).score(energies, clips.labels) == 1


def test_gaussian_signals_follow_table_3_1():
    n, lags = np.arange(100), np.arange(100)[:, None] - np.arange(100)
    signals = GaussianSignalsSettings().open().draw(20_000, np.random.default_rng(0)).read(slice(None))
    square = np.where(6 * n % 100 == 0, 0, (-1.0) ** (6 * n // 100))
    assert_moments(signals[::2], square / 4, ((lags == 0) + np.exp(-np.abs(lags) / 20)) / 100)
    assert_moments(signals[1::2], np.sin(6 * np.pi * n / 100) / 4, ((lags == 0) + np.exp(-(lags**2) / 10)) / 100)


@pytest.mark.parametrize("settings", [LaplacianSettings(taps=20), KSparseSettings(taps=20)])
def test_a_channels_true_statistics_are_those_of_its_draws(settings):
    source = settings.open(None)
    assert_moments(source.draw(20_000, np.random.default_rng(0)), *source.moments())


@pytest.mark.parametrize("motion_share", [0, 1])
def test_a_blur_keeps_brightness_and_place_and_is_a_streak_or_a_disc(motion_share):
    blurs = BlurSettings(extent=15, motion_share=motion_share).open(None).draw(20, np.random.default_rng(0))
    places, light = np.indices((15, 15)).reshape(2, -1) - 7, blurs.reshape(20, -1)
    assert light.sum(axis=1) == pytest.approx(1)
    assert light @ places.T == pytest.approx(0, abs=1e-6)
    narrow, wide = np.linalg.eigvalsh(places * light[:, None] @ places.T).T
    assert np.all(narrow < wide / 10 if motion_share else narrow > wide * 0.9)
