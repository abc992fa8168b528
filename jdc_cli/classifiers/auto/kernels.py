"""Kernel ridge classifiers: one on each view, and one on all the views together."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from jdc_cli.arrays import Floats, Ints

MOST_LANDMARKS, EXAMPLES_PER_LANDMARK = 1000, 4
SHRINKAGE, WIDTH, RIDGE = 1.5, 0.4, 0.002
JOINT = "all views"


class Metric(NamedTuple):
    """Coordinates in which a view varies about equally in all directions within a class."""

    centre: Floats
    axes: Floats

    def place(self, vectors: Floats) -> Floats:
        return (vectors - self.centre) @ self.axes


class KernelRidge(NamedTuple):
    landmarks: Floats
    weights: Floats
    biases: Floats

    def scores(self, points: Floats) -> Floats:
        return _kernel(points, self.landmarks) @ self.weights + self.biases


class KernelJudges(NamedTuple):
    metrics: dict[str, Metric]
    machines: dict[str, KernelRidge]

    def scores(self, views: dict[str, Floats]) -> dict[str, Floats]:
        return {name: self.machines[name].scores(points) for name, points in _place(self.metrics, views).items()}


def train_kernel_judges(views: dict[str, Floats], labels: Ints) -> KernelJudges:
    """The examples are in random order, so the first ones serve as landmarks."""
    targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    metrics = {name: _metric(vectors, targets) for name, vectors in views.items()}
    landmarks = min(MOST_LANDMARKS, len(labels) // EXAMPLES_PER_LANDMARK)
    machines = {
        name: _ridge(points, targets, landmarks // 2 if name in views else landmarks)
        for name, points in _place(metrics, views).items()
    }
    return KernelJudges(metrics, machines)


def _place(metrics: dict[str, Metric], views: dict[str, Floats]) -> dict[str, Floats]:
    points = {name: metric.place(views[name]) for name, metric in metrics.items()}
    return points | {JOINT: np.hstack(list(points.values())) / np.float32(len(points) ** 0.5)}


def _metric(vectors: Floats, targets: Floats) -> Metric:
    centre = vectors.mean(axis=0)
    within = vectors - targets @ (targets.T @ vectors / targets.sum(axis=0)[:, None])
    scatter = (within.T @ within).astype(float) / len(within)
    scatter += (SHRINKAGE * scatter.diagonal().mean() + 1e-9) * np.eye(len(scatter))
    axes = linalg.lapack.dtrtri(linalg.cholesky(scatter))[0].astype(np.float32)
    size = np.sqrt(np.square((vectors[:1000] - centre) @ axes).sum(axis=1).mean())
    return Metric(centre, axes / (size + np.float32(1e-6)))


def _ridge(points: Floats, targets: Floats, count: int) -> KernelRidge:
    """Least squares on the similarities to a few landmarks, with every class weighing the same."""
    landmarks = points[:count].copy()
    similarity = _kernel(points, landmarks)
    shares = targets @ (1 / targets.sum(axis=0)) / targets.shape[1]
    centre, roots = shares @ similarity, np.sqrt(shares)[:, None]
    similarity -= centre
    similarity *= roots
    gram = (similarity.T @ similarity).astype(float)
    gram += (RIDGE * gram.diagonal().mean() + 1e-9) * np.eye(count)
    weights = linalg.cho_solve(linalg.cho_factor(gram), similarity.T @ (targets * roots)).astype(np.float32)
    return KernelRidge(landmarks, weights, -centre @ weights)


def _kernel(points: Floats, landmarks: Floats) -> Floats:
    exponent = points @ (2 * WIDTH * landmarks.T)
    exponent -= WIDTH * np.vecdot(landmarks, landmarks)
    exponent -= WIDTH * np.vecdot(points, points)[:, None]
    return np.exp(exponent, out=exponent)
