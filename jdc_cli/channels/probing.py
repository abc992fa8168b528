"""Estimating an impulse response from a recording of a known probe."""

import numpy as np
from scipy import fft

from jdc_cli.arrays import Floats, squared_magnitude

# The weakest bins, with this share of a probe's energy, lie outside its band. Dividing by them would only raise noise.
OUT_OF_BAND_ENERGY = 0.003
SHORTEST_CHIRP = 4096


def deconvolve(probe: Floats, recordings: Floats) -> Floats:
    """The responses that turn the probe into these recordings, as long as the recordings are."""
    size = fft.next_fast_len(len(probe) + recordings.shape[-1], real=True)
    spectrum = fft.rfft(probe, size)
    power = squared_magnitude(spectrum)
    rising = np.sort(power)
    floor = rising[np.searchsorted(np.cumsum(rising), OUT_OF_BAND_ENERGY * power.sum())]
    inverse = spectrum.conj() / np.maximum(power, floor)
    return fft.irfft(fft.rfft(recordings, size) * inverse, size)[..., : recordings.shape[-1]]


def probed(responses: Floats, snr_db: float, rng: np.random.Generator) -> Floats:
    """The responses as measured with a quadratic chirp (Anderson 6.4), each recorded in white noise at this SNR."""
    taps = responses.shape[1]
    time = np.arange(max(SHORTEST_CHIRP, taps))
    chirp = np.cos(np.pi * time**3 / (3 * len(time) ** 2))
    size = fft.next_fast_len(len(chirp) + taps, real=True)
    recordings = fft.irfft(fft.rfft(responses, size) * fft.rfft(chirp, size), size)
    noise_rms = recordings.std(axis=1, keepdims=True) * 10 ** (-snr_db / 20)
    return deconvolve(chirp, recordings + noise_rms * rng.standard_normal(recordings.shape))[:, :taps]
