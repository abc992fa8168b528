"""The estimator that classifiers of waveforms share: checks, units and priors."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.classifiers.base import _finite, class_priors, estimator, real_array
from jdc_cli.classifiers.settings import Priors
from jdc_cli.errors import InputError
from jdc_cli.propagation.augment import Augmenter
from jdc_cli.seeds import Seeds

SHORTEST_WINDOW = 32


class Sounds(NamedTuple):
    """What a classifier of waveforms learns from. Clips and channels are in units where both have a peak of one."""

    augmenter: Augmenter
    labels: Ints
    groups: Ints
    priors: Floats
    seeds: Seeds


@estimator
class WaveformClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Learns from clean clips, example impulse responses and noise powers; classifies recordings at any gain."""

    rate_hz: float = 8000.0
    priors: Priors = "uniform"
    random_state: int | None = 0

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        channels: ArrayLike,
        noise_power: ArrayLike,
        groups: ArrayLike | None = None,
        noise_spectrum: ArrayLike | None = None,
    ) -> Self:
        """X is (clips, samples), padded with zeros, and `channels` (examples, samples).

        `noise_power` is one or more variances per sample, in the units of X convolved with the channels.
        `noise_spectrum` is the relative power in each bin of a recording's real DFT, and so also gives its length.
        Without it, the noise is white and a recording is half as long again as a clip.
        """
        if not self.rate_hz:
            raise InputError(f"{type(self).__name__} needs sound with a sample rate, which this dataset is not.")
        if not 0 < self.rate_hz < np.inf:
            raise InputError(f"rate_hz is {self.rate_hz}. Give the sound's samples per second.")
        (clean, clean_unit), (responses, gain) = _in_peaks("X", X), _in_peaks("channels", channels)
        self.classes_, labels = np.unique(np.asarray(y), return_inverse=True)
        group_index = np.arange(len(clean)) if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
        if labels.shape != (len(clean),) or group_index.shape != labels.shape:
            raise InputError(f"X has {len(clean)} clips. Give one label, and one group if any, for each.")
        if len(self.classes_) < 2:
            raise InputError(f"y has one class only ({self.classes_[0]}). Training needs two or more.")
        powers = np.atleast_1d(_finite("noise_power", noise_power, (1, 0))) / (clean_unit * gain) ** 2
        spectrum = np.ones(2) if noise_spectrum is None else _finite("noise_spectrum", noise_spectrum, (1,))
        if powers.min() < 0 or spectrum.min() < 0:
            raise InputError("noise_power and noise_spectrum are powers, and cannot be negative.")
        if not spectrum.any():
            raise InputError("noise_spectrum is zero throughout. For no noise, leave it out and give noise_power=0.")
        window = _window(clean.shape[1], None if noise_spectrum is None else len(spectrum))
        augmenter = Augmenter(clean, responses, powers.astype(np.float32), spectrum, window)
        seeds = Seeds(np.random.default_rng().random() if self.random_state is None else self.random_state)
        self._learn(Sounds(augmenter, labels, group_index, class_priors(self.priors, self.classes_, labels), seeds))
        return self

    @abstractmethod
    def class_scores(self, X: ArrayLike) -> Floats:
        """(recordings, classes), the highest score winning."""

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    @abstractmethod
    def _learn(self, sounds: Sounds) -> None: ...


def checked_waveforms(name: str, values: ArrayLike) -> Floats:
    """(signals, samples) of finite numbers, with no copy of an array that is already so."""
    array = real_array(name, values)
    if array.ndim != 2 or array.size == 0:
        raise InputError(f"{name} has the shape {array.shape}. Give a row of samples for each signal, even for one.")
    for block in blocks(*array.shape):
        _finite(name, array[block], (2,))
    return array


def _window(clip: int, bins: int | None) -> int:
    """Samples in a virtual recording. A real DFT does not tell an odd length from the even one below it."""
    window = clip * 3 // 2 if bins is None else 2 * (bins - 1)
    if window < clip - 1:
        raise InputError(
            f"noise_spectrum has {bins:,} bins, so a recording would be shorter than a clip's {clip:,} samples. "
            f"Interpolate it to the bins of a whole recording's real DFT: {clip // 2 + 1:,} or more."
        )
    if window < SHORTEST_WINDOW:
        raise InputError(
            f"Recordings of {window} samples are too short for a spectrogram, which needs {SHORTEST_WINDOW}. "
            "Give longer clips, or use a classifier of the features `samples`."
        )
    return window


def _in_peaks(name: str, values: ArrayLike) -> tuple[Floats, float]:
    """Waveforms in single precision and in units of their peak, and that peak."""
    array = checked_waveforms(name, values)
    peak = max(float(array.max()), -float(array.min()))
    if peak == 0:
        raise InputError(f"{name} is silent throughout, so there is nothing to learn from.")
    return np.divide(array, peak, out=np.empty(array.shape, np.float32), casting="unsafe"), peak
