"""The energies that define an SNR, within the band in which it is measured."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
from scipy import fft

from jdc_cli.arrays import Floats, blocks, squared_magnitude
from jdc_cli.channels.base import ChannelSource
from jdc_cli.propagation.convolve import convolve, full_shape
from jdc_cli.seeds import Seeds

# A simulator's mean gain is taken over as many responses as fit this many samples, within these limits.
SURVEY_SAMPLES, FEWEST_SURVEYED, MOST_SURVEYED = 1 << 24, 200, 4000
PROBES = 64


@dataclass(eq=False)
class PowerMeter:
    channel: ChannelSource
    shape: tuple[int, ...]
    window: tuple[int, ...]
    rate_hz: float | None
    band_hz: tuple[float, float] | None
    seeds: Seeds

    def energies(self, signals: Floats) -> Floats:
        """Of each signal."""
        if self.band_hz is None:
            flat = signals.reshape(len(signals), -1)
            return np.vecdot(flat, flat)
        return squared_magnitude(fft.rfft(signals, self._size[0])) @ self._parseval(self._size)

    def noise_power(self, spectrum: Floats) -> float:
        """Per sample, of noise with unit variance and this relative spectrum."""
        return 1.0 if self.band_hz is None else float(spectrum @ self._parseval(self.window))

    def mean_spectrum(self, signals: Iterable[Floats]) -> Floats:
        total, count = np.zeros(()), 0
        for block in signals:
            spectra = fft.rfftn(block.reshape(*block.shape, *[1] * (len(self._size) + 1 - block.ndim)), self._size)
            total, count = total + squared_magnitude(spectra).sum(axis=0), count + len(block)
        return total / count

    def clean_energy(self, spectrum: Floats) -> float:
        return float(np.sum(spectrum @ self._parseval(self._size)))

    def received_energy(self, spectrum: Floats) -> float:
        """Expected over the channels, tail and all, for signals with this mean spectrum."""
        return self.clean_energy(spectrum * self._channel_spectrum)

    def share_in_window(self, signals: Floats) -> float:
        """How much of these signals' received energy arrives within the window."""
        if self.window[-1] >= self._full[-1]:
            return 1.0
        rng, whole, within = self.seeds.rng("window"), 0.0, 0.0
        for block in blocks(PROBES, prod(self._full)):
            some = signals[np.arange(PROBES)[block] % len(signals)]
            received = convolve(some, self.channel.draw(len(some), rng), self._full)
            whole += self.energies(received).sum()
            within += self.energies(received[..., : self.window[-1]]).sum()
        return within / whole if whole else 0.0

    def share_near(self, frequency_hz: float, spectrum: Floats) -> float:
        """How much of the signals' energy lies within an octave of a frequency."""
        frequencies = fft.rfftfreq(self._size[0], 1 / (self.rate_hz or 1))
        return float(
            spectrum[(frequencies >= frequency_hz / 2) & (frequencies <= frequency_hz * 2)].sum() / spectrum.sum()
        )

    @cached_property
    def _full(self) -> tuple[int, ...]:
        return full_shape(self.shape, (*self.channel.shape, 1)[: len(self.shape)])

    @cached_property
    def _size(self) -> tuple[int, ...]:
        return tuple(fft.next_fast_len(max(pair), real=True) for pair in zip(self._full, self.window, strict=True))

    @cached_property
    def _channel_spectrum(self) -> Floats:
        samples, rng = prod(self.channel.shape), self.seeds.rng("survey")
        if self.channel.size:
            every = self.channel.draw(self.channel.size, rng)
            return self.mean_spectrum(every[block] for block in blocks(len(every), prod(self._size)))
        count = int(np.clip(SURVEY_SAMPLES // samples, FEWEST_SURVEYED, MOST_SURVEYED))
        return self.mean_spectrum(self.channel.draw(b.stop - b.start, rng) for b in blocks(count, prod(self._size)))

    def _parseval(self, size: tuple[int, ...]) -> Floats:
        """The weight of each bin of a real DFT in the band's energy."""
        cycles = fft.rfftfreq(size[-1])
        weights = np.where((cycles == 0) | (cycles == 0.5), 1, 2) / prod(size)
        if self.band_hz is None or self.rate_hz is None:
            return weights
        return weights * ((cycles * self.rate_hz >= self.band_hz[0]) & (cycles * self.rate_hz <= self.band_hz[1]))
