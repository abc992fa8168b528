"""What the runner asks of a source of noise, and the plainest one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.channels.settings import NoiseSettings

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
