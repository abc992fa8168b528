"""Short-time power spectra, and the mel bands that sum them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from jdc_cli.arrays import Complexes, Floats, fit_length


def short_time_spectra(signals: Floats, frame: int, hop: int) -> Complexes:
    """(signals, frames, bins) under a Hann taper, scaled so that white noise has its variance in every bin."""
    taper = np.hanning(frame + 1)[:-1].astype(np.float32)
    padded = fit_length(signals.astype(np.float32, copy=False), max(frame, signals.shape[-1]))
    frames = sliding_window_view(padded, frame, axis=-1)[..., ::hop, :]
    return fft.rfft(frames * (taper / np.linalg.norm(taper)), overwrite_x=True)


def power_spectrogram(signals: Floats, frame: int, hop: int) -> Floats:
    return np.square(np.abs(short_time_spectra(signals, frame, hop)))


def triangular_bands(corners: Floats, bins: int) -> Floats:
    """(bins, bands) weights that average the bins under each triangle, which reaches at least one bin each way.

    Corners count bins, and neighbours share two.
    """
    offsets, widths = np.arange(bins)[:, None] - corners[1:-1], np.maximum(np.diff(corners), 1)
    weights = np.maximum(1 - np.maximum(-offsets / widths[:-1], offsets / widths[1:]), 0)
    return (weights / weights.sum(axis=0)).astype(np.float32)


def mel_bands(count: int, frame: int, rate_hz: float) -> Floats:
    corners_hz = 700 * np.expm1(np.linspace(0, np.log1p(rate_hz / 1400), count + 2))
    return triangular_bands(corners_hz * frame / rate_hz, frame // 2 + 1)
