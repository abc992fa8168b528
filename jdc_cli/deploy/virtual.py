"""Virtual recordings of clips and channels that are held out in turn, on which a model measures itself."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.classifiers.tuning import deal_signals
from jdc_cli.datasets.clip_set import FEWEST_TO_TRAIN
from jdc_cli.deploy.recipe import Recipe
from jdc_cli.propagation.augment import Augmenter, Variation

FOLDS = 3
AT_ONCE = 16


class Fold(NamedTuple):
    known_clips: Ints
    known_channels: Ints
    held_clips: Ints
    held_channels: Ints


class Recordings(NamedTuple):
    samples: Floats
    clips: Ints
    noise_variances: Floats


def folds_of(recipe: Recipe) -> list[Fold]:
    """They hold out groups; failing that, clips; and with too few clips to a class, channels alone."""
    rng, labels = recipe.seeds.rng("folds"), recipe.labels
    clips, channels = np.arange(len(labels)), rng.permutation(len(recipe.channels))
    fewest = np.minimum(np.bincount(labels), FEWEST_TO_TRAIN)
    dealt = (deal_signals(labels, groups, FOLDS, rng) for groups in (recipe.groups, clips))
    usable = ([held for held in each if np.all(np.bincount(np.delete(labels, held)) >= fewest)] for each in dealt)
    splits = [(np.delete(clips, held), held) for held in next(filter(None, usable), [])] or [(clips, clips)] * FOLDS
    folds = []
    for index, (known, held) in enumerate(splits):
        unseen = channels[index::FOLDS] if len(channels) >= FOLDS else channels
        folds.append(Fold(known, np.setdiff1d(channels, unseen) if len(channels) >= FOLDS else channels, held, unseen))
    return folds


class Studio:
    """Makes recordings of `length` samples, at the recipe's SNRs and with a random delay."""

    def __init__(self, recipe: Recipe, length: int, purpose: str, variation: Variation) -> None:
        self._augmenter = Augmenter(recipe.clips, recipe.channels, np.ones(1), recipe.noise_spectrum, length)
        self._recipe, self._rng, self._variation = recipe, recipe.seeds.rng(purpose), variation

    def record(self, clips: Ints, channels: Ints, count: int) -> Iterator[Recordings]:
        """About `count` in batches, as many of each class."""
        rng, labels = self._rng, self._recipe.labels[clips]
        members = [rng.permutation(clips[labels == label]) for label in np.unique(labels)]
        clips = rng.permutation(np.concatenate([np.resize(each, -(-count // len(members))) for each in members]))
        for batch in blocks(len(clips), max(self._augmenter.window, (1 << 20) // AT_ONCE)):
            size = len(clips[batch])
            variances = rng.choice(self._recipe.description.noise_variances, size)
            sounds = self._augmenter.send(clips[batch], rng.choice(channels, size), self._variation, rng)
            noise = self._augmenter.noise(size, rng) * np.sqrt(variances, dtype=np.float32)[:, None]
            yield Recordings(sounds + noise, clips[batch], variances)
