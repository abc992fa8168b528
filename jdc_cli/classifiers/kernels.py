"""The plain, expected and projected RBF kernels (Anderson, ch. 5)."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.settings.anderson import Scaling
from jdc_cli.propagation.base import Gaussians, Moments, Propagation
from jdc_cli.propagation.overlap import overlap, paired_overlap, squared_distances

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

    points: Gaussians
    propagation: Propagation
    blur: Floats
    projected: bool
    scaling: Scaling
    log_scales: Floats | None
    """Each training point's share of the log of the divisor. None for the unscaled kernel."""

    @classmethod
    def of(cls, points: Gaussians, propagation: Propagation, width: float, *, projected: bool, scaling: Scaling) -> Self:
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
        deconvolved = Moments(self.propagation.deconvolve(received))
        return self._between(Moments(received.copy(), self.propagation.propagate(deconvolved).covariance))

    def restricted_to(self, points: Ints) -> Self:
        log_scales = None if self.log_scales is None else self.log_scales[points]
        return replace(self, points=Gaussians(*(moment[points] for moment in self.points)), log_scales=log_scales)

    def _between(self, others: Moments | Gaussians) -> Floats:
        blurred = Gaussians(self.points.mean, self.points.covariance + self.blur)
        pairs = overlap(blurred, others, determinants=self.log_scales is not None)
        if self.log_scales is None:
            return _exponential(pairs.distance, -0.5)
        own_scales = self.log_scales[:, None]
        other_scales = _log_diagonal(others, self.blur) / 2 if self.scaling == "normalized" else own_scales
        return _exponential(pairs.log_density() - own_scales - other_scales, 1.0)


def _log_diagonal(points: Moments | Gaussians, blur: Floats) -> Floats:
    """log K(i, i) of the full kernel. Exact points all have the same."""
    covariance = blur[None] if points.covariance is None else 2 * points.covariance + blur
    centres = points.mean[: len(covariance)]
    return paired_overlap(Gaussians(centres, covariance), centres).log_density()


def _exponential(values: Floats, factor: float) -> Floats:
    """exp(factor × values), in place."""
    values *= factor
    return np.exp(values.clip(LOWEST_EXPONENT, HIGHEST_EXPONENT, out=values), out=values)
