"""Impulse responses from Bellhop's arrivals. Amplitudes stay absolute, so far receivers are quieter."""

from math import ceil, isqrt

import numpy as np
from scipy import fft

from jdc_cli.arrays import Complexes, Floats
from jdc_cli.channels.base import ChannelSplit, ResponseSet, require_rate
from jdc_cli.channels.settings.models import BellhopSettings
from jdc_cli.channels.taps import LEAD, require_room
from jdc_cli.errors import InputError
from jdc_cli.formats.arrivals import Receiver, read_arrivals
from jdc_cli.formats.folders import find_files
from jdc_cli.formats.text import counted, some_of

RANGE_TOLERANCE, NEGLIGIBLE_ENERGY = 0.005, 1e-3
# A pulse with a shifted phase begins before its arrival time, by a few periods of the frequency that matters.
LEAD_PERIODS = 4


class Bellhop(ResponseSet):
    settings: BellhopSettings

    def __init__(self, settings: BellhopSettings, rate_hz: float | None) -> None:
        rate_hz = require_rate(rate_hz, "channel: bellhop")
        files = [read_arrivals(path) for path in find_files([settings.path], {".arr"}, "arrivals files (.arr)")]
        if len(frequencies := sorted({file.frequency_hz for file in files})) > 1:
            raise InputError(f"{settings.path}: mixes the frequencies {some_of(frequencies)} Hz. Keep one.")
        self.frequency_hz = frequencies[0]
        receivers = _at_range([receiver for file in files for receiver in file.receivers], settings)
        reached = [receiver for receiver in receivers if np.abs(receiver.amplitudes).max(initial=0) > 1e-15]
        if not reached:
            where = f"the receivers at {settings.range_m:g} m" if settings.range_m else "any receiver"
            raise InputError(f"{settings.path}: no arrival reaches {where}. Run Bellhop with more beams.")

        spread_s = settings.duration_s or max(map(_spread_s, reached))
        lead = max(LEAD, LEAD_PERIODS * rate_hz / max(self.frequency_hz, 1))
        require_room(len(reached), length := ceil(spread_s * rate_hz + 2 * lead))
        responses = np.zeros((len(reached), fft.next_fast_len(length, real=True)), np.float32)
        for response, receiver in zip(responses, reached, strict=True):
            delays_s = receiver.delays_s - receiver.delays_s.min()
            kept = delays_s <= spread_s
            response[:] = _pulses(receiver.amplitudes[kept], ceil(lead) + delays_s[kept] * rate_hz, len(response))
        if not responses.any(axis=1).all():
            raise InputError(f"{settings.path}: a receiver's arrivals cancel. Move it off the surface, or remove it.")
        super().__init__(settings, responses)
        self.notes = [
            f"Arrivals at {self.frequency_hz:g} Hz for {counted(len(reached), 'receiver')}, over {spread_s:.3g} s; "
            f"{len(receivers) - len(reached):,} with none skipped."
        ]
        if settings.range_m and len(reached) < len(receivers):
            self.warnings = [
                f"At {settings.range_m:g} m no arrival reaches {len(receivers) - len(reached):,} of the "
                f"{len(receivers):,} receivers. The accuracy there holds only for the others."
            ]

    def split(self, rng: np.random.Generator) -> ChannelSplit:
        if self.settings.range_m and self.size == 1:
            raise InputError(
                f"{self.settings.path}: has one receiver at {self.settings.range_m:g} m, too few to keep example and "
                "test channels apart. Run Bellhop with more source or receiver depths, or remove channel.range_m."
            )
        return super().split(rng)


def _at_range(receivers: list[Receiver], settings: BellhopSettings) -> list[Receiver]:
    if not (wanted := settings.range_m) or not receivers:
        return receivers
    ranges = sorted({receiver.range_m for receiver in receivers})
    nearest = min(ranges, key=lambda range_m: abs(range_m - wanted))
    if abs(nearest - wanted) > RANGE_TOLERANCE * wanted:
        raise InputError(
            f"channel.range_m: {settings.path} has no receiver at {wanted:g} m; the nearest is at {nearest:g} m. "
            f"Choose from: {some_of((f'{range_m:g}' for range_m in ranges), 30)}."
        )
    return [receiver for receiver in receivers if receiver.range_m == nearest]


def _spread_s(receiver: Receiver) -> float:
    """From the first arrival to the last that matters."""
    latest_first = np.argsort(-receiver.delays_s)
    energy = np.cumsum(np.abs(receiver.amplitudes[latest_first]) ** 2)
    return receiver.delays_s[latest_first[np.argmax(energy > NEGLIGIBLE_ENERGY * energy[-1])]] - receiver.delays_s.min()


def _pulses(amplitudes: Complexes, delays: Floats, length: int) -> Floats:
    """Band-limited pulses at fractional delays, in samples, each with its phase at every positive frequency."""
    # Writing bin k as side × row + column turns the sum over arrivals into one matrix product.
    side = isqrt(length // 2) + 1
    phases = -2j * np.pi * np.outer(np.arange(side), delays / length)
    spectrum = (amplitudes * np.exp(side * phases)) @ np.exp(phases).T
    return fft.irfft(spectrum.ravel()[: length // 2 + 1], length)
