"""The `auto` estimator."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.classifiers.auto.ear import tune_ear
from jdc_cli.classifiers.auto.event import Events
from jdc_cli.classifiers.auto.examples import FEWEST_PER_CLASS, NEVER_HELD, Examples, make_examples
from jdc_cli.classifiers.auto.panel import Panel, gather, join, select, train_panel
from jdc_cli.classifiers.auto.vote import train_vote
from jdc_cli.classifiers.base import estimator, real_array
from jdc_cli.classifiers.waveforms import Sounds, WaveformClassifier, checked_waveforms
from jdc_cli.errors import InputError
from jdc_cli.propagation.augment import Augmenter

MOST_TRAINED, MOST_VALIDATED = 3000, 500
HIGHEST_SNR = 1e4
ROWS = 128


@estimator
class Auto(WaveformClassifier):
    """The most accurate classifier of waveforms that jdc has, with nothing to set."""

    def _learn(self, sounds: Sounds) -> None:
        sounds = sounds._replace(augmenter=_with_some_noise(sounds.augmenter))
        ear = tune_ear(sounds.augmenter, self.rate_hz, sounds.seeds.rng("ear"))
        examples = make_examples(sounds, ear)
        labels, rng = sounds.labels[examples.clips], sounds.seeds.rng("panel")
        scores, held = _validate(examples, labels, rng)
        self.ear_ = ear._replace(loudest=float(np.quantile(examples.levels, 0.97)))
        self.vote_ = train_vote(scores, labels[held], _unseen_clips(examples, held))
        self.panel_ = _train(examples, labels, rng.permutation(len(labels)), rng)
        self.log_priors_ = np.log(sounds.priors)

    def class_scores(self, X: ArrayLike, noise: ArrayLike | None = None) -> Floats:
        """Log-probabilities, up to a constant for each recording."""
        check_is_fitted(self)
        recordings, sample = checked_waveforms("X", X), None if noise is None else _noise_sample(noise)
        parts = (self._judge(recordings[start : start + ROWS], sample) for start in range(0, len(recordings), ROWS))
        log_likelihoods = np.concatenate([self.vote_.log_likelihoods(scores) for scores in parts])
        # The judges never met digital silence, and would be sure of some class.
        log_likelihoods[recordings.max(axis=1) == recordings.min(axis=1)] = 0
        return log_likelihoods + self.log_priors_

    def predict_proba(self, X: ArrayLike, noise: ArrayLike | None = None) -> Floats:
        """X is (recordings, samples), of any length and gain. `noise` is a waveform of noise alone, at X's gain."""
        return softmax(self.class_scores(X, noise), axis=1)

    def predict(self, X: ArrayLike, noise: ArrayLike | None = None) -> Ints:
        best = self.class_scores(X, noise).argmax(axis=1)
        return self.classes_[best]

    def _judge(self, recordings: Floats, noise: Floats | None) -> dict[str, Floats]:
        ear = self.ear_
        batches = blocks(len(recordings), 5 * max(recordings.shape[1], ear.frames * ear.hop))
        return self.panel_.scores(join([gather(Events(ear.hear(recordings[b], noise), ear.bank)) for b in batches]))


def _noise_sample(noise: ArrayLike) -> Floats | None:
    """Digital silence tells nothing of the noise."""
    sample = np.squeeze(real_array("noise", noise))
    if sample.ndim != 1 or sample.size == 0:
        raise InputError(f"noise has the shape {np.shape(noise)}. Give one channel's samples of noise alone.")
    checked_waveforms("noise", sample[None])
    return sample if sample.max() > sample.min() else None


def _with_some_noise(augmenter: Augmenter) -> Augmenter:
    """Everything is measured against the noise, so there must be some."""
    energies = (np.vecdot(rows, rows).mean() for rows in (augmenter.clean, augmenter.channels))
    least = np.prod(list(energies)) / augmenter.window / HIGHEST_SNR
    return replace(augmenter, noise_powers=np.maximum(augmenter.noise_powers, least))


def _unseen_clips(examples: Examples, held: Ints) -> int:
    """How many clips were judged by a panel that had not heard them. None were, if only channels could be spared."""
    return sum(len(set(examples.folds[examples.clips == clip])) == 1 for clip in set(examples.clips[held]))


def _train(examples: Examples, labels: Ints, rows: Ints, rng: np.random.Generator) -> Panel:
    evidence = select(examples.evidence, rows)
    return train_panel(evidence, examples.progress[rows], labels[rows], examples.faithful[rows], rng)


def _validate(examples: Examples, labels: Ints, rng: np.random.Generator) -> tuple[dict[str, Floats], Ints]:
    """Each judge's scores for faithful examples whose fold it did not learn from, and which examples those are."""
    scores, held, most = [], [], max(MOST_TRAINED, FEWEST_PER_CLASS * (labels.max() + 1))
    for fold in sorted(set(examples.folds[examples.faithful]) - {NEVER_HELD}):
        known = np.flatnonzero((examples.folds != fold) & (examples.channel_folds != fold))
        held.append(np.flatnonzero((examples.folds == fold) & examples.faithful)[:MOST_VALIDATED])
        panel = _train(examples, labels, rng.permutation(known)[:most], rng)
        scores.append(panel.scores(select(examples.evidence, held[-1])))
    return join(scores), np.concatenate(held)
