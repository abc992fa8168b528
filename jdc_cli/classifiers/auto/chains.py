"""Hidden Markov models of each class: noise, a chain of states, noise. A state is a mixture of Student's t."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.classifiers.auto.ear import BANDS
from jdc_cli.classifiers.auto.event import Events, compress, halve, merge

DEGREES_OF_FREEDOM = 20
MOST_PATCHES, PATCHES_PER_EXAMPLE = 60_000, 20
# A frame belongs to the sound when it has this share of the loudest frame's noiseless power.
AUDIBLE = 0.03


class Design(NamedTuple):
    bands: int
    heard: int
    """How many of the bands it hears, from the lowest."""
    reach: int
    """Frames of context on each side."""
    states: int
    components: int
    dimensions: int
    uncoloured: float = 0.0
    """The share of the sound's mean spectrum that is taken out."""


DESIGNS = {
    "sequence": Design(bands=16, heard=16, reach=3, states=5, components=2, dimensions=48, uncoloured=0.9),
    "partials": Design(bands=2 * BANDS, heard=32, reach=2, states=1, components=12, dimensions=48),
}


class Mixtures(NamedTuple):
    whiteners: Floats
    """(dimensions + 1, states, components, dimensions); the last row subtracts the mean."""
    log_weights: Floats

    def log_densities(self, points: Floats) -> Floats:
        """(points, states)."""
        white = points @ self.whiteners[:-1].reshape(points.shape[1], -1) + self.whiteners[-1].ravel()
        white = white.reshape(len(points), *self.whiteners.shape[1:])
        spread = np.log1p(np.vecdot(white, white) / DEGREES_OF_FREEDOM)
        each = (self.log_weights - (points.shape[1] + DEGREES_OF_FREEDOM) / 2 * spread).transpose(2, 0, 1).copy()
        best = each.max(axis=0)
        return best + np.log(np.exp(each - best).sum(axis=0))


class Chains(NamedTuple):
    design: Design
    axes: Floats
    mixtures: Mixtures
    """Each class's states in turn, and then the noise."""

    def scores(self, levels: Floats) -> Floats:
        """(recordings, classes): log-likelihoods of the best paths, tempered since frames are not independent."""
        count, frames, _ = levels.shape
        rows, times = np.divmod(np.arange(count * frames), frames)
        densities = np.concatenate(
            [
                self.mixtures.log_densities(_patches(levels, rows[b], times[b], self.design.reach) @ self.axes)
                for b in blocks(len(rows), self.mixtures.whiteners[0].size * 2)
            ]
        )
        ratios = (densities[:, :-1] - densities[:, -1:]).reshape(count, frames, -1, self.design.states)
        paths = np.full((self.design.states + 2, count, ratios.shape[2]), -1e4, np.float32)
        paths[0] = 0
        for ratio in ratios.transpose(1, 3, 0, 2):
            paths[1:] = np.maximum(paths[1:], paths[:-1])
            paths[1:-1] += ratio
        best = paths[-2:].max(axis=0)
        return (best - best.mean(axis=1, keepdims=True)) / np.sqrt(best.std(axis=1, keepdims=True) + 2)


def levels_for(design: Design, events: Events) -> Floats:
    """(recordings, half the frames, bands)."""
    bands = events.fine_bands if design.bands > BANDS else merge(halve(events.bands), design.bands)
    levels = compress(bands[..., : design.heard])
    if design.uncoloured:
        strength = halve(events.strength)[..., None]
        levels -= (
            design.uncoloured * np.sqrt(strength) * (strength.swapaxes(1, 2) @ levels) / strength.sum(axis=1)[:, None]
        )
    return levels


def progress_of(noiseless: Floats, frame: int, hop: int, frames: int) -> Floats:
    """How much of the sound has passed at each pair of frames, from 0 to 1. It is −1 where there is only noise."""
    energy = np.cumsum(np.square(noiseless), axis=1)
    starts = np.arange(frames) * hop + frame // 4
    power = halve(energy.take(starts + frame // 2, axis=1, mode="clip") - energy.take(starts, axis=1, mode="clip"))
    weight = np.where(power >= AUDIBLE * power.max(axis=1, keepdims=True), (power + 1e-20) ** 0.3, 0)
    return np.where(weight > 0, (np.cumsum(weight, axis=1) - weight / 2) / weight.sum(axis=1, keepdims=True), -1)


def train_chains(design: Design, levels: Floats, progress: Floats, labels: Ints, rng: np.random.Generator) -> Chains:
    count = min(MOST_PATCHES, PATCHES_PER_EXAMPLE * len(labels))
    rows, times = _sample(progress >= 0, count, rng)
    patches = _patches(levels, rows, times, design.reach)
    variances, axes = linalg.eigh(np.cov(patches[:: count // 10_000 + 1].T, dtype=np.float32))
    axes = (axes / np.sqrt(np.abs(variances) + 1e-6 * variances[-1]) ** 0.5)[:, -design.dimensions :]
    points = patches @ axes
    stages = (progress[rows, times] * design.states).astype(int)
    members = []
    for label in range(labels.max() + 1):
        own = labels[rows] == label
        # A sound of a few frames may skip a state, which then borrows from the whole class.
        members += [points[own & (stages == stage) if stage in stages[own] else own] for stage in range(design.states)]
    members.append(_patches(levels, *_sample(progress < 0, count // 10, rng), design.reach) @ axes)
    whiteners, log_weights = zip(*(_mixture(own, design.components) for own in members), strict=True)
    return Chains(design, axes, Mixtures(np.stack(whiteners, axis=1), np.array(log_weights)))


def _sample(eligible: NDArray[np.bool_], count: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Frames drawn evenly from all the examples, in random order. Any frame serves if none is eligible."""
    weights = eligible / np.maximum(eligible.sum(axis=1, keepdims=True), 1) + 1e-12
    total = np.cumsum(weights)
    return np.divmod(
        rng.permutation(np.searchsorted(total, (np.arange(count) + 0.5) / count * total[-1])), weights.shape[1]
    )


def _patches(levels: Floats, rows: Ints, times: Ints, reach: int) -> Floats:
    context = np.clip(times[:, None] + np.arange(-reach, reach + 1), 0, levels.shape[1] - 1)
    return levels[rows[:, None], context].reshape(len(rows), -1)


def _mixture(points: Floats, components: int) -> tuple[Floats, Floats]:
    """Clusters by k-means, each with a covariance that is drawn toward the one that they share."""
    dimensions = points.shape[1]
    means = np.resize(points, (components, dimensions))
    for _ in range(6):
        nearest = (points @ means.T - np.vecdot(means, means) / 2).argmax(axis=1)
        is_member = np.eye(components, dtype=np.float32)[nearest]
        sizes = np.bincount(nearest, minlength=components).astype(np.float32)
        means = (is_member.T @ points + 1e-3 * means) / (sizes[:, None] + 1e-3)
    residuals = [points[nearest == component] - mean for component, mean in enumerate(means)]
    scatters = np.array([residual.T @ residual for residual in residuals], dtype=float)
    shared = (scatters.sum(axis=0) + 0.1 * np.eye(dimensions)) / len(points)
    covariances = (scatters + 2 * dimensions * shared) / (sizes + 2 * dimensions)[:, None, None]
    whiteners = np.array([linalg.lapack.dtrtri(factor.T)[0] for factor in np.linalg.cholesky(covariances)])
    log_weights = np.log((sizes + 1) / len(points)) + np.log(whiteners.diagonal(axis1=1, axis2=2)).sum(axis=1)
    affine = np.concatenate([whiteners, -means[:, None] @ whiteners], axis=1)
    return affine.swapaxes(0, 1).astype(np.float32), log_weights.astype(np.float32)
