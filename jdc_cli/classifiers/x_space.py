"""Classifiers of the density p(x | z) over all deconvolutions of a received vector (Anderson, section 7.3.1)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.classifiers.base import TunedClassifier, estimator
from jdc_cli.classifiers.kernel_svm import KernelRule, RbfSVM
from jdc_cli.classifiers.kernels import PlainKernel
from jdc_cli.classifiers.moments import class_moments, pooled_moments
from jdc_cli.classifiers.neighbours import nearest_first
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.classifiers.settings.anderson import LOCAL_NEIGHBOURS, Count
from jdc_cli.classifiers.settings.signals import PRIOR_SIGNALS
from jdc_cli.classifiers.tuning import Setting
from jdc_cli.propagation.base import Gaussians, Moments, sample_moments
from jdc_cli.propagation.overlap import Overlap, overlap, paired_overlap, squared_distances

# Added to the density's covariance, in units of the features' size. A feature that never varies leaves it singular.
SMALLEST_VARIANCE = 1e-12


class Deconvolution(NamedTuple):
    """Eq. 7.1 about the data's mean: x given z has the mean z @ gain + offset, and a fixed covariance."""

    gain: Floats
    offset: Floats
    covariance: Floats

    @classmethod
    def of(cls, problem: Problem) -> Self:
        """H is the mean channel. The received covariance holds the other channels' spread, which so acts as noise."""
        clean = pooled_moments(class_moments(problem), problem.priors)
        received, cross = problem.propagation.propagate(clean), problem.propagation.mean_map() @ clean.covariance
        scales = np.sqrt(np.diag(received.covariance) + SMALLEST_VARIANCE)[:, None]
        correlation = received.covariance / scales / scales.T + SMALLEST_VARIANCE * np.eye(len(scales))
        gain = np.linalg.solve(correlation, cross / scales) / scales
        variances, axes = np.linalg.eigh(clean.covariance - cross.T @ gain)
        return cls(gain, clean.mean - received.mean @ gain, axes * (variances.clip(0) + SMALLEST_VARIANCE) @ axes.T)

    def means(self, received: Floats) -> Floats:
        return received @ self.gain + self.offset


@dataclass
class RobustLocalRule:
    """The expected likelihood (eq. 7.2) of a Gaussian fitted to each class's neighbours of the deconvolution."""

    density: Deconvolution
    classes: list[Floats]
    priors: Floats
    sizes: list[Count]
    prior_signals: float
    """The weight of the conjugate prior, or zero for maximum likelihood."""
    prior_covariance: Floats

    def scores(self, received: Floats) -> Floats:
        means = self.density.means(received)
        scores = np.empty((len(self.sizes), len(received), len(self.classes)))
        for label, members in enumerate(self.classes):
            order = nearest_first(squared_distances(means, members), len(members))
            for index, size in enumerate(self.sizes):
                k = len(members) if size == "all" else min(size, len(members))
                weight, shared = self._covariance_terms(k)
                if k == len(members):
                    mean, covariance = sample_moments(members[None])
                    density = overlap(Gaussians(mean, weight * covariance + shared), Moments(means)).log_density()[0]
                else:
                    density = _local_densities(members, order[:, :k], means, weight, shared)
                scores[index, :, label] = density + np.log(self.priors[label])
        return scores

    def _covariance_terms(self, k: int) -> tuple[float, Floats]:
        """The class's covariance plus the density's is `weight` × the k neighbours' own + `shared`.

        Under a flat prior on the mean and an inverse Wishart on the covariance, a new signal of the class has a
        Student distribution. It is replaced by the Gaussian with the same moments.
        """
        if not self.prior_signals:
            return 1.0, self.density.covariance
        share = (1 + 1 / k) / (self.prior_signals + k - 1)
        return share * k, self.density.covariance + share * self.prior_signals * self.prior_covariance


def _local_densities(members: Floats, neighbours: Ints, points: Floats, weight: float, shared: Floats) -> Floats:
    """log N(point; its neighbours' mean, weight × their covariance + shared), in the smaller of k and d dimensions."""
    root, (k, d) = np.linalg.cholesky(shared), (neighbours.shape[1], len(shared))
    whitening = np.linalg.inv(root).T
    members, points = members @ whitening, points @ whitening
    densities = np.empty(len(points))
    for block in blocks(len(points), k * d):
        local = members[neighbours[block]]
        mean = local.mean(axis=1)
        gaps, factors = points[block] - mean, (local - mean[:, None]) * np.sqrt(weight / k)
        if k < d:  # Woodbury's identity.
            projected = np.matvec(factors, gaps)
            inner = Gaussians(projected, np.eye(k) + factors @ factors.swapaxes(1, 2))
            explained, log_determinant = paired_overlap(inner, np.zeros_like(projected))
            pairs = Overlap(np.vecdot(gaps, gaps) - explained, log_determinant)
        else:
            pairs = paired_overlap(Gaussians(mean, np.eye(d) + factors.swapaxes(1, 2) @ factors), points[block])
        densities[block] = pairs.log_density()
    return densities - np.log(np.diag(root)).sum()


@estimator
class RobustLocalQDA(TunedClassifier):
    """Local QDA on the Wiener deconvolution, with each class's covariance widened by the deconvolution's."""

    neighbours: Count | Sequence[Count] = LOCAL_NEIGHBOURS

    def _candidates(self) -> Mapping[str, Any]:
        return {"neighbours": self.neighbours}

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        classes = [problem.clean[members] for members in problem.members]
        within_classes = problem.priors @ np.array([members.var(axis=0) for members in classes])
        sizes, prior_signals = [setting["neighbours"] for setting in path], path[0].get("prior_signals", 0.0)
        density = Deconvolution.of(problem)
        return RobustLocalRule(density, classes, problem.priors, sizes, prior_signals, np.diag(within_classes))


@estimator
class RobustLocalBDA(RobustLocalQDA):
    """Robust local QDA with a conjugate prior on each local Gaussian, centred on the variances within the classes."""

    prior_signals: float | Sequence[float] = PRIOR_SIGNALS

    def _candidates(self) -> Mapping[str, Any]:
        return {"prior_signals": self.prior_signals, "neighbours": self.neighbours}


@dataclass
class ExpectedDiscriminantRule:
    whitened: Deconvolution
    rule: KernelRule

    def scores(self, received: Floats) -> Floats:
        return self.rule.scores(self.whitened.means(received))


@estimator
class ExpectedDiscriminantSVM(RbfSVM):
    """An RBF SVM trained on clean features, whose discriminant is averaged over the deconvolution's density."""

    def _train(self, problem: Problem, width: float, penalties: list[float]) -> Rule:
        """E K(x, xᵢ) is det(I + Σ/width)^(−1/2) times an RBF of covariance Σ + width × I: a plain one, whitened."""
        trained = self._train_with(PlainKernel(problem.clean, width), problem, penalties)
        density = Deconvolution.of(problem)
        variances, axes = np.linalg.eigh(density.covariance)
        whitening, factor = axes / np.sqrt(variances + width), np.exp(-np.log1p(variances / width).sum() / 2)
        machines = trained.machines._replace(coefficients=factor * trained.machines.coefficients)
        rule = replace(trained, kernel=PlainKernel(problem.clean[trained.support] @ whitening, 1.0), machines=machines)
        whitened = density._replace(gain=density.gain @ whitening, offset=density.offset @ whitening)
        return ExpectedDiscriminantRule(whitened, rule)
