"""Where in its spectrogram a sound lies, and ways to pool frames over it."""

from functools import cache, cached_property, lru_cache

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from jdc_cli.arrays import Complexes, Floats
from jdc_cli.classifiers.auto.ear import OVERLAP
from jdc_cli.features.spectrogram import power_spectrogram, triangular_bands

# The mean of log(1 + SNR) in a band of noise alone.
LOG_OF_NOISE = 0.65


class Events:
    """Spectrograms in units of the noise, as (recordings, frames, bins), each with one sound in it."""

    def __init__(self, spectra: Complexes, bank: Floats) -> None:
        self.spectra, self.bank, self.amplitudes = spectra, bank, np.abs(spectra)
        self.snr = np.square(self.amplitudes)
        self.bands = self.snr @ bank

    @cached_property
    def fine_bands(self) -> Floats:
        """(recordings, half the frames, twice the bands): the frames' middles, joined and cut into longer frames."""
        (bins, bands), (count, frames, _) = self.bank.shape, self.snr.shape
        frame = 2 * (bins - 1)
        hop, taper = frame // OVERLAP, np.hanning(frame + 1).astype(np.float32)
        middle = slice((frame - hop) // 2, (frame + hop) // 2)
        waveforms = (fft.irfft(self.spectra)[..., middle] * (np.linalg.norm(taper) / taper[middle])).reshape(count, -1)
        power = power_spectrogram(
            np.pad(waveforms, [(0, 0), (frame - hop, frame - hop)], "reflect"), 2 * frame, 2 * hop
        )
        centres = 2 * np.r_[0, np.arange(bins) @ self.bank, bins - 1]
        corners = np.interp(np.linspace(0, bands + 1, 2 * bands + 2), np.arange(bands + 2), centres)
        return power[:, : frames // 2] @ _triangles(tuple(corners), frame + 1)

    @cached_property
    def strength(self) -> Floats:
        """(recordings, frames): how far each frame stands above the noise, the strongest being one."""
        excess = np.square(np.maximum(compress(merge(self.bands, 48)) - 0.35, 0)).mean(axis=2)
        excess = uniform_filter1d(excess, 3)
        lull = np.minimum(np.quantile(excess, 0.3, axis=1, keepdims=True), 0.02)
        excess = np.maximum(excess - lull, 0) + 1e-9
        return excess / excess.max(axis=1, keepdims=True)

    @cached_property
    def presence(self) -> Floats:
        """Like the strength, but nothing in noise and more even within the sound."""
        return np.sqrt(np.maximum(self.strength - 0.03, 0))

    def mean(self, values: Floats) -> Floats:
        """(recordings, 1, values) of (recordings, frames, values), weighted by strength."""
        return _shares(self.strength[:, None]) @ values

    def parts(self, count: int) -> Floats:
        """(recordings, count, frames) weights that cut the sound into equal parts, however long it lasts."""
        shares = _shares(self.presence)
        progress = (np.cumsum(shares, axis=1) - shares / 2) * count - 0.5
        return _shares(_tents(progress, count) * shares[:, None])

    def from_onset(self, count: int) -> Floats:
        """Likewise, for spans of time that begin just before the onset and grow ever longer."""
        onset = np.sum(np.cumsum(self.presence, axis=1) < 0.7, axis=1, keepdims=True)
        frames = self.presence.shape[1]
        time = (np.arcsinh((np.arange(frames) - onset) / 4) + 0.5) / (np.arcsinh(frames / 6) + 0.5)
        return _shares(_tents(time * (count - 1), count), 0.1)


def compress(snr: Floats) -> Floats:
    """Logarithmic well above the noise, and about zero in it."""
    return np.log(snr + 1) - LOG_OF_NOISE


def merge(bands: Floats, count: int) -> Floats:
    """Fewer, wider bands along the last axis."""
    return bands if count == bands.shape[-1] else bands @ _merger(bands.shape[-1], count)


def halve(frames: Floats) -> Floats:
    """The means of pairs of frames."""
    return frames if frames.shape[1] < 2 else (frames[:, :-1:2] + frames[:, 1::2]) / 2


@cache
def _merger(bands: int, count: int) -> Floats:
    return triangular_bands((np.arange(-1, count + 1) + 0.5) * bands / count - 0.5, bands)


@lru_cache(1)
def _triangles(corners: tuple[float, ...], bins: int) -> Floats:
    return triangular_bands(np.array(corners), bins)


def _tents(positions: Floats, count: int) -> Floats:
    return np.maximum(
        1 - np.abs(positions.astype(np.float32)[:, None] - np.arange(count, dtype=np.float32)[:, None]), 0
    )


def _shares(weights: Floats, slack: float = 1e-6) -> Floats:
    return weights / (weights.sum(axis=-1, keepdims=True) + slack)
