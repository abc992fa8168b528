"""What a scan needs beside the classifier: a detector, and a way to tell sounds that are unlike every class."""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from jdc_cli.arrays import Floats, Ints
from jdc_cli.datasets.listing import BACKGROUND
from jdc_cli.deploy.detector import SHORTEST_PAUSE, Detector, Heard
from jdc_cli.deploy.noise import on_bins
from jdc_cli.deploy.recipe import Recipe
from jdc_cli.deploy.virtual import Studio, folds_of
from jdc_cli.formats.text import folded
from jdc_cli.propagation.augment import Variation

VARIATION = Variation(speed=0.08, stretch=0.05, colour_db=3.0, level_db=2.0)
RECORDINGS_PER_FOLD, FEWEST_HEARD = 500, 20
STEPS, NEIGHBOURS = 16, 3
# A sketch shows what is within this share of the sound's peak.
DEPTH = 0.01
# This share of held-out sounds is more familiar than not.
ACCEPTED = 0.99


class Familiarity(NamedTuple):
    """How a sound's distance from the training sounds compares with that of held-out ones, equally loud."""

    sketches: Floats
    log_scores: Floats
    limits: Floats
    """At the faintest and the loudest score, the log distance that held-out sounds seldom exceed."""
    softness: float

    @classmethod
    def learned(cls, sketches: Floats, scores: Floats, folds: Ints) -> Self:
        distances, loudness = np.zeros(len(sketches)), np.log(scores)
        for fold in np.unique(folds):
            distances[folds == fold] = _log_distances(sketches[folds == fold], sketches[folds != fold])
        trend, ends = np.polyfit(loudness, distances, 1), np.quantile(loudness, [0.02, 0.8])
        residuals = distances - np.polyval(trend, loudness.clip(*ends))
        limits = np.polyval(trend, ends) + np.quantile(residuals, ACCEPTED)
        return cls(sketches, ends, limits, float(residuals.std() / 4 + 0.01))

    def of(self, sketches: Floats, scores: Floats) -> Floats:
        limits = np.interp(np.log(scores), self.log_scores, self.limits)
        return expit((limits - _log_distances(sketches, self.sketches)) / self.softness)


class Lookout(NamedTuple):
    detector: Detector
    familiarity: Familiarity | None
    """None if the detector hears too few of the training sounds at the training SNRs."""


def train_lookout(recipe: Recipe) -> Lookout:
    window = recipe.description.window
    detector = Detector.tuned(recipe.clips.shape[1], window)
    colour = on_bins(recipe.noise_spectrum, len(detector.bank)) @ detector.bank
    studio = Studio(recipe, window + 2 * detector.frame, "lookout", VARIATION)
    is_call = np.array([not is_background(name) for name in recipe.description.classes])[recipe.labels]
    sketches, scores, folds, pauses = [], [], [], []
    for index, fold in enumerate(folds_of(recipe)):
        calls = fold.held_clips[is_call[fold.held_clips]]
        for batch in studio.record(calls, fold.held_channels, RECORDINGS_PER_FOLD) if len(calls) else ():
            for power, variance in zip(detector.band_powers(batch.samples), batch.noise_variances, strict=True):
                heard = detector.hear(power, np.broadcast_to(variance * colour + 1e-8 * power.max(), power.shape))
                if parts := detector.sounds(heard):
                    sketches.append(sketch(heard, slice(parts[0].start, parts[-1].stop), detector.clip_frames))
                    scores.append(heard.scores.max())
                    folds.append(index)
                    pauses.append(max([SHORTEST_PAUSE, *(b.start - a.stop for a, b in pairwise(parts))]))
    if np.count_nonzero(np.bincount(folds) >= FEWEST_HEARD) < 2:
        return Lookout(detector, None)
    familiarity = Familiarity.learned(np.array(sketches), np.array(scores), np.array(folds))
    return Lookout(detector._replace(pause=int(np.quantile(pauses, 0.97))), familiarity)


def is_background(label: str) -> bool:
    return folded(label) == BACKGROUND


def sketch(heard: Heard, frames: slice, clip_frames: int) -> Floats:
    """A coarse spectrogram of one sound, without its noise, level or delay, as a unit vector."""
    excess = heard.excess[frames]
    shades = np.log1p(excess / (DEPTH * excess.max() + 1e-300))
    time, weights = np.arange(len(shades)), shades.sum(axis=1) + 1e-9
    steps = (time - np.average(time, weights=weights)) * STEPS / clip_frames + (STEPS - 1) / 2
    picture = np.maximum(1 - np.abs(steps.clip(0, STEPS - 1) - np.arange(STEPS)[:, None]), 0) @ shades
    return (picture.ravel() / (np.linalg.norm(picture) + 1e-9)).astype(np.float32)


def _log_distances(sketches: Floats, known: Floats) -> Floats:
    nearest = np.partition(1 - sketches @ known.T, NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
    return np.log(nearest.mean(axis=1) + 0.02)
