"""Samples of signals and pixels of images: received = channel * clean + noise (Anderson, ch. 3, Tables 5.1, 5.2)."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Self

import numpy as np
from scipy import fft
from scipy.linalg import orth

from jdc_cli.arrays import Floats, Ints
from jdc_cli.errors import InputError
from jdc_cli.propagation.base import Factored, Gaussians, Moments, Propagation, sample_moments
from jdc_cli.propagation.convolve import convolve

LONGEST_WINDOW = 2048
# Two classes' covariances, the channel's and the noise's, and the transforms that convolve them.
COVARIANCES_HELD = 10
# A direction in which the channel varies by less than this share of its energy is rounding error.
NEGLIGIBLE_VARIANCE = 1e-13


def check_size(window: tuple[int, ...]) -> None:
    """Refuse a window whose covariance matrices would not be worth the wait, if they fitted in memory at all."""
    if (size := prod(window)) > LONGEST_WINDOW:
        remedy = "Use the features filterbank or subband-energy" if len(window) == 1 else "Set a smaller dataset.size"
        raise InputError(
            f"features: samples would make {size:,} features of each received signal, and the limit is "
            f"{LONGEST_WINDOW:,}. Their {size:,} × {size:,} covariances would need about "
            f"{COVARIANCES_HELD * 8 * size**2 / 1e9:,.1f} GB. {remedy} instead."
        )


@dataclass(frozen=True, eq=False)
class Convolution(Propagation):
    """Feature vectors are signals or images, flattened. What falls outside the window is not observed."""

    responses: Floats
    """(examples, samples) or (examples, rows, columns)."""
    noise_spectrum: Floats
    """The noise's power per sample: one value, or one for each bin of the window's real DFT."""
    shape: tuple[int, ...]
    window: tuple[int, ...]
    true_channel: Gaussians | None = None
    """The moments of the channel, where they need not be estimated from the examples."""

    @property
    def examples(self) -> int:
        return len(self.responses)

    @property
    def taps(self) -> tuple[int, ...]:
        return self.responses.shape[1:]

    @cached_property
    def channel(self) -> Gaussians:
        return self.true_channel or sample_moments(self.responses.reshape(self.examples, -1))

    @cached_property
    def noise_covariance(self) -> Floats:
        autocovariance = fft.irfftn(self._noise_per_bin, self.window)
        places = np.indices(self.window).reshape(len(self.window), -1)
        return autocovariance[tuple(places[:, :, None] - places[:, None])]

    @property
    def noise_variance(self) -> float:
        return float(self.noise_covariance[0, 0])

    def subset(self, signals: Ints, channels: Ints) -> Self:
        return replace(self, responses=self.responses[channels])

    def propagate(self, clean: Moments | Gaussians) -> Gaussians:
        """Eqs. 3.9 and 3.10: second moments convolve, along both of their axes."""
        square = _outer(clean.mean) if clean.covariance is None else _outer(clean.mean) + clean.covariance
        mean = self._through(clean.mean, self.channel.mean)
        return Gaussians(mean, self._received_square(square) - _outer(mean) + self.noise_covariance)

    def scatter(self, clean: Floats) -> Factored:
        """Eqs. 5.2 and 5.3. M example channels vary in fewer than M directions, and so does each received signal."""
        factors = self._through(clean[:, None], self._channel_factors)
        return Factored(self._through(clean, self.channel.mean), factors, self.noise_covariance)

    def unit_spread(self) -> Floats:
        return self._unit_spread

    def mean_map(self) -> Floats:
        return self._through(np.eye(prod(self.shape)), self.channel.mean).T

    def deconvolve(self, received: Floats) -> Floats:
        return received @ self._inverse.T

    def attainable(self, received: Floats) -> Floats:
        return received @ self._range @ self._range.T

    def aligned(self) -> Ints:
        """A signal starts with its first arrival. A point-spread function has its origin in the middle."""
        starts = [0] if len(self.shape) == 1 else [(length - 1) // 2 for length in self.taps]
        inside = tuple(slice(start, start + length) for start, length in zip(starts, self.shape, strict=True))
        return np.arange(prod(self.window)).reshape(self.window)[inside].ravel()

    def virtual_examples(self, clean: Floats, channels: Ints) -> Floats:
        return self._through(clean[:, None], self.responses.reshape(self.examples, -1)[channels])

    def add_noise(self, virtual: Floats, rng: np.random.Generator) -> Floats:
        white = fft.rfftn(rng.standard_normal((*virtual.shape[:-1], *self.window)), self.window)
        return virtual + fft.irfftn(white * np.sqrt(self._noise_per_bin), self.window).reshape(virtual.shape)

    @property
    def _noise_per_bin(self) -> Floats:
        return np.broadcast_to(self.noise_spectrum, (*self.window[:-1], self.window[-1] // 2 + 1))

    @cached_property
    def _channel_factors(self) -> Floats:
        """(rank, taps), whose outer products sum to the channel's covariance."""
        variances, directions = np.linalg.eigh(self.channel.covariance)
        energy = variances.sum() + np.sum(self.channel.mean**2)
        rank = max(1, int(np.count_nonzero(variances > NEGLIGIBLE_VARIANCE * energy)))
        return (directions * np.sqrt(variances.clip(0))).T[-rank:]

    @cached_property
    def _unit_spread(self) -> Floats:
        return self._received_square(np.eye(prod(self.shape)))

    @cached_property
    def _range(self) -> Floats:
        return orth(self.mean_map())

    @cached_property
    def _inverse(self) -> Floats:
        """Least squares, regularised by the noise and the channel's spread: the mean channel may have nulls."""
        forward, unexplained = self.mean_map(), self.noise_variance + np.trace(self.channel.covariance)
        return np.linalg.solve(forward.T @ forward + unexplained * np.eye(forward.shape[1]), forward.T)

    def _through(self, clean: Floats, responses: Floats) -> Floats:
        received = convolve(_folded(clean, self.shape), _folded(responses, self.taps), self.window)
        return received.reshape(*received.shape[: -len(self.window)], -1)

    def _received_square(self, square: Floats) -> Floats:
        """E[zzᵀ] without noise, from E[xxᵀ]: a convolution in two dimensions for signals, and in four for images."""
        leading, size = square.shape[:-2], prod(self.window)
        channel_square = (self.channel.covariance + _outer(self.channel.mean)).reshape(self.taps * 2)
        received = convolve(square.reshape(leading + self.shape * 2), channel_square, self.window * 2)
        return received.reshape(*leading, size, size)


def _folded(vectors: Floats, shape: tuple[int, ...]) -> Floats:
    return vectors.reshape(vectors.shape[:-1] + shape)


def _outer(vectors: Floats) -> Floats:
    return vectors[..., :, None] * vectors[..., None, :]
