"""The moments of the clean classes: estimated, or handed over by a simulation (Anderson, section 3.3.1)."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from jdc_cli.arrays import Floats
from jdc_cli.classifiers.base import ChannelClassifier, estimator
from jdc_cli.classifiers.problem import Problem
from jdc_cli.errors import InputError
from jdc_cli.propagation.base import Gaussians, TrueStatistics, sample_moments
from jdc_cli.propagation.convolution import Convolution

# Without noise, a class with fewer signals than features is flat. This share of each feature's variance fills it out.
RIDGE = 1e-9


def class_moments(problem: Problem, *, diagonal: bool = False) -> Gaussians:
    if problem.true_classes is not None:
        return problem.true_classes
    each = [sample_moments(problem.clean[members], diagonal=diagonal) for members in problem.members]
    return filled_out(Gaussians(*map(np.array, zip(*each, strict=True))), problem)


def filled_out(gaussians: Gaussians, problem: Problem) -> Gaussians:
    return Gaussians(gaussians.mean, gaussians.covariance + RIDGE * np.diag(problem.clean.var(axis=0)))


def pooled_moments(classes: Gaussians, priors: Floats) -> Gaussians:
    """Of a signal whose class is not known."""
    mean = priors @ classes.mean
    offsets = classes.mean - mean
    return Gaussians(mean, np.tensordot(priors, classes.covariance, 1) + (priors * offsets.T) @ offsets)


@estimator
class MomentClassifier(ChannelClassifier):
    """Rests on the first two moments of each class and of the channel."""

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        channels: ArrayLike,
        noise_power: ArrayLike,
        groups: ArrayLike | None = None,
        statistics: TrueStatistics | None = None,
    ) -> Self:
        """As `ChannelClassifier.fit`. With samples, the true `statistics` replace those of X and `channels`."""
        problem = self._problem(X, y, channels, noise_power)
        return self._fit(problem if statistics is None else self._informed(problem, statistics), groups)

    def _informed(self, problem: Problem, truth: TrueStatistics) -> Problem:
        propagation = problem.propagation
        if not (
            isinstance(propagation, Convolution)
            and truth.classes.mean.shape == (len(problem.priors), problem.clean.shape[1])
            and truth.channel.mean.shape == (propagation.responses[0].size,)
        ):
            raise InputError("The true statistics need samples as features, and the sizes of X and of channels.")
        classes = _over(truth.classes, self._clean_unit)
        channel = _over(truth.channel, self._received_unit / self._clean_unit)
        return replace(problem, true_classes=classes, propagation=replace(propagation, true_channel=channel))


def _over(gaussians: Gaussians, unit: float) -> Gaussians:
    return Gaussians(gaussians.mean / unit, gaussians.covariance / unit**2)
