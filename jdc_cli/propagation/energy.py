"""Subband energies: received = channel × clean, band by band, in noise (Anderson, ch. 4)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from jdc_cli.arrays import Complexes, Floats, Ints, squared_magnitude
from jdc_cli.propagation.base import Gaussians, Moments, Propagation, sample_moments

# A band that every example channel nulls would otherwise deconvolve to infinity.
SMALLEST_GAIN = 1e-12


def band_energies(coefficients: Complexes, bins: Floats) -> Floats:
    """The mean squared magnitude over consecutive runs of `bins` coefficients."""
    return np.add.reduceat(squared_magnitude(coefficients), (np.cumsum(bins) - bins).astype(int), axis=-1) / bins


@dataclass(frozen=True, eq=False)
class EnergyProduct(Propagation):
    gains: Floats
    """(1, examples, bands), or (signals, examples, bands) when a band's gain depends on the signal's spectrum."""
    noise_power: Floats
    """σ²: the mean noise energy in each band."""
    bins: Floats
    """How many independent DFT bins each band averages."""

    @property
    def examples(self) -> int:
        return self.gains.shape[1]

    @cached_property
    def channel(self) -> Gaussians:
        return sample_moments(self.gains.reshape(-1, self.gains.shape[-1]))

    @cached_property
    def _channel_square(self) -> Floats:
        return self.channel.covariance + np.outer(self.channel.mean, self.channel.mean)

    def subset(self, signals: Ints, channels: Ints) -> Self:
        return replace(self, gains=(self.gains if len(self.gains) == 1 else self.gains[signals])[:, channels])

    def propagate(self, clean: Moments | Gaussians) -> Gaussians:
        """Eqs. 4.2 and 4.3, with both noise terms of the variance divided by the band's bins."""
        signal = clean.mean * self.channel.mean
        covariance = self.channel.covariance * clean.mean[..., :, None] * clean.mean[..., None, :]
        if clean.covariance is not None:
            covariance = covariance + self._channel_square * clean.covariance
        np.einsum("...ii->...i", covariance)[...] += self.noise_power * (self.noise_power + 2 * signal) / self.bins
        return Gaussians(signal + self.noise_power, covariance)

    def propagate_differences(self, first: Complexes, second: Complexes) -> Gaussians:
        """Moments of the difference between two signals' energies after the same channel and noise (appendix B.2).

        The signals are given by their DFT at each bin of each band. Leading axes broadcast.
        """
        gap = band_energies(first, self.bins) - band_energies(second, self.bins)
        covariance = self.channel.covariance * gap[..., :, None] * gap[..., None, :]
        beating = 2 * self.noise_power * self.channel.mean * band_energies(first - second, self.bins) / self.bins
        np.einsum("...ii->...i", covariance)[...] += beating
        return Gaussians(gap * self.channel.mean, covariance)

    def unit_spread(self) -> Floats:
        return np.diag(np.diag(self._channel_square))

    def mean_map(self) -> Floats:
        return np.diag(self.channel.mean)

    def deconvolve(self, received: Floats) -> Floats:
        """Table 5.3's estimate, clipped at zero since an energy cannot be negative."""
        return np.maximum(received - self.noise_power, 0) / np.maximum(self.channel.mean, SMALLEST_GAIN)

    def virtual_examples(self, clean: Floats, channels: Ints) -> Floats:
        """Eq. 6.1."""
        return clean[:, None] * np.take_along_axis(self.gains, channels[..., None], axis=1) + self.noise_power

    def add_noise(self, virtual: Floats, rng: np.random.Generator) -> Floats:
        """A noncentral chi-square draw: the noise in phase with the signal, plus all the rest."""
        variance = self.noise_power / (2 * self.bins)
        amplitude = np.sqrt(np.maximum(virtual - self.noise_power, 0))
        in_phase = amplitude + np.sqrt(variance) * rng.standard_normal(virtual.shape)
        return in_phase**2 + variance * rng.chisquare(2 * self.bins - 1, virtual.shape)
