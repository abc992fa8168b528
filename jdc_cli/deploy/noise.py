"""The noise beneath one sound: its spectrum, the SNR that follows, and more noise like it."""

import numpy as np
from scipy import fft
from scipy.ndimage import median_filter, uniform_filter1d

from jdc_cli.arrays import Floats
from jdc_cli.features.spectrogram import power_spectrogram

FRAMES_PER_CLIP, SHORTEST_FRAME = 16, 32
QUIET_SHARE, SMOOTHING_FRAMES, FEWEST_BINS = 0.25, 5, 15
LOWEST_SNR, HIGHEST_SNR = 1e-3, 1e9


def frame_for(clip: int) -> int:
    """Time is measured in clips, so that a bat's call and a whale's song are treated alike."""
    return 2 * fft.next_fast_len(max(SHORTEST_FRAME, clip // FRAMES_PER_CLIP) // 2, real=True)


def noise_spectrum(recording: Floats, frame: int, noise: Floats | None) -> Floats:
    """Power at evenly spaced frequencies up to Nyquist: of `noise`, or else of the recording's quietest frames."""
    source = recording if noise is None else noise
    peak = float(np.abs(source).max()) or 1.0
    power = power_spectrogram(source / peak, frame, frame // 2).astype(float)
    if (sounding := power.any(axis=1)).any():
        power = power[sounding]
    if noise is not None:
        return (power.mean(axis=0) + 1e-20) * peak**2
    loudness = uniform_filter1d(np.mean(power / (power.mean(axis=0) + 1e-20), axis=1), SMOOTHING_FRAMES)
    quiet = power[loudness <= np.quantile(loudness, QUIET_SHARE)]
    # The median over frequency passes beneath the harmonics of a sound that never pauses. It lies below the mean.
    floor = (
        median_filter(quiet.mean(axis=0), max(frame // 32 | 1, FEWEST_BINS), mode="nearest")
        / (1 - 1 / (9 * len(quiet))) ** 3
    )
    return (floor + 1e-20) * peak**2


def snr_db(recording: Floats, spectrum: Floats, window: int) -> float:
    """Over the loudest window, or over the whole of a shorter recording."""
    window, energy = min(window, len(recording)), np.r_[0, np.cumsum(np.square(recording, dtype=float))]
    power = np.max(energy[window:] - energy[:-window]) / window
    return float(10 * np.log10(np.clip(power / spectrum.mean() - 1, LOWEST_SNR, HIGHEST_SNR)))


def on_bins(spectrum: Floats, bins: int) -> Floats:
    return np.interp(np.linspace(0, 1, bins), np.linspace(0, 1, len(spectrum)), spectrum)


def noise_like(spectrum: Floats, length: int, seed: int = 0) -> Floats:
    """Always from the same seed, so that a verdict depends on nothing but its recording."""
    white = fft.rfft(np.random.default_rng(seed).standard_normal(length))
    return fft.irfft(white * np.sqrt(on_bins(spectrum, len(white))), length)
