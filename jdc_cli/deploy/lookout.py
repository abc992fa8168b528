"""What a scan needs beside the classifier, learned from virtual recordings of the training clips."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.datasets.listing import BACKGROUND
from jdc_cli.deploy.detector import SHORTEST_PAUSE, Detector
from jdc_cli.deploy.familiarity import Familiarity, noise_burst, sketch
from jdc_cli.deploy.noise import on_bins
from jdc_cli.deploy.recipe import Recipe
from jdc_cli.deploy.virtual import Recordings, Studio, folds_of
from jdc_cli.formats.text import folded
from jdc_cli.propagation.augment import Variation

VARIATION = Variation(speed=0.08, stretch=0.05, colour_db=3.0, level_db=2.0)
RECORDINGS_PER_FOLD, FEWEST_HEARD = 600, 20
# Long clips get fewer recordings, of about this many samples in all.
MOST_SAMPLES = 1 << 25


class Lookout(NamedTuple):
    detector: Detector
    familiarity: Familiarity | None
    """None if the detector hears too few of the training sounds at the training SNRs."""


class _Sound(NamedTuple):
    sketch: Floats
    score: float
    pause: int


def train_lookout(recipe: Recipe) -> Lookout:
    window, clip = recipe.description.window, recipe.clips.shape[1]
    detector, count = Detector.tuned(clip, window), min(RECORDINGS_PER_FOLD, max(100, MOST_SAMPLES // window))
    colour = on_bins(recipe.noise_spectrum, len(detector.bank)) @ detector.bank
    is_call = np.array([not is_background(name) for name in recipe.description.classes])[recipe.labels]
    studio, by_fold = Studio(recipe, window + 2 * detector.frame, "lookout", VARIATION), []
    for fold in folds_of(recipe):
        if len(calls := fold.held_clips[is_call[fold.held_clips]]):
            by_fold.append([*_heard(detector, colour, studio.record(calls, fold.held_channels, count))])

    rng, size = recipe.seeds.rng("bursts"), np.median(np.linalg.norm(recipe.clips, axis=1))
    # Twice as strong, since a burst spreads its energy more thinly than most calls.
    noises = np.array([2 * size * noise_burst(clip, rng) for _ in range(count)])
    studio = Studio(replace(recipe, clips=noises, labels=np.zeros(count, int)), window, "lookout", VARIATION)
    bursts = [*_heard(detector, colour, studio.record(np.arange(count), np.arange(len(recipe.channels)), count))]

    if sum(len(sounds) >= FEWEST_HEARD for sounds in by_fold) < 2:
        return Lookout(detector, None)
    sketches, scores, pauses = map(np.array, zip(*(sound for sounds in by_fold for sound in sounds), strict=True))
    folds = np.repeat(np.arange(len(by_fold)), list(map(len, by_fold)))
    # A blank sketch is equally far from everything, and so stands in for bursts too faint to hear.
    blanks = [np.zeros_like(sketches[0])] * FEWEST_HEARD
    familiarity = Familiarity.learned(sketches, scores, folds, np.array([each.sketch for each in bursts] + blanks))
    return Lookout(detector._replace(pause=int(np.quantile(pauses, 0.97))), familiarity)


def is_background(label: str) -> bool:
    return folded(label) == BACKGROUND


def _heard(detector: Detector, colour: Floats, batches: Iterable[Recordings]) -> Iterator[_Sound]:
    for batch in batches:
        for power, variance in zip(detector.band_powers(batch.samples), batch.noise_variances, strict=True):
            heard = detector.hear(power, np.broadcast_to(variance * colour + 1e-8 * power.max(), power.shape))
            if parts := detector.sounds(heard):
                pause = max([SHORTEST_PAUSE, *(second.start - first.stop for first, second in pairwise(parts))])
                whole = slice(parts[0].start, parts[-1].stop)
                yield _Sound(sketch(heard, whole, detector.clip_frames), heard.scores.max(), pause)
