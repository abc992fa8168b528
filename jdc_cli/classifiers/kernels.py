"""The plain, expected and projected RBF kernels (Anderson, ch. 5)."""

from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np

from jdc_cli.arrays import Complexes, Floats, Ints, blocks
from jdc_cli.classifiers.settings.anderson import Scaling
from jdc_cli.propagation.base import Factored, Gaussians, Moments, Propagation
from jdc_cli.propagation.energy import EnergyProduct
from jdc_cli.propagation.low_rank import factored_overlap
from jdc_cli.propagation.overlap import Overlap, overlap, paired_overlap, squared_distances

# Kernel values stop at e to these powers. Smaller ones are subnormal, which is slow, and larger ones overflow.
LOWEST_EXPONENT, HIGHEST_EXPONENT = -300.0, 300.0


class Kernel(Protocol):
    """A similarity to each of a set of training points."""

    def gram(self) -> Floats:
        """(points, points)."""

    def to(self, received: Floats) -> Floats:
        """(points, queries)."""

    def restricted_to(self, points: Ints) -> Self: ...


@dataclass(frozen=True)
class PlainKernel:
    """The RBF kernel of variance `width`, or the linear kernel when there is no width."""

    points: Floats
    width: float | None = None

    def gram(self) -> Floats:
        return self.to(self.points)

    def to(self, received: Floats) -> Floats:
        if self.width is None:
            return self.points @ received.T
        return _exponential(squared_distances(self.points, received), -0.5 / self.width)

    def restricted_to(self, points: Ints) -> Self:
        return replace(self, points=self.points[points])


@dataclass(frozen=True)
class ChannelKernel:
    """N(mean i; mean j, Σᵢ + Σⱼ + blur), between training points that have crossed the random channel.

    The expected kernel blurs by width × I, and takes a query as exact. The projected kernel blurs by what the channel
    makes of width × I, and gives a query the covariance propagated from its deconvolution (Tables 5.1 to 5.3).
    """

    points: Gaussians | Factored
    propagation: Propagation
    blur: Floats
    projected: bool
    scaling: Scaling
    log_scales: Floats | None
    """Each training point's share of the log of the divisor. None for the unscaled kernel."""

    @classmethod
    def of(
        cls, points: Gaussians | Factored, propagation: Propagation, width: float, *, projected: bool, scaling: Scaling
    ) -> Self:
        blur = width * (propagation.unit_spread() if projected else np.eye(points.mean.shape[1]))
        log_scales = None if scaling == "unscaled" else _log_diagonal(points, blur) / 2
        if log_scales is not None and scaling == "full":
            log_mean_diagonal = np.logaddexp.reduce(2 * log_scales) - np.log(len(log_scales))
            log_scales = np.full_like(log_scales, log_mean_diagonal / 2)
        return cls(points, propagation, blur, projected, scaling, log_scales)

    def gram(self) -> Floats:
        return self._between(self.points)

    def to(self, received: Floats) -> Floats:
        if not self.projected:
            return self._between(Moments(received))
        spread = self.propagation.scatter(self.propagation.deconvolve(received))
        # A query is the mean of some propagated signal. Noise that none could give would only shrink the whole column.
        return self._between(spread._replace(mean=self.propagation.attainable(received)))

    def restricted_to(self, points: Ints) -> Self:
        log_scales = None if self.log_scales is None else self.log_scales[points]
        return replace(self, points=self.points.take(points), log_scales=log_scales)

    def _between(self, others: Moments | Gaussians | Factored) -> Floats:
        pairs = _overlap(self.points.widened(self.blur), others, determinants=self.log_scales is not None)
        if self.log_scales is None:
            return _exponential(pairs.distance, -0.5)
        own_scales = self.log_scales[:, None]
        other_scales = _log_diagonal(others, self.blur) / 2 if self.scaling == "normalized" else own_scales
        return _exponential(pairs.log_density() - own_scales - other_scales, 1.0)


@dataclass(frozen=True)
class DependentKernel:
    """The expected kernel when both training signals cross the same channel, in the same noise (5.1.6 and B.2).

    A signal is then no distance from itself, so the full kernel has a constant diagonal, and is its own normalisation.
    """

    independent: ChannelKernel
    coefficients: Complexes

    @classmethod
    def of(cls, kernel: ChannelKernel, coefficients: Complexes) -> Self:
        if kernel.scaling != "unscaled":
            log_scale = _log_diagonal(Moments(kernel.points.mean), kernel.blur) / 2
            kernel = replace(kernel, scaling="full", log_scales=log_scale.repeat(len(coefficients)))
        return cls(kernel, coefficients)

    def gram(self) -> Floats:
        kernel, count = self.independent, len(self.coefficients)
        assert isinstance(kernel.propagation, EnergyProduct)
        exponents, (rows, columns) = np.empty((count, count)), np.triu_indices(count)
        for block in blocks(len(rows), max(kernel.blur.size, self.coefficients.shape[1])):
            i, j = rows[block], columns[block]
            gaps = kernel.propagation.propagate_differences(self.coefficients[i], self.coefficients[j])
            pairs = paired_overlap(gaps.widened(kernel.blur), np.zeros_like(gaps.mean))
            exponents[i, j] = exponents[j, i] = (
                -pairs.distance / 2 if kernel.log_scales is None else pairs.log_density() - 2 * kernel.log_scales[i]
            )
        return _exponential(exponents, 1.0)

    def to(self, received: Floats) -> Floats:
        return self.independent.to(received)

    def restricted_to(self, points: Ints) -> Self:
        return replace(self, independent=self.independent.restricted_to(points), coefficients=self.coefficients[points])


def _overlap(rows: Gaussians | Factored, columns: Any, *, determinants: bool = True) -> Overlap:
    if isinstance(rows, Factored):
        return factored_overlap(rows, columns)
    return overlap(rows, columns, determinants=determinants)


def _log_diagonal(points: Moments | Gaussians | Factored, blur: Floats) -> Floats:
    """log K(i, i) of the full kernel. Exact points all have the same."""
    origin = np.zeros((1, len(blur)))
    doubled = Gaussians(origin, blur[None]) if isinstance(points, Moments) else points.widened(blur, times=2)
    return -_overlap(doubled, Moments(origin)).log_determinant[:, 0] / 2


def _exponential(values: Floats, factor: float) -> Floats:
    """exp(factor × values), in place."""
    values *= factor
    return np.exp(values.clip(LOWEST_EXPONENT, HIGHEST_EXPONENT, out=values), out=values)
