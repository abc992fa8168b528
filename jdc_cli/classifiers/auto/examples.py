"""The virtual recordings that `auto` learns from, dealt into folds that share neither groups nor channels."""

from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.auto.chains import progress_of
from jdc_cli.classifiers.auto.ear import Ear, level
from jdc_cli.classifiers.auto.event import Events
from jdc_cli.classifiers.auto.panel import Evidence, gather, join
from jdc_cli.classifiers.tuning import deal_signals
from jdc_cli.classifiers.waveforms import Sounds
from jdc_cli.propagation.augment import Variation

VARIATION = Variation(speed=0.12, stretch=0.05, colour_db=1.0, level_db=2.0)
COPIES, FEWEST_PER_CLASS, MOST_EXAMPLES, MOST_FRAMES = 40, 100, 10_000, 2_000_000
FOLDS = 3
BATCH, BATCH_SAMPLES = 16, 1 << 20
NEVER_HELD = -1


class Examples(NamedTuple):
    """In random order, with as many of each class."""

    evidence: Evidence
    progress: Floats
    levels: Floats
    clips: Ints
    folds: Ints


def make_examples(sounds: Sounds, ear: Ear) -> Examples:
    augmenter, rng = sounds.augmenter, sounds.seeds.rng("examples")
    clips = _deal_clips(sounds.labels, min(COPIES * len(sounds.labels), MOST_EXAMPLES, MOST_FRAMES // ear.frames), rng)
    folds = _deal_folds(sounds, clips, rng)
    channels = _deal_channels(len(augmenter.channels), folds, rng)
    evidence, progress, levels = [], [], []
    size = int(np.clip(BATCH_SAMPLES // augmenter.window, 1, BATCH))
    for start in range(0, len(clips), size):
        noiseless = augmenter.send(clips[start : start + size], channels[start : start + size], VARIATION, rng)
        snr = ear.hear_examples(noiseless + augmenter.noise(len(noiseless), rng))
        evidence.append(gather(Events(snr, ear.bank)))
        progress.append(progress_of(noiseless, ear.frame, ear.hop, ear.frames))
        levels.append(level(snr))
    return Examples(join(evidence), np.concatenate(progress), np.concatenate(levels), clips, folds)


def _deal_clips(labels: Ints, total: int, rng: np.random.Generator) -> Ints:
    classes = labels.max() + 1
    each = max(FEWEST_PER_CLASS, total // classes)
    members = (rng.permutation(np.flatnonzero(labels == label)) for label in range(classes))
    return rng.permutation(np.concatenate([np.resize(clips, each) for clips in members]))


def _deal_folds(sounds: Sounds, clips: Ints, rng: np.random.Generator) -> Ints:
    """Hold out groups; failing that, clips; and with one clip to a class, channels alone."""
    for groups in (sounds.groups, np.arange(len(sounds.labels))):
        folds = np.full(len(sounds.labels), NEVER_HELD)
        for fold, held in enumerate(deal_signals(sounds.labels, groups, FOLDS, rng)):
            folds[held] = fold
        if folds.max() > NEVER_HELD:
            return folds[clips]
    return np.arange(len(clips)) % FOLDS


def _deal_channels(count: int, folds: Ints, rng: np.random.Generator) -> Ints:
    """Each fold has example channels of its own, if there are enough."""
    channels, shares = rng.integers(count, size=len(folds)), folds.max() + 1
    if count >= shares:
        for fold, own in enumerate(np.array_split(rng.permutation(count), shares)):
            channels[folds == fold] = rng.choice(own, np.count_nonzero(folds == fold))
    return channels
