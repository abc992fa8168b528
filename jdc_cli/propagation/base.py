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

    def take(self, rows: Ints) -> "Gaussians":
        return Gaussians(self.mean[rows], self.covariance[rows])

    def widened(self, extra: Floats, times: float = 1.0) -> "Gaussians":
        """With the covariances `times` × Σ + `extra`."""
        return Gaussians(self.mean, times * self.covariance + extra)

    def traces(self) -> Floats:
        return np.trace(self.covariance, axis1=-2, axis2=-1)


class Factored(NamedTuple):
    """Gaussians with the covariances FᵀF + `shared`, for long vectors that each vary in few directions of their own."""

    mean: Floats
    factors: Floats
    """F as (points, rank, d)."""
    shared: Floats

    def take(self, rows: Ints) -> "Factored":
        return Factored(self.mean[rows], self.factors[rows], self.shared)

    def widened(self, extra: Floats, times: float = 1.0) -> "Factored":
        return Factored(self.mean, np.sqrt(times) * self.factors, times * self.shared + extra)

    def traces(self) -> Floats:
        return np.einsum("iad,iad->i", self.factors, self.factors) + np.trace(self.shared)


class TrueStatistics(NamedTuple):
    """What a simulation knows of its clean classes and of its channel (Anderson, section 3.3.1)."""

    classes: Gaussians
    channel: Gaussians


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

    def scatter(self, clean: Floats) -> Gaussians | Factored:
        """As `propagate`, of exact points (n, d), in whichever form is the cheapest to work with."""
        return self.propagate(Moments(clean))

    @abstractmethod
    def mean_map(self) -> Floats:
        """The matrix H by which a change in the clean features moves the mean of the received ones."""

    def aligned(self) -> Ints:
        """The received features that would equal the clean ones if the channel and the noise did nothing."""
        return np.arange(len(self.mean_map()))

    def attainable(self, received: Floats) -> Floats:
        """A copy of these received features, less any part that the mean channel could make of no clean ones."""
        return received.copy()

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
