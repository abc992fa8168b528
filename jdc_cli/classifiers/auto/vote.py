"""One calibrated verdict from the judges' scores, weighted by how they did on held-out examples."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from jdc_cli.arrays import Floats, Ints

# The prior on the weights of standardised scores: their sum, and the penalties for leaving it and for being uneven.
TOTAL, TOTAL_PENALTY, UNEVEN_PENALTY = 2.8, 4.0, 1.5
# The sum when no clip could be held out, so that nothing shows how much a class varies.
UNTESTED_TOTAL = 1.2


class Vote(NamedTuple):
    weights: dict[str, float]

    def log_likelihoods(self, scores: dict[str, Floats]) -> Floats:
        return np.sum([weight * scores[name].astype(float) for name, weight in self.weights.items()], axis=0)


def train_vote(scores: dict[str, Floats], labels: Ints, clips: int) -> Vote:
    """The most probable weights, none negative. The examples count only for as many `clips` as they were made of."""
    stack = np.array([each - each.mean(axis=1, keepdims=True) for each in scores.values()], dtype=float)
    spreads = stack.std(axis=(1, 2)) + 1e-9
    stack /= spreads[:, None, None]
    truth, worth, total = np.eye(stack.shape[2])[labels], clips / len(labels), TOTAL if clips else UNTESTED_TOTAL

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_p = log_softmax(np.tensordot(weights, stack, 1), axis=1)
        uneven, excess = weights - weights.mean(), weights.sum() - total
        value = -worth * np.sum(log_p * truth) + UNEVEN_PENALTY * uneven @ uneven + TOTAL_PENALTY * excess**2
        gradient = worth * np.tensordot(stack, np.exp(log_p) - truth, 2)
        return value, gradient + 2 * UNEVEN_PENALTY * uneven + 2 * TOTAL_PENALTY * excess

    weights = minimize(loss, np.full(len(stack), total / len(stack)), jac=True, bounds=[(0, None)] * len(stack)).x
    return Vote(dict(zip(scores, map(float, weights / spreads), strict=True)))
