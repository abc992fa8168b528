"""A spectrogram of a size that a picture can show, however long the sound."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from jdc_cli.arrays import Floats, squared_magnitude

FRAME, MOST_COLUMNS = 256, 160


def small_spectrogram(signal: Floats) -> Floats:
    """(frequencies, times) in whole decibels below the peak, from 0 to the Nyquist frequency."""
    frames = sliding_window_view(np.pad(signal, FRAME // 2), FRAME)[:: int(np.clip(len(signal) // MOST_COLUMNS, 1, FRAME))]
    power = squared_magnitude(fft.rfft(frames * np.hanning(FRAME)))
    starts = np.unique(np.linspace(0, len(power), MOST_COLUMNS, endpoint=False).astype(int))
    pooled = np.maximum.reduceat(power, starts).T
    return np.rint(10 * np.log10(pooled / (pooled.max() or 1) + 1e-10))
