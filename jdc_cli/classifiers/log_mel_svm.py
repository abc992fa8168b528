"""Today's practice: augment the clips, take statistics of log-mel bands or MFCCs over frames, fit an RBF SVM."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.classifiers.base import estimator
from jdc_cli.classifiers.svm import Machines
from jdc_cli.classifiers.tuning import deal_signals
from jdc_cli.classifiers.waveforms import Sounds, WaveformClassifier, checked_waveforms
from jdc_cli.errors import InputError
from jdc_cli.features.spectrogram import mel_bands, power_spectrogram
from jdc_cli.propagation.base import deal_channels

BANDS, CEPSTRA, FRAME_S, PENALTY = 40, 13, 0.064, 10
STATISTICS = {"log-mel": (0, 2 * BANDS), "mfcc": (2 * BANDS, 2 * BANDS + 4 * CEPSTRA)}
COPIES, MOST_EXAMPLES, MOST_VALIDATED = 20, 20_000, 3000


class RadialSVM(NamedTuple):
    centre: Floats
    scale: Floats
    support: Floats
    machines: Machines

    def scores(self, features: Floats) -> Floats:
        points = (features - self.centre) / self.scale
        gaps = np.sum(self.support**2, axis=1)[:, None] + np.sum(points**2, axis=1) - 2 * self.support @ points.T
        return self.machines.scores(np.exp(-gaps / points.shape[1]))[0]


@estimator
class LogMelSVM(WaveformClassifier):
    """`chosen_` says whether log-mel bands or MFCCs did better on held-out groups."""

    def _learn(self, sounds: Sounds) -> None:
        augmenter, rng = sounds.augmenter, sounds.seeds.rng("augment")
        copies = int(np.clip(MOST_EXAMPLES // len(sounds.labels), 1, COPIES))
        channels = deal_channels(len(sounds.labels), copies, len(augmenter.channels), rng).ravel()
        clips = np.arange(len(sounds.labels)).repeat(copies)
        self.window_ = augmenter.window
        self.frame_ = fft.next_fast_len(max(16, min(round(FRAME_S * self.rate_hz), augmenter.window // 4)), real=True)
        features = np.concatenate(
            [
                self._statistics(augmenter.record(clips[b], channels[b], rng))
                for b in blocks(len(clips), augmenter.window)
            ]
        )
        best = max(STATISTICS, key=lambda name: _validate(features[:, slice(*STATISTICS[name])], clips, sounds))
        self.chosen_ = {"statistics": best}
        self.svm_ = _train(features[:, slice(*STATISTICS[best])], sounds.labels[clips], sounds.priors)

    def class_scores(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        received, columns = checked_waveforms("X", X), slice(*STATISTICS[self.chosen_["statistics"]])
        # Statistics over frames depend on the share that holds only noise. An odd window is learned one sample short.
        if abs(received.shape[1] - self.window_) > 1:
            raise InputError(
                f"X has {received.shape[1]:,} samples in a recording, but LogMelSVM was trained for {self.window_:,}. "
                "Cut the recordings to that, fit with a noise_spectrum of their length, or use Auto, which takes any."
            )
        parts = blocks(len(received), max(received.shape[1], len(self.svm_.support)))
        return np.concatenate([self.svm_.scores(self._statistics(received[b])[:, columns]) for b in parts])

    def _statistics(self, recordings: Floats) -> Floats:
        """Mean and spread over frames: of the log-mel bands, then of the MFCCs and their deltas."""
        level = recordings.std(axis=1, keepdims=True)
        power = power_spectrogram(recordings / np.where(level > 0, level, 1), self.frame_, self.frame_ // 2)
        log_mel = np.log(power @ mel_bands(BANDS, self.frame_, self.rate_hz) + 1e-10)
        cepstra = fft.dct(log_mel, norm="ortho")[..., :CEPSTRA]
        deltas = np.gradient(cepstra, axis=1) if cepstra.shape[1] > 1 else np.zeros_like(cepstra)
        tracks = (log_mel, cepstra, deltas)
        return np.hstack([statistic(track, axis=1) for track in tracks for statistic in (np.mean, np.std)]).astype(
            float
        )


def _validate(features: Floats, clips: Ints, sounds: Sounds) -> int:
    """Right answers on held-out groups, among a sample of the virtual examples."""
    rng = sounds.seeds.rng("validate")
    sample = np.arange(0, len(clips), -(-len(clips) // MOST_VALIDATED))
    features, clips, right = features[sample], clips[sample], 0
    for held_clips in deal_signals(sounds.labels, sounds.groups, 3, rng):
        held, labels = np.isin(clips, held_clips), sounds.labels[clips]
        if held.any() and len(set(labels[~held])) == len(sounds.priors):
            svm = _train(features[~held], labels[~held], sounds.priors)
            right += int(np.sum(svm.scores(features[held]).argmax(axis=1) == labels[held]))
    return right


def _train(features: Floats, labels: Ints, priors: Floats) -> RadialSVM:
    centre, scale = features.mean(axis=0), np.maximum(features.std(axis=0), 1e-4)
    weights = dict(enumerate(priors * len(labels) / np.bincount(labels)))
    svc = SVC(C=PENALTY, gamma="auto", class_weight=weights).fit((features - centre) / scale, labels)
    # libsvm keeps, for each support vector, one coefficient against each other class. With two, the sign is flipped.
    owners, sign = labels[svc.support_], -1 if len(priors) == 2 else 1
    coefficients = [
        svc.dual_coef_[second - 1] * (owners == first) + svc.dual_coef_[first] * (owners == second)
        for first, second in zip(*np.triu_indices(len(priors), 1), strict=True)
    ]
    machines = Machines(sign * np.array([coefficients], np.float32), sign * svc.intercept_[None, :, None], len(priors))
    return RadialSVM(centre, scale, svc.support_vectors_, machines)
