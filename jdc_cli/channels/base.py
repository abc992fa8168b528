"""What the runner asks of a source of impulse responses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, digest
from jdc_cli.channels.settings import ChannelSettings
from jdc_cli.errors import InputError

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
        return ChannelSplit(self.draw(self.settings.examples or DEFAULT_EXAMPLES, rng), self.draw)

    def digest(self) -> str:
        """A hash of everything read from files. Empty when the settings alone decide the responses."""
        return ""

    def _scaled(self, responses: Floats) -> Floats:
        if not self.settings.normalize:
            return responses
        return responses / np.sqrt(np.sum(responses**2, axis=tuple(range(1, responses.ndim)), keepdims=True))


class ResponseSet(ChannelSource):
    """A finite set of responses, dealt anew into examples and test channels in each repeat."""

    def __init__(self, settings: ChannelSettings, responses: Floats) -> None:
        self.settings, self.responses = settings, responses
        self.size, self.shape = len(responses), responses.shape[1:]

    def _draw(self, count: int, rng: np.random.Generator) -> Floats:
        return _deal(self.responses, count, rng)

    def split(self, rng: np.random.Generator) -> ChannelSplit:
        size = len(self.responses)
        count = self.settings.examples or min(DEFAULT_EXAMPLES, size // 2)
        if not 0 < count < size:
            remedy = f"set channel.examples to {size - 1} or less" if size > 1 else "add responses"
            raise InputError(
                f"channel: too few responses ({size}) to keep {max(count, 1)} as examples and others for testing. "
                f"To keep them apart, {remedy}."
            )
        shuffled = self._scaled(self.responses[rng.permutation(size)])
        return ChannelSplit(shuffled[:count], lambda wanted, rng: _deal(shuffled[count:], wanted, rng))

    def digest(self) -> str:
        return digest(self.responses)


def _deal(responses: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Every response once, in random order, before any is used again."""
    return responses[np.resize(rng.permutation(len(responses)), count)]
