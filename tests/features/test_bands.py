import numpy as np
import pytest
from scipy.signal import fftconvolve

from jdc_cli.errors import InputError
from jdc_cli.features.base import Training, mixed
from jdc_cli.features.settings.bands import FilterbankSettings, SubbandEnergySettings
from jdc_cli.features.settings.samples import SamplesSettings

RATE_HZ, WINDOW = 1000.0, 500
RNG = np.random.default_rng(0)
SIGNALS, RESPONSES = RNG.standard_normal((4, 400)), RNG.standard_normal((3, 101))


def training(signals=SIGNALS):
    """In two blocks, as a large set comes."""
    return Training(lambda: iter([signals[:1], signals[1:]]), np.arange(len(signals)) % 2, RATE_HZ, (WINDOW,))


def test_an_energy_is_the_squared_magnitude_of_the_unnormalised_transform():
    features = SubbandEnergySettings(frequencies_hz=[120, 40]).fit(training())
    waves = np.exp(-2j * np.pi * np.outer(np.arange(400), [120, 40]) / RATE_HZ)
    np.testing.assert_allclose(features.of_signals(SIGNALS), np.abs(SIGNALS @ waves) ** 2)
    assert features.names() == ["120 Hz", "40 Hz"]


@pytest.mark.parametrize("settings", [SubbandEnergySettings(frequencies_hz=[40, 120]), FilterbankSettings(bands=6)])
def test_received_energy_is_channel_times_clean_even_in_wide_bands(settings):
    features = settings.fit(training())
    received = features.of_signals(fftconvolve(SIGNALS[:, None], RESPONSES[None], axes=2))
    gains = features.of_channels(RESPONSES, training())
    np.testing.assert_allclose(features.of_signals(SIGNALS)[:, None] * gains, received)


def test_noise_has_the_stated_power_and_as_many_independent_bins_as_stated():
    features = FilterbankSettings(bands=6).fit(training())
    energies = features.of_signals(np.random.default_rng(1).standard_normal((4000, WINDOW)))
    power, bins = features.of_noise(np.ones(WINDOW // 2 + 1)), features.parameters()["bins_per_band"]
    np.testing.assert_allclose(energies.mean(axis=0), power, rtol=0.02)
    np.testing.assert_allclose(energies.var(axis=0), power**2 / bins, rtol=0.1)


@pytest.mark.parametrize("settings", [FilterbankSettings(bands=6), SamplesSettings()])
def test_a_mixture_gives_the_features_of_the_sum(settings):
    features, (signals, noise) = settings.fit(training()), np.random.default_rng(1).standard_normal((2, 3, WINDOW))
    np.testing.assert_allclose(mixed(features.mixture(signals, noise), 9.0), features.of_signals(signals + 3 * noise))


def test_close_bands_share_no_bins():
    features = SubbandEnergySettings(frequencies_hz=[110, 100], bandwidth_hz=40).fit(training())
    tones = np.cos(2 * np.pi * np.outer(np.arange(80, 131, 2), np.arange(WINDOW)) / RATE_HZ)
    assert list(np.count_nonzero(features.of_signals(tones) > 1, axis=1)) == [1] * len(tones)


def test_peaks_are_the_highest_of_each_class():
    tones = np.cos(2 * np.pi * np.outer([60, 200, 310, 440], np.arange(WINDOW)) / RATE_HZ)
    signals = np.array([[3, 2, 1, 0], [0, 2, 1, 3]] * 2) @ tones
    assert SubbandEnergySettings(peaks=2).fit(training(signals)).names() == ["60 Hz", "200 Hz", "440 Hz"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (SubbandEnergySettings(frequencies_hz=[500]), "Nyquist"),
        (SubbandEnergySettings(frequencies_hz=[100, 100.5]), "share a DFT bin"),
        (FilterbankSettings(high_hz=501), "Nyquist"),
        (FilterbankSettings(bands=400), "too narrow"),
    ],
)
def test_bands_that_cannot_be_measured_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        settings.fit(training())
