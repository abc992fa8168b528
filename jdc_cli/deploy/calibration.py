"""Probabilities from any classifier's scores, averaged over the SNRs that a recording may have."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from jdc_cli.arrays import Floats, Ints


class Scores(NamedTuple):
    gaps: Floats
    """(recordings, hypotheses, classes): how far each class's score is behind the best."""
    beliefs: Floats
    """(recordings, hypotheses)."""


class Calibration(NamedTuple):
    """A temperature for small gaps. Those beyond `reach` count logarithmically, since log-likelihoods overstate."""

    sharpness: float
    reach: float

    @classmethod
    def fitted(cls, scores: Scores, labels: Ints, clips: int) -> "Calibration":
        """On held-out recordings of `clips` sounds, which cannot vouch for odds far beyond that many to one."""
        classes, behind = scores.gaps.shape[2], scores.gaps[scores.gaps > 0]
        unit, doubt = float(np.median(behind)) if behind.size else 1.0, 1 / (clips + classes)
        targets = np.eye(classes)[labels] * (1 - doubt) + doubt / classes

        def calibration(logs: Floats) -> "Calibration":
            return cls(float(np.exp(logs[0])), unit * float(np.exp(logs[1])))

        def loss(logs: Floats) -> float:
            return float(-np.sum(targets * np.log(calibration(logs).probabilities(scores) + 1e-12)) / len(labels))

        return calibration(minimize(loss, [0.5, -0.5], method="Nelder-Mead", bounds=[(-6, 7), (-7, 4)]).x)

    def probabilities(self, scores: Scores) -> Floats:
        each = softmax(-self.sharpness * np.log1p(scores.gaps / self.reach), axis=2)
        return np.vecmat(scores.beliefs, each)
