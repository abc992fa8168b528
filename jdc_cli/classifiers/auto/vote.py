"""One calibrated verdict from the judges' scores, weighted by how they did on held-out examples."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from jdc_cli.arrays import Floats, Ints


class Vote(NamedTuple):
    weights: dict[str, float]

    def log_likelihoods(self, scores: dict[str, Floats]) -> Floats:
        return np.sum([weight * scores[name].astype(float) for name, weight in self.weights.items()], axis=0)


def train_vote(scores: dict[str, Floats], labels: Ints, clips: int) -> Vote:
    stack = np.array([each - each.mean(axis=1, keepdims=True) for each in scores.values()], dtype=float)
    spreads = stack.std(axis=(1, 2)) + 1e-9
    stack /= spreads[:, None, None]
    truth = np.eye(stack.shape[2])[labels]

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_p, uneven = log_softmax(np.tensordot(weights, stack, 1), axis=1), weights - weights.mean()
        gradient = np.tensordot(stack, np.exp(log_p) - truth, 2) / len(labels) + 2 * 20 / clips * uneven
        return -np.sum(log_p * truth) / len(labels) + 20 / clips * uneven @ uneven, gradient

    weights = minimize(loss, np.full(len(stack), 0.1), jac=True, bounds=[(0.01, 3)] * len(stack)).x
    return Vote(dict(zip(scores, map(float, weights / spreads), strict=True)))
