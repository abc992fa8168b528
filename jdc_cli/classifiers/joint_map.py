"""The most probable signal, channel and class together (Anderson, section 3.1)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.covariance import oas

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.alternation import MOST_STEPS, Prior, minimise
from jdc_cli.classifiers.base import TunedClassifier, estimator
from jdc_cli.classifiers.moments import MomentClassifier
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.classifiers.settings.signals import STARTS, Penalty
from jdc_cli.classifiers.tuning import Setting
from jdc_cli.features.settings import Domain
from jdc_cli.propagation.base import Gaussians

# A sample or tap with this standard deviation, in units of the signals' size and of the channel's gain, cannot move.
PINNED = 1e-9
SMALLEST_VARIANCE = 1e-6


class Estimates(NamedTuple):
    """For each received signal, under its predicted class: the clean signal and the response that it crossed."""

    signals: Floats
    channels: Floats


@dataclass
class JointMAPRule:
    priors: list[Prior]
    starts: list[Floats]
    constants: Floats
    """Of each class: log det Σ − 2 log p(y)."""
    penalties: list[float]
    sample_places: Ints
    tap_places: Ints

    def scores(self, received: Floats) -> Floats:
        return np.array([self.solve(received, penalty)[0] for penalty in self.penalties])

    def solve(self, received: Floats, penalty: float) -> tuple[Floats, Estimates]:
        """The log posterior at each class's minimum, up to a constant, and the winner's estimates."""
        received = np.ascontiguousarray(received)
        classes = zip(self.priors, self.starts, strict=True)
        minima = [minimise(received, prior, penalty, starts, MOST_STEPS) for prior, starts in classes]
        objectives, signals, channels = map(np.array, zip(*minima, strict=True))
        scores = -(objectives.T / penalty + self.constants) / 2
        winners = scores.argmax(axis=1), np.arange(len(received))
        return scores, Estimates(signals[winners][:, self.sample_places], channels[winners][:, self.tap_places])


@estimator
class JointMAP(MomentClassifier, TunedClassifier):
    """Minimises eq. 3.4 for each class: Gaussian signals, a Laplacian channel and white noise."""

    domain: Domain = "samples"
    penalty: Penalty | Sequence[Penalty] = "noise"
    """The weight of the priors: the noise's variance, or a number times the received signals' power (section 3.4)."""
    starts: int = STARTS

    def estimates(self, X: ArrayLike) -> Estimates:
        """The deconvolution of each received signal, in the units of the training signals and example channels."""
        received = self._received(X)
        assert isinstance(self.rule_, JointMAPRule)
        signals, channels = self.rule_.solve(received, self.rule_.penalties[0])[1]
        return Estimates(signals * self._clean_unit, channels * self._received_unit / self._clean_unit)

    def _candidates(self) -> Mapping[str, Any]:
        return {"penalty": self.penalty}

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        channel, rng = problem.convolution, problem.seeds.rng("starts")
        samples, taps = _places(channel.shape, channel.window), _places(channel.taps, channel.window)
        channel_mean = _laid_out(channel.channel.mean, taps)
        scales = _laid_out(np.sqrt(np.diag(channel.channel.covariance) / 2), taps) + PINNED
        classes = problem.true_classes or _shrunk_moments(problem)
        priors, starts = [], []
        for members, mean, covariance in zip(problem.members, *classes, strict=True):
            precision = np.eye(samples.max() + 1) / PINNED**2
            precision[np.ix_(samples.ravel(), samples.ravel())] = np.linalg.inv(covariance)
            priors.append(Prior(_laid_out(mean, samples), precision, channel_mean, scales))
            mixtures = rng.dirichlet(np.full(len(members), 1 / len(members)), self.starts - 1) @ problem.clean[members]
            starts.append(_laid_out(np.vstack([mean, mixtures]), samples))
        constants = np.linalg.slogdet(classes.covariance)[1] - 2 * np.log(problem.priors)
        power = np.mean(np.sum((problem.whole or problem).clean ** 2, axis=1)) / np.prod(channel.window)
        penalties = [channel.noise_variance if each["penalty"] == "noise" else each["penalty"] * power for each in path]
        return JointMAPRule(priors, starts, constants, list(map(float, penalties)), samples, taps)


def _places(shape: tuple[int, ...], window: tuple[int, ...]) -> Ints:
    """Images laid out with the window's row length convolve as signals do. The gaps between their rows stay empty."""
    return np.arange(np.prod(window)).reshape(window)[tuple(map(slice, shape))]


def _laid_out(vectors: Floats, places: Ints) -> Floats:
    result = np.zeros((*vectors.shape[:-1], places.max() + 1))
    result[..., places.ravel()] = vectors
    return result


def _shrunk_moments(problem: Problem) -> Gaussians:
    """The objective inverts each class's covariance, which a class of few signals cannot fill: so shrink it (OAS)."""
    classes = [problem.clean[members] for members in problem.members]
    identity = np.eye(problem.clean.shape[1])
    covariances = [(oas(each)[0] if len(each) > 1 else 0) + SMALLEST_VARIANCE * identity for each in classes]
    return Gaussians(np.array([each.mean(axis=0) for each in classes]), np.array(covariances))
