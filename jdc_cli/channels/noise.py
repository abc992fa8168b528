"""What the runner asks of a source of noise, and the Gaussian ones."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import fft

from jdc_cli.arrays import Floats
from jdc_cli.channels.base import require_rate
from jdc_cli.channels.settings import NoiseSettings
from jdc_cli.channels.settings.noise import ColouredNoiseSettings

Side = Literal["train", "test"]


class NoiseSource(ABC):
    """Noise of unit variance per sample, on average, which the runner scales to each SNR."""

    synthetic: bool = True
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()

    def __init__(self, settings: NoiseSettings, rate_hz: float | None, window: tuple[int, ...]) -> None:
        self.window = window

    @abstractmethod
    def draw(self, count: int, rng: np.random.Generator, side: Side) -> Floats:
        """(count, *window). Recorded noise gives the two sides spans that do not overlap."""

    @abstractmethod
    def spectrum(self) -> Floats:
        """Power in each bin of the window's real DFT, relative to white noise, known from the training side."""

    def digest(self) -> str:
        return ""


class WhiteNoise(NoiseSource):
    def draw(self, count: int, rng: np.random.Generator, side: Side) -> Floats:
        return rng.standard_normal((count, *self.window))

    def spectrum(self) -> Floats:
        return np.ones((*self.window[:-1], self.window[-1] // 2 + 1))


class ColouredNoise(NoiseSource):
    def __init__(self, settings: ColouredNoiseSettings, rate_hz: float | None, window: tuple[int, ...]) -> None:
        super().__init__(settings, rate_hz, window)
        frequencies = fft.rfftfreq(window[0], 1 / require_rate(rate_hz, "noise: coloured"))
        power = np.maximum(frequencies / settings.corner_hz, 1) ** -settings.exponent
        self._spectrum = with_unit_variance(power, window[0])

    def draw(self, count: int, rng: np.random.Generator, side: Side) -> Floats:
        white = rng.standard_normal((count, *self.window))
        return fft.irfft(fft.rfft(white) * np.sqrt(self._spectrum), self.window[0])

    def spectrum(self) -> Floats:
        return self._spectrum


def with_unit_variance(spectrum: Floats, length: int) -> Floats:
    """A power spectrum scaled so that its autocorrelation at lag zero is one."""
    return spectrum / fft.irfft(spectrum, length)[0]
