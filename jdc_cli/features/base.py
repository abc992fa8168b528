"""What the runner asks of a kind of features."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, Ints


class Training(NamedTuple):
    """All that features may be chosen from."""

    signals: Callable[[], Iterator[Floats]]
    """The clean training signals, a block at a time."""
    labels: Ints
    rate_hz: float | None
    window: tuple[int, ...]


class Features(ABC):
    """A map from signals to vectors. Its constructor takes the settings and a `Training`."""

    @abstractmethod
    def of_signals(self, signals: Floats) -> Floats: ...

    @abstractmethod
    def of_channels(self, responses: Floats, training: Training) -> Floats:
        """What the classifiers get as `channels`."""

    @abstractmethod
    def of_noise(self, spectrum: Floats) -> Floats | float:
        """What the classifiers get as `noise_power`, for noise of unit variance with this relative spectrum."""

    @abstractmethod
    def mixture(self, noiseless: Floats, noise: Floats) -> Floats:
        """The features of `noiseless + σ noise` as a polynomial in σ, (powers, signals, ...), for `mixed`."""

    def parameters(self) -> dict[str, Any]:
        """What an estimator should know about these features, by the name of its parameter."""
        return {}

    def names(self) -> list[str]:
        """A name for each feature, where they have names."""
        return []


def mixed(mixture: Floats, noise_variance: float) -> Floats:
    return np.asarray(np.polynomial.polynomial.polyval(np.sqrt(noise_variance), mixture))
