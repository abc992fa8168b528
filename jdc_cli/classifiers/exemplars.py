"""Each class's clean log energies as a mixture of Gaussians, one for each training signal."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.chi_square import log_energies
from jdc_cli.classifiers.problem import Problem
from jdc_cli.propagation.overlap import squared_distances

MOST_PER_CLASS = 256
SHARES = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9)
# How far below its mean, in log energy, a band's variation can still be heard.
DEPTH = 9.0


class Exemplars(NamedTuple):
    centres: Floats
    labels: Ints
    kernel: Floats
    """The covariance about each centre."""


def smoothed_signals(problem: Problem, share: float) -> Exemplars:
    """`share` of the variance within classes moves to the kernel: 0 keeps the signals, and 1 only the class means."""
    means, offsets, within, kept = _classes(problem)
    rows = np.concatenate(kept)
    labels = problem.labels[rows]
    return Exemplars(means[labels] + np.sqrt(1 - share) * offsets[rows], labels, share * within)


def best_smoothing(problem: Problem, groups: Ints, blur: Floats) -> float:
    """The share that best predicts the signals of other groups, as seen through a channel of covariance `blur`."""
    _, offsets, within, kept = _classes(problem)
    classes = [(offsets[rows], groups[rows]) for rows in kept]
    return max(SHARES, key=lambda share: _held_out_fit(classes, within, blur, share))


def _classes(problem: Problem) -> tuple[Floats, Floats, Floats, list[Ints]]:
    """Class means, each signal's offset from its own, their pooled covariance, and the signals that become centres."""
    logs = log_energies(problem.clean)
    for members in problem.members:
        logs[members] = np.maximum(logs[members], log_energies(problem.clean[members].mean(axis=0)) - DEPTH)
    means = np.array([logs[members].mean(axis=0) for members in problem.members])
    offsets = logs - means[problem.labels]
    freedom, bands = max(len(logs) - len(means), 1), logs.shape[1]
    within = offsets.T @ offsets / freedom
    within += (np.diag(np.diag(within)) - within) * bands / (bands + 10 * freedom)
    rng = problem.seeds.rng("exemplars")
    return means, offsets, within, [rng.permutation(members)[:MOST_PER_CLASS] for members in problem.members]


def _held_out_fit(classes: list[tuple[Floats, Ints]], within: Floats, blur: Floats, share: float) -> float:
    factor = np.linalg.cholesky(share * within + blur)
    whiten, total = np.linalg.inv(factor).T, 0.0
    for offsets, groups in classes:
        others = groups[:, None] != groups if np.ptp(groups) else ~np.eye(len(groups), dtype=bool)
        if not others.any():
            continue
        points, kept = offsets @ whiten, np.sqrt(1 - share)
        # The class mean, towards which centres are drawn, must not know the held-out signal either.
        held_out = points - (1 - kept) * (others @ points) / others.sum(axis=1, keepdims=True)
        closeness = np.where(others, -squared_distances(held_out, kept * points) / 2, -np.inf)
        total += logsumexp(closeness, axis=1).sum() - len(points) * np.log(np.diag(factor)).sum()
    return total
