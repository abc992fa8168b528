"""The virtual recordings that `auto` learns from, dealt into folds that share neither groups nor channels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.auto.chains import progress_of
from jdc_cli.classifiers.auto.ear import Ear, level
from jdc_cli.classifiers.auto.event import Events
from jdc_cli.classifiers.auto.panel import Evidence, gather, join
from jdc_cli.classifiers.tuning import deal_signals
from jdc_cli.classifiers.waveforms import Sounds
from jdc_cli.propagation.augment import Variation

# Faithful copies keep the detail that tells individuals apart. Altered ones stand in for the clips that are missing.
FAITHFUL = Variation(speed=0.02, stretch=0.05, colour_db=0.5, level_db=2.0)
ALTERED = Variation(speed=0.18, stretch=0.08, colour_db=1.0, level_db=2.0)
# Examples grow more slowly than the clips, since the fewer the clips, the more that copies of them add.
EXAMPLES_OF_ONE_CLIP, GROWTH = 90, 0.7
FEWEST_PER_CLASS, MOST_EXAMPLES, MOST_FRAMES = 60, 10_000, 800_000
FOLDS, MOST_HELD = 4, 0.85
BATCH, BATCH_SAMPLES = 16, 1 << 20
NEVER_HELD = -1


class Examples(NamedTuple):
    """As many of each class. The first half is faithful, and the second altered."""

    evidence: Evidence
    progress: Floats
    levels: Floats
    clips: Ints
    faithful: NDArray[np.bool_]
    folds: Ints
    """The fold that holds out each example's clip."""
    channel_folds: Ints
    """The fold that holds out its channel. For a faithful example it is the same one, if channels can be spared."""


def make_examples(sounds: Sounds, ear: Ear) -> Examples:
    augmenter, rng = sounds.augmenter, sounds.seeds.rng("examples")
    half = (
        min(round(EXAMPLES_OF_ONE_CLIP * len(sounds.labels) ** GROWTH), MOST_EXAMPLES, MOST_FRAMES // ear.frames) // 2
    )
    clips = np.concatenate([_deal_clips(sounds.labels, half, rng) for _ in range(2)])
    faithful = np.arange(len(clips)) < len(clips) // 2
    folds = _deal_folds(sounds, clips, rng)
    channels, channel_folds = _deal_channels(len(augmenter.channels), folds, faithful, rng)
    evidence, progress, levels = [], [], []
    batches = -(-len(clips) // (2 * int(np.clip(BATCH_SAMPLES // augmenter.window, 1, BATCH))))
    for rows, variation in zip(np.split(np.arange(len(clips)), 2), (FAITHFUL, ALTERED), strict=True):
        for batch in np.array_split(rows, batches):
            noiseless = augmenter.send(clips[batch], channels[batch], variation, rng)
            events = Events(ear.hear_examples(noiseless + augmenter.noise(len(batch), rng)), ear.bank)
            evidence.append(gather(events))
            progress.append(progress_of(noiseless, ear.frame, ear.hop, ear.frames))
            levels.append(level(events.snr))
    heard = (join(evidence), np.concatenate(progress), np.concatenate(levels))
    return Examples(*heard, clips, faithful, folds, channel_folds)


def _deal_clips(labels: Ints, total: int, rng: np.random.Generator) -> Ints:
    classes = labels.max() + 1
    each = max(FEWEST_PER_CLASS // 2, total // classes)
    members = (rng.permutation(np.flatnonzero(labels == label)) for label in range(classes))
    return rng.permutation(np.concatenate([np.resize(clips, each) for clips in members]))


def _deal_folds(sounds: Sounds, clips: Ints, rng: np.random.Generator) -> Ints:
    """Hold out groups; failing that, clips; and with one clip to a class, channels alone."""
    for groups in (sounds.groups, np.arange(len(sounds.labels))):
        folds = np.full(len(sounds.labels), NEVER_HELD)
        for fold, held in enumerate(deal_signals(sounds.labels, groups, FOLDS, rng)):
            folds[held] = fold
        folds, labels = folds[clips], sounds.labels[clips]
        for fold in range(FOLDS):
            # A group that is nearly all of its class would leave too little to learn from.
            shares = np.bincount(labels, folds == fold) / np.bincount(labels)
            folds[(folds == fold) & (shares[labels] > MOST_HELD)] = NEVER_HELD
        if folds[: len(folds) // 2].max() > NEVER_HELD:
            return folds
    return np.arange(len(clips)) % FOLDS


def _deal_channels(count: int, folds: Ints, faithful: NDArray[np.bool_], rng: np.random.Generator) -> tuple[Ints, Ints]:
    """A channel for each example, and that channel's fold."""
    channels, shares = rng.integers(count, size=len(folds)), folds.max() + 1
    owners = np.full(count, NEVER_HELD)
    if count >= shares > 1:
        owners = rng.permutation(count) % shares
        for fold in range(shares):
            held = faithful & (folds == fold)
            channels[held] = rng.choice(np.flatnonzero(owners == fold), np.count_nonzero(held))
    return channels, owners[channels]
