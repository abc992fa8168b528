"""What the runner asks of a source of impulse responses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, Ints, digest
from jdc_cli.channels.probing import probed
from jdc_cli.channels.settings import ChannelSettings
from jdc_cli.errors import InputError
from jdc_cli.formats.groups import linked_groups

DEFAULT_EXAMPLES = 20


class ChannelSplit(NamedTuple):
    examples: Floats
    """The responses that a classifier may see."""
    draw_test: Callable[[int, np.random.Generator], Floats]


class ChannelSource(ABC):
    """A random channel. Its constructor takes the settings and the signals' rate, and checks both."""

    settings: ChannelSettings
    shape: tuple[int, ...]
    """Of one response: (samples,) or (rows, columns)."""
    synthetic: bool = True
    size: int | None = None
    """How many different responses there are. None for a simulator, which never repeats itself."""
    frequency_hz: float | None = None
    """The one frequency for which a model computed the responses, if there is one."""
    notes: Sequence[str] = ()
    """Conversions and choices, for `jdc check`."""
    warnings: Sequence[str] = ()
    """What every run tells the user."""

    @abstractmethod
    def _draw(self, count: int, rng: np.random.Generator) -> Floats: ...

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """`count` responses, as (count, *shape)."""
        return self._scaled(self._draw(count, rng))

    def split(self, rng: np.random.Generator) -> ChannelSplit:
        """Example channels for one repeat, and a source of test channels that excludes them."""
        return ChannelSplit(self.examples_only(rng), self.draw)

    def examples_only(self, rng: np.random.Generator) -> Floats:
        """Example channels when no test channels are needed: a finite set then gives all that it has."""
        count = self.settings.examples or self.size or DEFAULT_EXAMPLES
        if self.size and count > self.size:
            raise InputError(f"channel.examples: is {count}, but there are only {self.size} responses. Lower it.")
        return self._as_measured(self.draw(count, rng), rng)

    def digest(self) -> str:
        """A hash of everything read from files. Empty when the settings alone decide the responses."""
        return ""

    def _as_measured(self, examples: Floats, rng: np.random.Generator) -> Floats:
        if self.settings.probe_snr_db is None:
            return examples
        if examples.ndim != 2:
            raise InputError("channel.probe_snr_db: a chirp cannot probe a blur of images. Remove the key.")
        return probed(examples, self.settings.probe_snr_db, rng)

    def _scaled(self, responses: Floats) -> Floats:
        if not self.settings.normalize:
            return responses
        return responses / np.sqrt(np.sum(responses**2, axis=tuple(range(1, responses.ndim)), keepdims=True))


class ResponseSet(ChannelSource):
    """A finite set of responses, dealt anew into examples and test channels in each repeat.

    Responses that share one of the `places`, or are identical, never land on both sides.
    """

    def __init__(self, settings: ChannelSettings, responses: Floats, places: Sequence[Hashable] | None = None) -> None:
        self.settings, self.responses = settings, responses
        self.size, self.shape = len(responses), responses.shape[1:]
        self._groups = linked_groups(places or range(len(responses)), [digest(response) for response in responses])

    def _draw(self, count: int, rng: np.random.Generator) -> Floats:
        return self.responses[_deal(len(self.responses), count, rng)].astype(float)

    def split(self, rng: np.random.Generator) -> ChannelSplit:
        size, group_sizes = len(self.responses), np.bincount(self._groups)
        most = size - group_sizes.max()
        count = self.settings.examples or min(DEFAULT_EXAMPLES, size // 2, most)
        if not 0 < count <= most:
            remedy = f"set channel.examples to {most} or less" if most else "add responses that differ"
            raise InputError(
                f"channel: too few responses ({size}) to keep {max(count, 1)} as examples and others for testing. "
                f"To keep them apart, {remedy}."
            )
        examples = np.argsort(rng.permutation(len(group_sizes))[self._groups], kind="stable")[:count]
        others = np.flatnonzero(~np.isin(self._groups, self._groups[examples]))
        return ChannelSplit(
            self._as_measured(self._taken(examples), rng),
            lambda wanted, rng: self._taken(others[_deal(len(others), wanted, rng)]),
        )

    def digest(self) -> str:
        return digest(self.responses, self._groups)

    def _taken(self, indices: Ints) -> Floats:
        return self._scaled(self.responses[indices].astype(float))


def require_rate(rate_hz: float | None, user: str) -> float:
    if rate_hz is None:
        raise InputError(f"{user} needs sound with a sample rate, which this dataset is not.")
    return rate_hz


def _deal(size: int, count: int, rng: np.random.Generator) -> Ints:
    """Every index once, in random order, before any is used again."""
    return np.resize(rng.permutation(size), count)
