"""Bayes' rule on band energies, marginalised over the training signals and a fitted distribution of channels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.base import ChannelClassifier, estimator
from jdc_cli.classifiers.chi_square import energy_product
from jdc_cli.classifiers.copula import Mixture, received_mixture
from jdc_cli.classifiers.exemplars import best_smoothing, smoothed_signals
from jdc_cli.classifiers.fading import fit_channel_law
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.classifiers.tuning import Setting


@dataclass
class BayesRule:
    mixture: Mixture
    priors: Floats

    def scores(self, received: Floats) -> Floats:
        return (self.mixture.log_densities(received) + np.log(self.priors))[None]


@estimator
class JointBayes(ChannelClassifier):
    """Given a signal and a channel, a band's energy is noncentral chi-square. This averages that law over both."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        return softmax(self.class_scores(X), axis=1)

    def log_likelihoods(self, X: ArrayLike) -> Floats:
        """(signals, classes): log densities in the units of X, so that models of other gains and SNRs compare."""
        received = self._received(X)
        assert isinstance(self.rule_, BayesRule)
        return self.rule_.mixture.log_densities(received) - received.shape[1] * np.log(self._received_unit)

    def class_scores(self, X: ArrayLike) -> Floats:
        received = self._received(X)
        return self.rule_.scores(received)[0]

    def _choose(self, problem: Problem, groups: Ints) -> Setting:
        law = fit_channel_law(energy_product(problem).gains)
        return {"smoothing": best_smoothing(problem, groups, law.covariance)}

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        channel = energy_product(problem)
        law, signals = fit_channel_law(channel.gains), smoothed_signals(problem, path[0]["smoothing"])
        mixture = received_mixture(
            centres=(signals.centres[:, None] + law.centres).reshape(-1, len(channel.bins)),
            weights=np.outer(1 / np.bincount(signals.labels)[signals.labels], law.weights).ravel(),
            labels=signals.labels.repeat(len(law.weights)),
            covariance=signals.kernel + law.colouring,
            fading=law.fading,
            noise=channel.noise_power,
            bins=channel.bins,
        )
        return BayesRule(mixture, problem.priors)
