"""SVMs with the expected and projected kernels, and the one that ignores the channel (Anderson, ch. 5)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.classifiers.base import TunedClassifier, estimator
from jdc_cli.classifiers.kernels import ChannelKernel, DependentKernel, Kernel, PlainKernel
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.classifiers.settings.anderson import BETAS, PENALTIES, Scaling
from jdc_cli.classifiers.svm import STEPS_PER_POINT, Machines, train_machines
from jdc_cli.classifiers.tuning import Setting
from jdc_cli.errors import InputError
from jdc_cli.propagation.base import Factored, Gaussians, Propagation
from jdc_cli.propagation.energy import band_energies

# A solve that is still crawling after this many steps per point is close enough to rank its setting.
ROUGH_STEPS_PER_POINT = 10


@dataclass(frozen=True)
class KernelRule:
    """Machines, and the kernel to their support vectors."""

    kernel: Kernel
    machines: Machines
    support: Ints

    @classmethod
    def train(cls, kernel: Kernel, labels: Ints, weights: Floats, penalties: Sequence[float], *, rough: bool) -> Self:
        steps = ROUGH_STEPS_PER_POINT if rough else STEPS_PER_POINT
        return cls.of(kernel, train_machines(kernel.gram(), labels, weights, penalties, steps))

    @classmethod
    def of(cls, kernel: Kernel, machines: Machines) -> Self:
        support = machines.support()
        return cls(kernel.restricted_to(support), machines.restricted_to(support), support)

    def scores(self, received: Floats) -> Floats:
        some = blocks(len(received), len(self.support))
        return np.concatenate([self.machines.scores(self.kernel.to(received[block])) for block in some], axis=1)


@estimator
class RbfSVM(TunedClassifier):
    """An SVM whose bandwidth and penalty are searched as in section 6.1."""

    beta: float | Sequence[float] = BETAS
    C: float | Sequence[float] = PENALTIES

    def _candidates(self) -> Mapping[str, Any]:
        return {"beta": self.beta, "C": self.C}

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        return self._train(problem, problem.width(path[0]["beta"]), [setting["C"] for setting in path])

    def _train(self, problem: Problem, width: float, penalties: list[float]) -> Rule:
        return self._train_with(PlainKernel(problem.clean, width), problem, penalties)

    @staticmethod
    def _train_with(kernel: Kernel, problem: Problem, penalties: list[float]) -> KernelRule:
        return KernelRule.train(kernel, problem.labels, problem.weights, penalties, rough=problem.rough)


@estimator
class AgnosticSVM(RbfSVM):
    """Trained and tuned on clean features, and never told the channel's gain."""

    ignores_channel: ClassVar[bool] = True


@estimator
class _ChannelKernelSVM(RbfSVM):
    scaling: Scaling = "unscaled"
    projected: ClassVar[bool] = False

    def _kernel(self, points: Gaussians | Factored, propagation: Propagation, width: float) -> ChannelKernel:
        return ChannelKernel.of(points, propagation, width, projected=self.projected, scaling=self.scaling)

    def _train(self, problem: Problem, width: float, penalties: list[float]) -> Rule:
        kernel = self._kernel(problem.received, problem.propagation, width)
        if problem.coefficients is not None:
            return self._train_with(DependentKernel.of(kernel, problem.coefficients), problem, penalties)
        return self._train_with(kernel, problem, penalties)


@estimator
class ExpectedSVM(_ChannelKernelSVM):
    """The RBF kernel, averaged over what the channel and noise may do to each training signal (section 5.1)."""

    dependent: bool = False
    """Two training signals cross the same channel and noise. `fit` then takes the complex DFT bins of the bands."""

    def _problem(self, X: ArrayLike, y: ArrayLike, channels: ArrayLike, noise_power: ArrayLike) -> Problem:
        if not self.dependent:
            return super()._problem(X, y, channels, noise_power)
        coefficients, bins = np.asarray(X), np.asarray(self.bins_per_band, dtype=float)
        if self.domain != "energies" or not np.iscomplexobj(coefficients) or coefficients.ndim != 2:
            raise InputError("dependent needs subband energies, given to fit as complex DFT bins: (signals, bins).")
        bins = bins if bins.ndim else np.full(int(coefficients.shape[1] // bins), bins)
        if bins.sum() != coefficients.shape[1]:
            raise InputError(f"X has {coefficients.shape[1]} DFT bins, but bins_per_band adds up to {bins.sum():g}.")
        problem = super()._problem(band_energies(coefficients, bins), y, channels, noise_power)
        scaled = (coefficients / np.sqrt(self._clean_unit)).astype(np.complex64)
        return replace(problem, coefficients=scaled.astype(complex))


@estimator
class ProjectedSVM(_ChannelKernelSVM):
    """Each training signal is a Gaussian of the RBF kernel's width, sent through the channel (section 5.2)."""

    projected: ClassVar[bool] = True


@dataclass(frozen=True)
class AdaptedRule:
    """An SVM trained on clean features, and its counterpart for one environment."""

    vectors: Floats
    width: float
    trained: KernelRule
    adapted: KernelRule

    def scores(self, received: Floats) -> Floats:
        return self.adapted.scores(received)


@estimator
class ExpectedSVMClean(_ChannelKernelSVM):
    """Trained on clean features with the plain kernel, then given the expected test kernel and a new bias (5.2.6)."""

    def adapt(self, *, channels: ArrayLike, noise_power: ArrayLike) -> Self:
        """Move to another environment without training or tuning again."""
        check_is_fitted(self)
        rule = self.rule_
        assert isinstance(rule, AdaptedRule)
        propagation = self._propagation(channels, noise_power)
        self.rule_ = self._adapted(rule.trained, rule.vectors, rule.width, propagation)
        return self

    def _train(self, problem: Problem, width: float, penalties: list[float]) -> Rule:
        trained = self._train_with(PlainKernel(problem.clean, width), problem, penalties)
        return self._adapted(trained, problem.clean[trained.support], width, problem.propagation)

    def _adapted(self, trained: KernelRule, vectors: Floats, width: float, propagation: Propagation) -> AdaptedRule:
        """The new bias gives the support vectors' propagated means, on average, the margins that they had clean."""
        received = propagation.scatter(vectors)
        kernel = self._kernel(received, propagation, width)
        machines = trained.machines
        lost = machines.margins(trained.kernel.gram() - kernel.to(received.mean)) - machines.biases
        biases = machines.biases + np.mean(lost, axis=-1, keepdims=True, where=machines.coefficients != 0)
        adapted = replace(trained, kernel=kernel, machines=machines._replace(biases=biases))
        return AdaptedRule(vectors, width, trained, adapted)


@estimator
class ProjectedSVMClean(ExpectedSVMClean):
    """Trained on clean features with the plain kernel, then given the projected test kernel and a new bias (5.2.6)."""

    projected: ClassVar[bool] = True
