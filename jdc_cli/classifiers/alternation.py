"""The minimisation inside joint MAP (Anderson, eq. 3.4), for many received signals at once.

    ‖z − h * x‖² + λ (x − mx)ᵀ Σ⁻¹ (x − mx) + 2 λ Σₖ |hₖ − mhₖ| / bₖ

Each step minimises exactly over every tap of h, then over every sample of x. A column of either Toeplitz matrix is
the other signal, delayed, so a coordinate costs one short dot product with the residual and no matrix is built.
"""

from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.compiled import compiled

# Steps end when they gain less than this, in units of λ: twice the log posterior.
TOLERANCE = 2e-3
MOST_STEPS = 500
# The first start is led in through these multiples of λ, which at high SNR avoids most of the poor minima.
LEAD_IN = (100.0, 10.0)


class Prior(NamedTuple):
    signal_mean: Floats
    signal_precision: Floats
    channel_mean: Floats
    channel_scales: Floats


@compiled
def minimise(
    received: Floats, prior: Prior, penalty: float, starts: Floats, most_steps: int
) -> tuple[Floats, Floats, Floats]:
    """The lowest objective over the starting signals for each received one, with its signal and its channel."""
    count, length = len(received), len(prior.signal_mean)
    objectives, best = np.full(count, np.inf), np.empty((count, length + len(prior.channel_mean)))
    for index in range(count):
        for attempt, start in enumerate(starts):
            point = np.concatenate((start, prior.channel_mean))
            if attempt == 0:
                for multiple in LEAD_IN:
                    _descend(received[index], prior, multiple * penalty, point, MOST_STEPS)
            objective = _descend(received[index], prior, penalty, point, most_steps)
            if objective < objectives[index]:
                objectives[index], best[index] = objective, point
    return objectives, best[:, :length], best[:, length:]


@compiled
def _descend(z: Floats, prior: Prior, penalty: float, point: Floats, most_steps: int) -> float:
    """Improves `point`, which is x followed by h, in place.

    Alternation creeps along the valley in which h * x is constant, so each step starts ahead along the last one
    (Nesterov's momentum). A step that would rise is dropped, and the next starts from rest.
    """
    length = len(prior.signal_mean)
    trial, previous, residual = point.copy(), point.copy(), np.empty(len(z))
    x, h, objective, run = trial[:length], trial[length:], np.inf, 0
    for _ in range(most_steps):
        momentum = run / (run + 3)
        for k in range(len(point)):
            trial[k] = point[k] + momentum * (point[k] - previous[k])
        residual[:] = z
        for k in range(len(h)):
            _subtract(residual[k:], h[k], x)
        priors = _step_channel(residual, x, h, prior, penalty) + _step_signal(residual, x, h, prior, penalty)
        reached = _dot(residual, residual) + penalty * priors
        gain = objective - reached
        if gain > 0:
            for k in range(len(point)):
                previous[k], point[k] = point[k], trial[k]
            objective = reached
        if gain < TOLERANCE * penalty and (gain > 0 or run == 0):
            break
        run = run + 1 if gain > 0 else 0
    return objective


@compiled
def _step_channel(residual: Floats, x: Floats, h: Floats, prior: Prior, penalty: float) -> float:
    """Soft thresholding of each tap about its mean (eq. 3.6). Returns the channel's term over λ."""
    energies, cost = np.cumsum(x * x), 0.0
    for k in range(len(h)):
        part, mean, scale = residual[k:], prior.channel_mean[k], prior.channel_scales[k]
        energy = energies[min(len(x), len(part)) - 1]
        pull = _dot(part, x) + energy * (h[k] - mean)
        excess = abs(pull) - penalty / scale
        offset = np.sign(pull) * excess / energy if excess > 0 else 0.0
        if mean + offset != h[k]:
            _subtract(part, mean + offset - h[k], x)
            h[k] = mean + offset
        cost += 2 * abs(offset) / scale
    return cost


@compiled
def _step_signal(residual: Floats, x: Floats, h: Floats, prior: Prior, penalty: float) -> float:
    """A Gauss–Seidel sweep of the Tikhonov system. Returns the signal's term over λ."""
    energies, offsets, precision, cost = np.cumsum(h * h), x - prior.signal_mean, prior.signal_precision, 0.0
    for k in range(len(x)):
        part = residual[k:]
        curvature = energies[min(len(h), len(part)) - 1] + penalty * precision[k, k]
        step = (_dot(part, h) - penalty * _dot(precision[k], offsets)) / curvature
        _subtract(part, step, h)
        offsets[k] += step
        x[k] += step
    for k in range(len(x)):
        cost += offsets[k] * _dot(precision[k], offsets)
    return cost


@compiled
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for n in range(min(len(a), len(b))):
        total += a[n] * b[n]
    return total


@compiled
def _subtract(target: Floats, factor: float, values: Floats) -> None:
    for n in range(min(len(target), len(values))):
        target[n] -= factor * values[n]
