"""All that a model is fitted from. It is plain data, so it outlives every change to a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from jdc_cli.arrays import Floats, Ints
from jdc_cli.channels.noise import NoiseSource, Side
from jdc_cli.channels.none import NoChannel
from jdc_cli.classifiers.settings import ClassifierSettings, Metric
from jdc_cli.datasets.base import Clips, Dataset, Split
from jdc_cli.experiment.config import MOST_SNRS, Config
from jdc_cli.experiment.lesson import Lesson
from jdc_cli.experiment.study import LONGEST_WINDOW, Study
from jdc_cli.experiment.validation import typed_config
from jdc_cli.kinds import Settings
from jdc_cli.seeds import Seeds

ARRAYS = ("clips", "labels", "groups", "channels", "noise_spectrum")


class Description(Settings):
    """The part of a recipe that is not arrays. Its keys are those of format 1."""

    classifier: dict[str, Any]
    features: dict[str, Any]
    metric: Metric
    seed: int
    classes: tuple[str, ...] = Field(min_length=2)
    rate_hz: float = Field(gt=0)
    window: PositiveInt = Field(le=LONGEST_WINDOW)
    """Samples in a received signal."""
    noise_variances: tuple[NonNegativeFloat, ...] = Field(min_length=1, max_length=MOST_SNRS)
    """Per sample, one for each SNR."""
    synthetic: tuple[str, ...]
    """Which of the signals, channels and noise were simulated."""


@dataclass(frozen=True, eq=False)
class Recipe:
    description: Description
    clips: Floats
    labels: Ints
    groups: Ints
    channels: Floats
    noise_spectrum: Floats

    @classmethod
    def of(cls, lesson: Lesson) -> Self:
        study, config, clips = lesson.study, lesson.study.config, lesson.clips
        description = Description(
            classifier=config.classifiers[0].as_config(),
            features=config.features.as_config(),
            metric=config.metric,
            seed=config.seed,
            classes=study.dataset.classes,
            rate_hz=study.dataset.rate_hz or 0,
            window=study.window[0],
            noise_variances=tuple(map(lesson.noise_variance, study.snrs_db)),
            synthetic=tuple(study.synthetic),
        )
        sounds = np.concatenate([signals.astype(np.float32) for signals in lesson.signals()])
        groups = np.arange(len(clips)) if clips.groups is None else np.unique(clips.groups, return_inverse=True)[1]
        return cls(description, sounds, clips.labels, groups, lesson.examples, study.noise.spectrum())

    def is_consistent(self) -> bool:
        about, measures = self.description, (self.clips, self.channels, self.noise_spectrum)
        return bool(
            all(each.dtype.kind == "f" and np.isfinite(each).all() and each.any() for each in measures)
            and self.clips.ndim == self.channels.ndim == 2
            and self.clips.shape[1] <= about.window
            and self.noise_spectrum.shape == (about.window // 2 + 1,)
            and self.noise_spectrum.min() >= 0
            and all(
                each.dtype.kind == "i" and each.shape == self.clips.shape[:1] for each in (self.labels, self.groups)
            )
            and set(self.labels) == set(range(len(set(about.classes)))) == set(range(len(about.classes)))
            and 0 <= self.groups.min() <= self.groups.max() < len(self.clips)
        )

    @cached_property
    def config(self) -> Config:
        """Its dataset and channel are never opened, since the arrays stand in for them."""
        about = self.description
        unopened = {"name": "model", "dataset": {"kind": "recordings", "path": "."}, "channel": "none"}
        chosen = {"features": about.features, "classifiers": [about.classifier], "metric": about.metric}
        return typed_config(unopened | chosen, "its settings")

    @property
    def classifier(self) -> ClassifierSettings:
        return self.config.classifiers[0]

    @property
    def seeds(self) -> Seeds:
        return Seeds(self.description.seed, "fit")

    def lesson(self, rows: Ints | slice = slice(None), examples: Ints | slice = slice(None)) -> Lesson:
        """Of these clips and example channels."""
        about, sounds = self.description, self.clips[rows]
        clips = Clips(self.labels[rows], sounds.__getitem__, groups=self.groups[rows])
        dataset = _StoredDataset(about.classes, sounds.shape[1:], about.rate_hz)
        channel = NoChannel(self.config.channel, about.rate_hz)
        study = Study(self.config, dataset, channel, _StoredNoise(self.noise_spectrum), (about.window,))
        return Lesson(study, clips, self.channels[examples], self.seeds)


class _StoredDataset(Dataset):
    def __init__(self, classes: Sequence[str], shape: tuple[int, ...], rate_hz: float) -> None:
        self.classes, self.shape, self.rate_hz = tuple(classes), shape, rate_hz

    def split(self, seeds: Seeds, fold: int) -> Split:
        raise TypeError("A model has no test side.")


class _StoredNoise(NoiseSource):
    def __init__(self, spectrum: Floats) -> None:
        self._spectrum = spectrum

    def draw(self, count: int, rng: np.random.Generator, side: Side) -> Floats:
        raise TypeError("A model keeps only the spectrum of its noise.")

    def spectrum(self) -> Floats:
        return self._spectrum
