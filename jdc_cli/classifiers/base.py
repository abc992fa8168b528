"""The estimator that Anderson's classifiers share: checks, units, priors and tuning."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.classifiers.settings import FOLDS, Metric, Priors, Search
from jdc_cli.classifiers.tuning import Setting, choose, grid_of, make_folds
from jdc_cli.errors import InputError
from jdc_cli.features.settings import Domain
from jdc_cli.propagation.base import Propagation
from jdc_cli.propagation.convolution import Convolution, check_size
from jdc_cli.propagation.convolve import full_shape
from jdc_cli.propagation.energy import EnergyProduct
from jdc_cli.seeds import Seeds

Class = TypeVar("Class", bound=type)

# Samples always get this much noise, in units of their size, so that no received covariance is singular.
QUIETEST = 1e-8
# About how many vectors a rule holds for each received signal of samples. For energies it holds a whole covariance.
FACTORS_PER_QUERY = 8


@dataclass_transform(kw_only_default=True, eq_default=False)
def estimator(cls: Class) -> Class:
    """Turn annotated attributes, inherited ones too, into the keyword parameters that scikit-learn expects."""
    dataclass(kw_only=True, eq=False, repr=False)(cls)
    return cls


@estimator
class ChannelClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Learns from clean vectors, example channels and a noise power; classifies received vectors."""

    priors: Priors = "uniform"
    domain: Domain = "energies"
    """What the features are, and so how a channel acts on them."""
    bins_per_band: ArrayLike = 1
    """How many independent DFT bins each band's energy averages."""
    window: int | None = None
    """How many samples of a received signal are observed. By default, its whole convolution with a response."""
    random_state: int | None = 0

    takes_gains_per_signal: ClassVar[bool] = True
    """`channels` may be (signals, examples, bands): each example channel's gain for each training signal."""
    ignores_channel: ClassVar[bool] = False

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        channels: ArrayLike,
        noise_power: ArrayLike,
        groups: ArrayLike | None = None,
    ) -> Self:
        """X is (signals, features), `channels` (examples, features), and `noise_power` one value or one per band.

        With `domain="samples"` they are signals or images, their responses, and the noise's variance: one value, or
        one per bin of the window's real DFT. Signals that share a value of `groups` stay in one fold of a search.
        """
        return self._fit(self._problem(X, y, channels, noise_power), groups)

    def class_scores(self, X: ArrayLike) -> Floats:
        """(signals, classes), the highest score winning."""
        received = self._received(X)
        width = received.shape[1]
        work_per_query = max(self._clean_shape[0], width * (width if self.domain == "energies" else FACTORS_PER_QUERY))
        return np.concatenate([self.rule_.scores(received[b])[0] for b in blocks(len(received), work_per_query)])

    def decision_function(self, X: ArrayLike) -> Floats:
        """The class scores or, for two classes, the second's lead over the first, as in scikit-learn."""
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    @abstractmethod
    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        """A rule for these settings, which differ only in their last key."""

    def _choose(self, problem: Problem, groups: Ints) -> Setting:
        return {}

    def _fit(self, problem: Problem, groups: ArrayLike | None) -> Self:
        index = np.arange(len(problem.clean)) if groups is None else np.unique(groups, return_inverse=True)[1]
        self.chosen_ = self._choose(problem, index)
        self.rule_ = self._learn(problem, [self.chosen_])
        return self

    def _problem(self, X: ArrayLike, y: ArrayLike, channels: ArrayLike, noise_power: ArrayLike) -> Problem:
        clean = self._features(X)
        self.classes_, labels = np.unique(np.asarray(y), return_inverse=True)
        if labels.shape != (len(clean),):
            raise InputError(f"X has {len(clean)} signals, but y has the shape {np.shape(y)}. Give one label each.")
        if len(self.classes_) < 2:
            raise InputError(f"y has one class only ({self.classes_[0]}). Training needs two or more.")
        self._clean_unit, self._clean_shape = _size(clean), clean.shape
        propagation = self._propagation(channels, noise_power)
        self._used = propagation.aligned() if self.ignores_channel else None
        return Problem(
            _in_units(clean, self._clean_unit).reshape(len(clean), -1),
            labels,
            class_priors(self.priors, self.classes_, labels),
            propagation,
            Seeds(np.random.default_rng().random() if self.random_state is None else self.random_state),
        )

    def _features(self, X: ArrayLike) -> Floats:
        return _finite("X", X, dimensions=(2,) if self.domain == "energies" else (2, 3))

    def _received(self, X: ArrayLike) -> Floats:
        """As the rule takes them: checked, flattened and in its units."""
        check_is_fitted(self)
        received = self._features(X)
        if (shape := received.shape[1:]) != self._received_shape:
            raise InputError(f"X has features of shape {shape}, where {self._received_shape} are expected.")
        received = _in_units(received, self._received_unit).reshape(len(received), -1)
        return received if self._used is None else received[:, self._used]

    def _propagation(self, channels: ArrayLike, noise_power: ArrayLike) -> Propagation:
        """The channel in units of its mean gain, which also fixes the unit and the shape of received features."""
        if self.domain not in get_args(Domain):
            raise InputError(f"domain is {self.domain!r}. Give 'energies' or 'samples'.")
        return (self._energy_product if self.domain == "energies" else self._convolution)(channels, noise_power)

    def _convolution(self, channels: ArrayLike, noise_power: ArrayLike) -> Convolution:
        shape = self._clean_shape[1:]
        responses = _finite("channels", channels, dimensions=(len(shape) + 1,))
        noise = _finite("noise_power", noise_power, dimensions=(0, len(shape)))
        window = full_shape(shape, responses.shape[1:])
        if self.window is not None:
            if len(shape) > 1 or self.window < shape[0]:
                raise InputError(
                    f"A window of {self.window} samples cannot hold signals of shape {shape}. "
                    "Lengthen it, or leave it out to observe the whole convolution."
                )
            window, responses = (self.window,), responses[:, : self.window]
        check_size(window)
        if noise.min() < 0 or noise.shape not in ((), (*window[:-1], window[-1] // 2 + 1)):
            raise InputError(
                "noise_power must be one variance, or one per bin of the window's real DFT, none negative."
            )
        gain = 1.0 if self.ignores_channel else float(np.sqrt(np.sum(responses**2) / len(responses))) or 1.0
        self._received_unit, self._received_shape = self._clean_unit * gain, window
        noise = np.asarray(_in_units(noise, self._received_unit**2) + QUIETEST)
        return Convolution(_in_units(responses, gain), noise, shape, window)

    def _energy_product(self, channels: ArrayLike, noise_power: ArrayLike) -> EnergyProduct:
        gains, noise = _finite("channels", channels, dimensions=(2, 3)), _finite("noise_power", noise_power, (0, 1))
        signals, bands = self._clean_shape
        if gains.shape[-1] != bands or noise.size not in (1, bands) or gains.shape[:-2] not in ((), (signals,)):
            raise InputError(
                f"X has {bands} bands, so channels must be (examples, {bands}) and noise_power one value or {bands}. "
                f"They are {gains.shape} and {noise.shape}."
            )
        if gains.min() < 0 or noise.min() < 0:
            raise InputError("channels and noise_power are energies, and cannot be negative.")
        gain = 1.0 if self.ignores_channel else _size(gains)
        self._received_unit, self._received_shape = self._clean_unit * gain, (bands,)
        return EnergyProduct(
            _in_units(gains, gain).reshape(-1, *gains.shape[-2:]),
            _in_units(noise, self._received_unit) * np.ones(bands),
            np.asarray(self.bins_per_band) * np.ones(bands),
        )


@estimator
class TunedClassifier(ChannelClassifier):
    """A setting with several values is cross-validated; `chosen_` holds the outcome."""

    search: Search = "halving"
    folds: int = FOLDS
    metric: Metric = "balanced_accuracy"

    @abstractmethod
    def _candidates(self) -> Mapping[str, Any]:
        """The value or values of each setting. One rule serves all the values of the last."""

    def _choose(self, problem: Problem, groups: Ints) -> Setting:
        grid = grid_of(self._candidates())
        if len(grid) == 1:
            return grid[0]
        halving = self.search == "halving"
        folds_of = partial(make_folds, problem, groups, corrupt=not self.ignores_channel, rough=halving)
        counts = np.bincount(problem.labels)
        worth = counts.mean() / counts if self.metric == "balanced_accuracy" else np.ones(len(counts))
        return choose(self._learn, grid, folds_of, self.folds, worth, halving=halving, rng=problem.seeds.rng("ties"))


def class_priors(priors: Priors, classes: NDArray[Any], labels: Ints) -> Floats:
    if isinstance(priors, Mapping):
        named = {str(name): value for name, value in priors.items()}
        if set(named) != set(map(str, classes)) or min(named.values()) <= 0:
            raise InputError(f"priors must give a positive number to each of: {', '.join(map(str, classes))}.")
        weights = np.array([named[str(name)] for name in classes], dtype=float)
    elif priors in ("uniform", "empirical"):
        weights = np.bincount(labels).astype(float) if priors == "empirical" else np.ones(len(classes))
    else:
        raise InputError(f"priors is {priors!r}. Give 'uniform', 'empirical', or a number for each class by name.")
    return weights / weights.sum()


def real_array(name: str, values: ArrayLike) -> Floats:
    """With no copy of an array of real numbers, whatever their precision."""
    try:
        array = np.asarray(values)
        array = array if array.dtype.kind in "biufc" else array.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers, in rows of one length. Pad shorter signals with zeros.") from error
    if np.iscomplexobj(array):
        raise InputError(f"{name} holds complex numbers. Give real ones.")
    return array


def _finite(name: str, values: ArrayLike, dimensions: tuple[int, ...]) -> Floats:
    array = real_array(name, values).astype(float, copy=False)
    if array.ndim not in dimensions or array.size == 0:
        raise InputError(f"{name} has the shape {array.shape}, but needs {dimensions[0]} axes, none of them empty.")
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity.")
    return array


def _size(values: Floats) -> float:
    return float(np.mean(np.abs(values))) or 1.0


def _in_units(values: Floats, unit: float) -> Floats:
    """Rounded to single precision, so that a change of unit cannot reach a tie through the last bits."""
    return (values / unit).astype(np.float32).astype(float)
