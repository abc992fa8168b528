"""No channel at all."""

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.channels.base import ChannelSource
from jdc_cli.channels.settings import ChannelSettings


class NoChannel(ChannelSource):
    shape = (1,)
    synthetic = False

    def __init__(self, settings: ChannelSettings, rate_hz: float | None) -> None:
        self.settings = settings

    def _draw(self, count: int, rng: np.random.Generator) -> Floats:
        return np.ones((count, 1))
