"""Random point-spread functions, centred, that keep an image's total brightness."""

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.channels.base import ChannelSource
from jdc_cli.channels.settings.blur import BlurSettings

# Each blur is a cloud of this many points of light per pixel of its extent.
POINTS_PER_PIXEL = 32
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


class Blur(ChannelSource):
    def __init__(self, settings: BlurSettings, rate_hz: float | None) -> None:
        self.settings, self._motion_share = settings, settings.motion_share
        self._reach = (settings.extent - 1) / 2
        self.shape = (settings.extent // 2 * 2 + 1,) * 2

    def _draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Streaks have a uniform direction. Both kinds reach between half and all of the extent."""
        steps = np.arange(POINTS_PER_PIXEL * self.shape[0] // 2)
        shares = (steps + 0.5) / len(steps)
        streak, disc = shares, np.sqrt(shares) * np.exp(1j * GOLDEN_ANGLE * steps)
        halves = np.where(rng.random((count, 1)) < self._motion_share, streak, disc)
        halves *= self._reach * rng.uniform(0.5, 1, (count, 1)) * np.exp(2j * np.pi * rng.random((count, 1)))
        # A point shares its light between the pixels around it. The other half of the cloud is the mirror image.
        pixels = np.arange(self.shape[0]) - self.shape[0] // 2
        rows, columns = (np.maximum(1 - np.abs(part[..., None] - pixels), 0) for part in (halves.imag, halves.real))
        half = rows.swapaxes(1, 2) @ columns
        return (half + half[:, ::-1, ::-1]) / (2 * len(steps))
