"""The one question that Anderson's methods ask: given the clean features' moments, what are the received ones'?"""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np

from jdc_cli.arrays import Floats, Ints


class Moments(NamedTuple):
    """Means (..., d) and covariances (..., d, d). Points that are known exactly have no covariance."""

    mean: Floats
    covariance: Floats | None = None


class Gaussians(NamedTuple):
    """Moments that do have a covariance."""

    mean: Floats
    covariance: Floats


def sample_moments(points: Floats, *, diagonal: bool = False) -> Gaussians:
    """Maximum-likelihood moments of points (..., n, d)."""
    mean = points.mean(axis=-2)
    centred = points - mean[..., None, :]
    if diagonal:
        return Gaussians(mean, np.mean(centred**2, axis=-2)[..., None] * np.eye(points.shape[-1]))
    return Gaussians(mean, centred.swapaxes(-1, -2) @ centred / points.shape[-2])


class Propagation(ABC):
    """Example channels and a noise power, seen as a random map from clean feature vectors to received ones."""

    @property
    @abstractmethod
    def examples(self) -> int:
        """The number of example channels."""

    @abstractmethod
    def subset(self, signals: Ints, channels: Ints) -> Self:
        """The model that a fold may know: of these training signals and these example channels alone."""

    @abstractmethod
    def propagate(self, clean: Moments | Gaussians) -> Gaussians:
        """Moments of the received features. Leading axes broadcast."""

    @abstractmethod
    def unit_spread(self) -> Floats:
        """What an identity covariance of the clean features adds to the covariance of the received ones."""

    @abstractmethod
    def deconvolve(self, received: Floats) -> Floats:
        """The clean features whose expected received features come closest to these."""

    @abstractmethod
    def virtual_examples(self, clean: Floats, channels: Ints) -> Floats:
        """Training signal i through each example channel in `channels[i]`, averaged over the noise: (n, k, d)."""

    @abstractmethod
    def add_noise(self, virtual: Floats, rng: np.random.Generator) -> Floats:
        """Virtual examples as they would be observed, each with a draw of the noise."""


def deal_channels(signals: int, each: int, examples: int, rng: np.random.Generator) -> Ints:
    """(signals, each) indices that use every example channel about equally, in a row and overall."""
    return np.resize(rng.permutation(examples), (signals, each))[rng.permutation(signals)]
