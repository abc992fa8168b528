"""Band energies, against waveforms that are really convolved and really noisy."""

import numpy as np
import pytest
from scipy.signal import fftconvolve

from jdc_cli.propagation.base import Moments, deal_channels, sample_moments
from jdc_cli.propagation.energy import EnergyProduct
from tests.monte_carlo import assert_moments

DRAWS, WINDOW, VARIANCE = 60_000, 32, 0.5
BINS = [3, 4, 9]


def spectrum(signals):
    return np.fft.rfft(signals, WINDOW)[..., BINS]


def energies(signals):
    return np.abs(spectrum(signals)) ** 2


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def responses(rng):
    return np.eye(8)[0] + 0.3 * rng.standard_normal((6, 8))


@pytest.fixture
def channel(responses):
    return EnergyProduct(energies(responses)[None], np.full(3, WINDOW * VARIANCE), np.ones(3))


def disturbances(responses, rng):
    return rng.choice(responses, DRAWS), np.sqrt(VARIANCE) * rng.standard_normal((DRAWS, WINDOW))


def test_a_class_of_signals(channel, responses, rng):
    signals = rng.standard_normal((10, 25))
    crossed, noise = disturbances(responses, rng)
    received = fftconvolve(rng.choice(signals, DRAWS), crossed, axes=1) + noise
    assert_moments(energies(received), *channel.propagate(sample_moments(energies(signals))))


def test_one_signal_and_its_noisy_virtual_examples(channel, responses, rng):
    signal = rng.standard_normal((1, 25))
    moments = channel.scatter(energies(signal)).take(0)
    crossed, noise = disturbances(responses, rng)
    assert_moments(energies(fftconvolve(signal, crossed, axes=1) + noise), *moments)
    virtual = channel.virtual_examples(energies(signal), rng.integers(6, size=(1, DRAWS)))[0]
    assert_moments(channel.add_noise(virtual, rng), *moments)


def test_the_gap_between_two_signals_in_the_same_channel_and_noise(channel, responses, rng):
    first, second = rng.standard_normal((2, 1, 25))
    crossed, noise = disturbances(responses, rng)
    one, other = (energies(fftconvolve(signal, crossed, axes=1) + noise) for signal in (first, second))
    assert_moments(one - other, *channel.propagate_differences(spectrum(first[0]), spectrum(second[0])))


def test_a_band_of_several_bins_divides_the_noise_terms_of_the_variance(rng):
    signal, amplitudes = rng.standard_normal(WINDOW), np.array([0.8, 1.0, 1.1])
    channel = EnergyProduct(amplitudes[None, :, None] ** 2, np.array([WINDOW * VARIANCE]), np.array([3.0]))
    clean = energies(signal).mean(keepdims=True)
    crossed, noise = disturbances(amplitudes[:, None], rng)
    moments = channel.propagate(Moments(clean))
    assert_moments(energies(crossed * signal + noise).mean(axis=1, keepdims=True), *moments)
    virtual = channel.virtual_examples(clean[None], rng.integers(3, size=(1, DRAWS)))[0]
    assert_moments(channel.add_noise(virtual, rng), *moments)


def test_deconvolution_clips_at_zero_and_survives_a_null():
    channel = EnergyProduct(np.array([[[1.0, 2, 0], [3, 2, 0]]]), np.full(3, 4.0), np.ones(3))
    clean = channel.deconvolve(np.array([10.0, 3, 5]))
    assert list(clean[:2]) == [3, 0]
    assert np.isfinite(clean[2])


def test_channels_are_dealt_evenly_and_without_repeats(rng):
    dealt = deal_channels(10, 3, 6, rng)
    assert list(np.bincount(dealt.ravel())) == [5] * 6
    assert all(len(set(row)) == 3 for row in dealt)
