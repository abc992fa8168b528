"""Where a measured response ends and the floor of its measurement, noise or a DC offset, takes over."""

from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.channels.taps import LEAD, onset

BLOCK_S = 0.01
# A response lasts while a block has this many times the noise's power.
ABOVE_NOISE = 3
# In a file of unknown origin, a tail is noise only if it is this far below the peak, and fades by less than 1 dB.
CLEAR_PEAK, STEADY = 100, 1.25


class Decay(NamedTuple):
    peak: float
    noise: float
    """The power of the strongest block, and the typical power of the last quarter."""
    length: int
    """The samples before the response sinks into the noise."""

    @classmethod
    def of(cls, responses: Floats, block: int) -> "Decay":
        """Of (channels, samples), in blocks of this many samples."""
        blocks = responses.shape[1] // block
        power = np.square(responses[:, : blocks * block], dtype=float).reshape(-1, blocks, block).mean(axis=(0, 2))
        noise = max(float(np.median(power[3 * blocks // 4 :])), 1e-12 * power.max())
        return cls(power.max(), noise, (np.flatnonzero(power > ABOVE_NOISE * noise).max(initial=0) + 2) * block)


def block_length(rate_hz: float) -> int:
    return max(LEAD, round(BLOCK_S * rate_hz))


def without_floor(response: Floats, rate_hz: float) -> Floats:
    """Without a DC offset, or a tail of noise that outlasts the response. The same array if it has neither."""
    tail, block = response[-len(response) // 10 :], block_length(rate_hz)
    if len(tail) < LEAD:
        return response
    if max(tail.std(), 1e-6 * np.ptp(response)) < abs(offset := tail.mean()) < np.ptp(response):
        response = response - offset
    start = onset(response)
    if len(response) - start < 4 * block:
        return response
    decay = Decay.of(response[None, start:], block)
    end = start + decay.length
    if 2 * decay.length > len(response) - start or decay.peak < CLEAR_PEAK * decay.noise:
        return response
    earlier, later = (half.var() for half in np.array_split(response[end:], 2))
    return response[:end] if later > 1e-9 * decay.peak and earlier < STEADY * later else response
