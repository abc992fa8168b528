"""Anderson's two statistical models of multipath (section 3.3). Their delays are in samples, at any rate."""

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.channels.base import ChannelSource
from jdc_cli.channels.settings.multipath import KSparseSettings, LaplacianSettings
from jdc_cli.propagation.base import Gaussians


class Laplacian(ChannelSource):
    def __init__(self, settings: LaplacianSettings, rate_hz: float | None) -> None:
        self.settings, self.shape = settings, (settings.taps,)
        self._scales = settings.scale * np.exp(-settings.decay * np.arange(settings.taps))
        self._mean = np.zeros(settings.taps)
        self._mean[[0, settings.taps // 2 - 1, -1]] = 1, -0.6, 0.1

    def moments(self) -> Gaussians:
        return Gaussians(self._mean, np.diag(2 * self._scales**2))

    def _draw(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.laplace(self._mean, self._scales, (count, *self.shape))


class KSparse(ChannelSource):
    notes = ("The mean response is zero, so classifiers of samples that rest on the mean channel are at chance.",)

    def __init__(self, settings: KSparseSettings, rate_hz: float | None) -> None:
        self.settings, self.shape, self._arrivals = settings, (settings.taps,), settings.arrivals
        self._amplitudes = np.exp(-settings.decay * np.arange(settings.taps))

    def moments(self) -> Gaussians:
        return Gaussians(np.zeros(self.shape), np.diag(self._arrivals / self.shape[0] * self._amplitudes**2))

    def _draw(self, count: int, rng: np.random.Generator) -> Floats:
        delays = rng.integers(self.shape[0], size=(count, self._arrivals))
        responses = np.zeros((count, *self.shape))
        np.add.at(responses, (np.arange(count)[:, None], delays), rng.choice([-1.0, 1.0], delays.shape))
        return responses * self._amplitudes
