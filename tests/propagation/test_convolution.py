"""Signals and images, against direct convolutions of random draws."""

import numpy as np
import pytest
from scipy.linalg import convolution_matrix
from scipy.signal import convolve

from jdc_cli.errors import InputError
from jdc_cli.propagation.base import Gaussians, Moments, sample_moments
from jdc_cli.propagation.convolution import Convolution, check_size
from tests import literal
from tests.monte_carlo import assert_moments

DRAWS, VARIANCE = 40_000, 0.4
SHAPES = {
    "signals": ((6,), (4,), (9,)),
    "a window that cuts the tail": ((6,), (4,), (7,)),
    "a window with room to spare": ((6,), (4,), (12,)),
    "images": ((3, 4), (3, 2), (5, 5)),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=SHAPES)
def channel(request, rng):
    shape, taps, window = SHAPES[request.param]
    return Convolution(0.5 + rng.standard_normal((5, *taps)), np.array(VARIANCE), shape, window)


def observed(signals, channel, rng):
    """Random pairs of a signal and a response, in white noise."""
    inside = tuple(map(slice, channel.window))
    pairs = [np.pad(convolve(x, h, method="direct"), (0, 3))[inside] for x in signals for h in channel.responses]
    noiseless = rng.choice(pairs, DRAWS).reshape(DRAWS, -1)
    return noiseless + np.sqrt(VARIANCE) * rng.standard_normal(noiseless.shape)


def test_a_class_of_signals(channel, rng):
    signals = 1 + rng.standard_normal((7, *channel.shape))
    assert_moments(observed(signals, channel, rng), *channel.propagate(sample_moments(signals.reshape(7, -1))))


def test_one_signal_in_low_rank_and_its_noisy_virtual_examples(channel, rng):
    signal = rng.standard_normal((1, *channel.shape))
    (mean,), (factors,), shared = channel.scatter(signal.reshape(1, -1))
    assert_moments(observed(signal, channel, rng), mean, factors.T @ factors + shared)
    virtual = channel.virtual_examples(signal.reshape(1, -1), rng.integers(5, size=(1, DRAWS)))[0]
    assert_moments(channel.add_noise(virtual, rng), mean, factors.T @ factors + shared)


def test_equations_3_9_and_3_10(rng):
    clean, responses = Gaussians(rng.normal(size=8), np.cov(rng.normal(size=(8, 20)))), rng.normal(size=(5, 6))
    mean, covariance = literal.received_moments(*clean, responses.mean(axis=0), np.cov(responses.T, bias=True), 0.3)
    found = Convolution(responses, np.array(0.3), (8,), (13,)).propagate(clean)
    np.testing.assert_allclose(found.mean, mean, atol=1e-12)
    np.testing.assert_allclose(found.covariance, covariance, atol=1e-12)


def test_coloured_noise(rng):
    white = rng.standard_normal((DRAWS, 8))
    spectrum = np.abs(np.fft.rfft([1, 0.8], 8)) ** 2
    channel = Convolution(np.ones((1, 1)), spectrum, (8,), (8,))
    assert_moments(white + 0.8 * np.roll(white, 1, axis=1), *channel.propagate(Moments(np.zeros(8))))


def test_the_mean_map_is_the_full_convolution_and_deconvolution_undoes_it(rng):
    response, signal = np.array([1.0, 1.0]), rng.standard_normal(6)  # It has a null at the Nyquist frequency.
    channel = Convolution(response[None], np.array(1e-10), (6,), (7,))
    np.testing.assert_allclose(channel.mean_map(), convolution_matrix(response, 6), atol=1e-12)
    received = np.convolve(signal, response)
    np.testing.assert_allclose(channel.deconvolve(received), signal, atol=1e-7)
    np.testing.assert_allclose(channel.attainable(received + (-1) ** np.arange(7)), received, atol=1e-12)


def test_a_mean_channel_of_zero_deconvolves_to_zero():
    channel = Convolution(np.array([[1.0, 2], [-1, -2]]), np.array(0.1), (3,), (4,))
    assert not channel.deconvolve(np.ones((2, 4))).any()
    assert not channel.attainable(np.ones((2, 4))).any()


def test_a_second_of_audio_is_refused_with_its_memory_and_a_remedy():
    with pytest.raises(InputError, match=r"about 5\.1 GB.*filterbank or subband-energy"):
        check_size((8000,))
