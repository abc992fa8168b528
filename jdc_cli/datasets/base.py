"""What the runner asks of a dataset."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

from jdc_cli.arrays import Floats, Ints
from jdc_cli.seeds import Seeds


@dataclass(frozen=True)
class Clips:
    """Labelled signals, read a slice at a time so that a large test set is never held whole."""

    labels: Ints
    """Indices into the dataset's classes."""
    read: Callable[[slice], Floats]
    ids: Ints | None = None
    """Which recordings of a finite set these are. None for fresh draws, which no other repeat shares."""
    groups: Ints | None = None
    facts: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Oracle facts with one row per clip, such as closure times. Only a classifier that names one gets it."""

    def __len__(self) -> int:
        return len(self.labels)


class Split(NamedTuple):
    train: Clips
    test: Clips


class Dataset(ABC):
    """A source of clean, labelled signals of one shape. Its constructor reads and checks everything."""

    classes: tuple[str, ...]
    shape: tuple[int, ...]
    """Of one clean signal: (samples,) or (rows, columns)."""
    rate_hz: float | None = None
    """None where the signals are not sound."""
    window: int | None = None
    """Samples observed per received signal. None leaves room for the channel's whole tail."""
    synthetic: bool = False
    folds: int = 1
    """Splits in each repeat: the number of groups under leave-one-group-out."""
    test_is_received: bool = False
    """The test clips crossed a real channel, so none is simulated. They are then `window` samples long."""
    gain_is_known: bool = True
    """False when received test clips were scaled to unit power, which hides their channel's gain."""
    notes: Sequence[str] = ()
    """Conversions and choices, for `jdc check`."""
    warnings: Sequence[str] = ()
    """What every run tells the user."""

    @abstractmethod
    def split(self, seeds: Seeds, fold: int) -> Split:
        """Training and test clips for one repeat. `seeds` differs between repeats, but not between their folds."""

    def training_set(self, seeds: Seeds) -> Clips:
        """All the clean data, for a model that is not going to be tested."""
        return self.split(seeds, 0).train

    def digest(self) -> str:
        """A hash of everything read from files. Empty when the settings alone decide the data."""
        return ""
