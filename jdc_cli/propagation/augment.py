"""Virtual recordings: clean waveforms sent through example channels, with a delay and noise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from jdc_cli.arrays import Complexes, Floats, Ints, fit_length

# Each recording takes a random stretch of one noise this long, which is far quicker than drawing its own.
NOISE_SAMPLES = 1 << 20
RIPPLES = 6


@dataclass(frozen=True)
class Variation:
    """How far a virtual recording may stray from its signal and its channel. The default is not at all."""

    speed: float = 0.0
    """The signal plays up to this much faster or slower, in nepers."""
    stretch: float = 0.0
    """Likewise the channel's response, as in a larger or smaller space."""
    colour_db: float = 0.0
    """The rms of a smooth random equaliser."""
    level_db: float = 0.0
    """The standard deviation of the level."""


@dataclass(frozen=True, eq=False)
class Augmenter:
    clean: Floats
    """(signals, samples)."""
    channels: Floats
    """(examples, samples)."""
    noise_powers: Floats
    """Variances per sample, of which each recording gets one."""
    noise_spectrum: Floats
    """Relative power at two or more evenly spaced frequencies, from zero to the Nyquist frequency."""
    window: int
    """Samples in a recording. The signal starts anywhere that leaves room for it."""

    def record(self, signals: Ints, channels: Ints, rng: np.random.Generator) -> Floats:
        """(len(signals), window): each of these signals through the channel beside it, in noise."""
        return self.send(signals, channels, Variation(), rng) + self.noise(len(signals), rng)

    def send(self, signals: Ints, channels: Ints, variation: Variation, rng: np.random.Generator) -> Floats:
        """Recordings without their noise. One call draws one speed and one stretch, so ask for a few at a time."""
        wet = self._convolve(self.clean[signals], self.channels[channels], variation, rng)
        recordings = np.zeros((len(wet), self.window), np.float32)
        delays = rng.integers(max(0, self.window - self.clean.shape[1]) + 1, size=len(wet))
        for recording, sound, delay in zip(recordings, wet, delays, strict=True):
            recording[delay : delay + len(sound)] = sound[: self.window - delay]
        return recordings

    def noise(self, count: int, rng: np.random.Generator) -> Floats:
        stretches = sliding_window_view(self._noise, self.window)
        amplitudes = np.sqrt(rng.choice(self.noise_powers, (count, 1)), dtype=np.float32)
        return stretches[rng.integers(len(stretches), size=count)] * amplitudes

    def _convolve(self, clean: Floats, responses: Floats, variation: Variation, rng: np.random.Generator) -> Floats:
        """A transform of one size, inverted at another, resamples for free."""
        responses = responses[:, : self.window]
        rates = np.exp(rng.uniform(-1, 1, 2) * [variation.speed, variation.stretch])
        size = fft.next_fast_len(int(clean.shape[1] / rates[0] + responses.shape[1] / rates[1]) + 1, real=True)
        product = _spectra(clean, rates[0], size) * _spectra(responses, rates[1], size)
        product *= _equalisers(len(clean), product.shape[1], variation, rng)
        return fft.irfft(product, size, overwrite_x=True)

    @cached_property
    def _noise(self) -> Floats:
        size = fft.next_fast_len(max(NOISE_SAMPLES, 8 * self.window), real=True)
        white = fft.rfft(np.random.default_rng(0).standard_normal(size, dtype=np.float32))
        power = np.interp(
            np.linspace(0, 1, len(white)), np.linspace(0, 1, len(self.noise_spectrum)), self.noise_spectrum
        )
        return fft.irfft(white * np.sqrt(power, dtype=np.float32), size)


def _spectra(signals: Floats, rate: float, size: int) -> Complexes:
    """The real DFT, of this size, of the signals played at about `rate` times their speed."""
    native = size if rate == 1 else fft.next_fast_len(int(size * rate))
    return np.asarray(fit_length(fft.rfft(signals.astype(np.float32, copy=False), native), size // 2 + 1))


def _equalisers(count: int, bins: int, variation: Variation, rng: np.random.Generator) -> Floats:
    """Amplitude gains: a level, and ripples that are slow on a scale of pitch."""
    pitch = np.log1p(np.linspace(0, 15, bins, dtype=np.float32)) / np.float32(np.log(16))
    ripples = np.cos(np.pi * np.arange(RIPPLES + 1, dtype=np.float32)[:, None] * pitch)
    spreads_db = np.r_[variation.level_db, np.full(RIPPLES, variation.colour_db * np.sqrt(2 / RIPPLES))]
    nepers = rng.standard_normal((count, RIPPLES + 1)) * spreads_db * np.log(10) / 20
    return np.exp(nepers.astype(np.float32) @ ripples)
