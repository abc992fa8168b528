"""Ordinary classifiers after deconvolution by the mean channel, or after normalisation (Anderson, section 4.3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from jdc_cli.arrays import Floats
from jdc_cli.classifiers.base import ChannelClassifier, estimator
from jdc_cli.classifiers.kernel_svm import KernelRule
from jdc_cli.classifiers.kernels import PlainKernel
from jdc_cli.classifiers.moments import class_moments
from jdc_cli.classifiers.neighbours import NeighbourRule
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.classifiers.qda import QuadraticRule
from jdc_cli.classifiers.tuning import Setting
from jdc_cli.errors import InputError
from jdc_cli.propagation.base import Propagation

HARD_MARGIN = 1e7


class _QDA(ChannelClassifier):
    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        return QuadraticRule(class_moments(problem), problem.priors)


class _LinearSVM(ChannelClassifier):
    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        return KernelRule.train(PlainKernel(problem.clean), problem.labels, problem.weights, [HARD_MARGIN], rough=False)


class _NearestNeighbour(ChannelClassifier):
    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        return NeighbourRule(problem.clean, problem.labels, problem.weights, [1])


@dataclass
class DeconvolvingRule:
    propagation: Propagation
    clean_rule: Rule

    def scores(self, received: Floats) -> Floats:
        return self.clean_rule.scores(self.propagation.deconvolve(received))


class _Deconvolved(ChannelClassifier):
    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        return DeconvolvingRule(problem.propagation, super()._learn(problem, path))  # type: ignore[safe-super]


class _Normalized(ChannelClassifier):
    ignores_channel: ClassVar[bool] = True

    def _features(self, X: ArrayLike) -> Floats:
        energies = super()._features(X)
        if energies.shape[1] < 2:
            raise InputError("X needs each signal's total energy as its last column, after the band energies.")
        return energies[:, :-1] / np.where(energies[:, -1:] > 0, energies[:, -1:], 1)


@estimator
class DeconvolvedQDA(_Deconvolved, _QDA):
    """QDA on clean features, asked about the received ones with the noise and the mean channel removed."""


@estimator
class DeconvolvedSVM(_Deconvolved, _LinearSVM):
    """A linear SVM on clean features, asked about the received ones with the noise and the mean channel removed."""


@estimator
class Deconvolved1NN(_Deconvolved, _NearestNeighbour):
    """The clean signal nearest to the received one with the noise and the mean channel removed."""


@estimator
class NormalizedQDA(_Normalized, _QDA):
    """QDA on band energies over the total energy, which is the last column of X."""


@estimator
class NormalizedSVM(_Normalized, _LinearSVM):
    """A linear SVM on band energies over the total energy, which is the last column of X."""


@estimator
class Normalized1NN(_Normalized, _NearestNeighbour):
    """The nearest neighbour in band energies over the total energy, which is the last column of X."""
