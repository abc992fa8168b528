"""Any classifier as a judge of field recordings, whose gain, delay, length and SNR are unknown."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.classifiers.settings import View
from jdc_cli.deploy.calibration import Calibration, Scores
from jdc_cli.deploy.conditioning import Conditioner
from jdc_cli.deploy.recipe import Recipe
from jdc_cli.deploy.virtual import Studio, folds_of
from jdc_cli.errors import JdcError
from jdc_cli.experiment.lesson import Lesson, named_by
from jdc_cli.features.base import Features
from jdc_cli.propagation.augment import Variation

RECORDINGS_PER_FOLD = 300
LEAST_BELIEF, WIDEST_GAP = 0.01, 1e30


class OwnJudge(NamedTuple):
    """An estimator with `predict_proba(X, noise)`, such as `auto`, copes by itself and is calibrated already."""

    estimator: Any
    classes: tuple[str, ...]

    def probabilities(self, recordings: Floats, noise: Floats | None) -> Floats:
        return self.estimator.predict_proba(recordings, noise=noise)[:, _columns(self.estimator, self.classes)]


class Bank(NamedTuple):
    """An estimator for each hypothesis about the SNR or, for a waveform method, one for them all."""

    conditioner: Conditioner
    estimators: list[Any]
    view: View
    features: Features | None
    classes: tuple[str, ...]

    def scores(self, recordings: Floats, noise: Floats | None) -> Scores:
        sounds = np.array([self.conditioner.conditioned(recording, noise) for recording in recordings])
        beliefs = self.conditioner.beliefs(sounds)
        beliefs *= beliefs >= (beliefs.max(axis=1, keepdims=True) if self.features is None else LEAST_BELIEF)
        gaps = np.zeros((*beliefs.shape, len(self.classes)))
        for index, variance in enumerate(self.conditioner.variances):
            if (rows := beliefs[:, index] > 0).any():
                estimator = self.estimators[index % len(self.estimators)]
                scores = _scores(estimator, self._seen(sounds[rows] * np.sqrt(variance)), self.classes)
                scores = np.clip(scores.astype(float), -WIDEST_GAP, WIDEST_GAP)
                gaps[rows, index] = scores.max(axis=1, keepdims=True) - scores
        if np.isnan(gaps).any():
            raise JdcError("The classifier gave a score that is not a number. Choose another with --classifier.")
        return Scores(gaps, beliefs / beliefs.sum(axis=1, keepdims=True))

    def _seen(self, sounds: Floats) -> Floats:
        if self.features is None:
            return sounds
        features = self.features.of_signals(sounds)
        return np.column_stack([features, np.vecdot(sounds, sounds)]) if self.view == "energies-and-total" else features


class AdaptedJudge(NamedTuple):
    bank: Bank
    calibration: Calibration

    def probabilities(self, recordings: Floats, noise: Floats | None) -> Floats:
        return self.calibration.probabilities(self.bank.scores(recordings, noise))


Judge = OwnJudge | AdaptedJudge


def train_judge(recipe: Recipe, calibration: Calibration | None = None) -> Judge:
    settings, about = recipe.classifier, recipe.description
    own = getattr(settings.load(), "predict_proba", None)
    if own and settings.view() == "waveforms" and named_by(own, {"noise": None}):
        return OwnJudge(recipe.lesson().teach(settings, np.array(about.noise_variances)), about.classes)
    conditioner = Conditioner.of(recipe)
    return AdaptedJudge(_bank(recipe, recipe.lesson(), conditioner), calibration or _calibrate(recipe, conditioner))


def _bank(recipe: Recipe, lesson: Lesson, conditioner: Conditioner) -> Bank:
    settings, about = recipe.classifier, recipe.description
    if settings.view() == "waveforms":
        estimators, features = [lesson.teach(settings, np.array(about.noise_variances))], None
    else:
        estimators, features = [lesson.teach(settings, each) for each in conditioner.variances], lesson.features
    return Bank(conditioner, estimators, settings.view(), features, about.classes)


def _calibrate(recipe: Recipe, conditioner: Conditioner) -> Calibration:
    studio = Studio(recipe, recipe.description.window * 5 // 4, "calibration", Variation(level_db=2.0))
    scores, clips = [], []
    for fold in folds_of(recipe):
        bank = _bank(recipe, recipe.lesson(fold.known_clips, fold.known_channels), conditioner)
        for batch in studio.record(fold.held_clips, fold.held_channels, RECORDINGS_PER_FOLD):
            scores.append(bank.scores(batch.samples, None))
            clips.append(batch.clips)
    held, joined = np.concatenate(clips), Scores(*map(np.concatenate, zip(*scores, strict=True)))
    return Calibration.fitted(joined, recipe.labels[held], len(set(held)))


def _scores(estimator: Any, seen: Floats, classes: Sequence[str]) -> Floats:
    """The most that an estimator will tell. A plug-in need only have `predict`."""
    if hasattr(estimator, "classes_") and hasattr(estimator, "class_scores"):
        return estimator.class_scores(seen)[:, _columns(estimator, classes)]
    if hasattr(estimator, "classes_") and hasattr(estimator, "predict_proba"):
        return np.log(estimator.predict_proba(seen)[:, _columns(estimator, classes)] + 1e-12)
    chosen = np.asarray(estimator.predict(seen), dtype=str)[:, None] == np.array(classes)
    if len(chosen) != len(seen) or not chosen.any(axis=1).all():
        raise JdcError("predict must return one of the training labels for each signal.")
    return chosen


def _columns(estimator: Any, classes: Sequence[str]) -> list[int]:
    """An estimator sorts its classes as text, and a dataset as a person would."""
    known = [str(name) for name in getattr(estimator, "classes_", sorted(classes))]
    return [known.index(name) for name in classes]
