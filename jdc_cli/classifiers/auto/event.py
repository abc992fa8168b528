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
        """(recordings, half the frames, twice the bands), from frames twice as long."""
        return self._reframed(2, 2 * self.bank.shape[1], 2 * self.hop)[:, : self.snr.shape[1] // 2]

    def brief_bands(self, count: int) -> Floats:
        """(recordings, frames, 2, count), from frames a quarter as long: two for each of the others."""
        return self._reframed(1 / 4, count, self.hop // 2).reshape(*self.snr.shape[:2], 2, count)

    @property
    def hop(self) -> int:
        return 2 * (self.snr.shape[2] - 1) // OVERLAP

    @cached_property
    def _waveforms(self) -> Floats:
        """The middles of the frames, end to end."""
        frame = OVERLAP * self.hop
        middle, taper = (
            slice((frame - self.hop) // 2, (frame + self.hop) // 2),
            np.hanning(frame + 1).astype(np.float32),
        )
        middles = fft.irfft(self.spectra)[..., middle] * (np.linalg.norm(taper) / taper[middle])
        return middles.reshape(len(middles), -1)

    def _reframed(self, scale: float, count: int, hop: int) -> Floats:
        frame, (bins, bands) = round(scale * OVERLAP * self.hop), self.bank.shape
        padded = np.pad(self._waveforms, [(0, 0), ((frame - hop) // 2, (frame - hop + 1) // 2)], "reflect")
        centres = np.r_[0, np.arange(bins) @ self.bank, bins - 1] * scale
        corners = np.interp(np.linspace(0, bands + 1, count + 2), np.arange(bands + 2), centres)
        return power_spectrogram(padded, frame, hop) @ _triangles(tuple(corners), frame // 2 + 1)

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


@lru_cache(8)
def _triangles(corners: tuple[float, ...], bins: int) -> Floats:
    return triangular_bands(np.array(corners), bins)


def _tents(positions: Floats, count: int) -> Floats:
    return np.maximum(
        1 - np.abs(positions.astype(np.float32)[:, None] - np.arange(count, dtype=np.float32)[:, None]), 0
    )


def _shares(weights: Floats, slack: float = 1e-6) -> Floats:
    return weights / (weights.sum(axis=-1, keepdims=True) + slack)
