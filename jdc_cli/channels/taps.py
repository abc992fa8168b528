"""Bringing impulse responses to one start, rate and length."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.errors import InputError
from jdc_cli.formats.audio import resample

# The first arrival comes at this sample, which leaves room for the ringing that precedes a band-limited pulse.
LEAD = 64
# A response begins within 20 dB of its peak, as in ISO 3382, and ends when its energy has decayed by 60 dB.
ONSET_LEVEL, FAINT_ENERGY = 0.1, 1e-6
LONGEST_SAMPLES, MOST_SAMPLES = 1 << 24, 1 << 29


def onset(response: Floats) -> int:
    return int(np.argmax(np.abs(response) >= ONSET_LEVEL * np.abs(response).max()))


def trimmed(response: Floats, start: int, from_hz: float = 1, to_hz: float = 1) -> Floats:
    """From just before `start` until it is faint, at another rate and with the same gain: fewer taps are larger."""
    lead = ceil(LEAD * max(1, from_hz / to_hz))
    taps = resample(np.pad(response, lead)[start:], from_hz, to_hz) * (from_hz / to_hz)
    remaining = np.cumsum(np.square(taps[::-1], dtype=float))
    return taps[: np.count_nonzero(remaining > FAINT_ENERGY * remaining[-1])].astype(np.float32)


def stacked(responses: Sequence[Floats]) -> Floats:
    """Responses of any lengths as one float32 array, padded with zeros."""
    require_room(len(responses), longest := max(map(len, responses)))
    result = np.zeros((len(responses), longest), np.float32)
    for row, response in zip(result, responses, strict=True):
        row[: len(response)] = response
    return result


def require_room(count: int, length: int) -> None:
    if length > LONGEST_SAMPLES or count * length > MOST_SAMPLES:
        raise InputError(
            f"channel: {count:,} responses of up to {length:,} samples are too much to hold. "
            "Use fewer or shorter ones, or lower dataset.rate_hz."
        )
