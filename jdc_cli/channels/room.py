"""A rectangular room, by pyroomacoustics' image sources. Amplitudes are relative to 1 m from the source."""

import numpy as np
import pyroomacoustics as pra

from jdc_cli.arrays import Floats
from jdc_cli.channels.base import ResponseSet, require_rate
from jdc_cli.channels.settings.models import RoomSettings
from jdc_cli.channels.taps import onset, stacked, trimmed
from jdc_cli.errors import InputError
from jdc_cli.seeds import Seeds

# Source and microphones keep these shares of the room's size from its walls, and of its diagonal from each other.
WALL_CLEARANCE, SOURCE_CLEARANCE = 0.15, 0.15
MICROPHONE_SPACING_M, HIGHEST_ORDER, CALIBRATIONS = 0.1, 200, 2


class Room(ResponseSet):
    def __init__(self, settings: RoomSettings, rate_hz: float | None) -> None:
        rate_hz, size = require_rate(rate_hz, "channel: room"), np.array(settings.size_m)
        try:
            absorption, order = pra.inverse_sabine(settings.reverberation_s, size)
        except ValueError as error:
            raise InputError("channel.reverberation_s: is too short for a room this large. Raise it.") from error
        if order > HIGHEST_ORDER:
            raise InputError("channel.reverberation_s: is too long to simulate in a room this small. Lower it.")
        pra.constants.set("num_threads", 1)  # The order of a sum must not depend on the machine.
        rng = Seeds(settings.seed).rng("room")
        source = _place(size, rng)
        recorders = [_microphones(size, source, settings.microphones, rng) for _ in range(settings.positions)]

        def simulate(microphones: Floats, absorption: float) -> list[Floats]:
            room = pra.ShoeBox(size, fs=round(rate_hz), materials=pra.Material(absorption), max_order=order)
            room.add_source(source)
            room.add_microphone_array(microphones.T)
            room.compute_rir()
            return [trimmed(response, onset(response)) for (response,) in room.rir]

        # Sabine's formula assumes a diffuse field, and a long room rings half as long again as it says.
        for _ in range(CALIBRATIONS):
            measured_s = pra.experimental.measure_rt60(simulate(recorders[0], absorption)[0], rate_hz, decay_db=30)
            absorption = 1 - (1 - absorption) ** float(np.clip(measured_s / settings.reverberation_s, 0.5, 2))
        responses = [response for recorder in recorders for response in simulate(recorder, absorption)]
        super().__init__(settings, stacked(responses), list(np.arange(len(responses)) // settings.microphones))


def _place(size: Floats, rng: np.random.Generator) -> Floats:
    return size * rng.uniform(WALL_CLEARANCE, 1 - WALL_CLEARANCE, 3)


def _microphones(size: Floats, source: Floats, count: int, rng: np.random.Generator) -> Floats:
    """(count, 3): one recorder, whose microphones lie in a row."""
    while np.linalg.norm((centre := _place(size, rng)) - source) < SOURCE_CLEARANCE * np.linalg.norm(size):
        pass
    return centre + np.outer(np.arange(count) - (count - 1) / 2, [MICROPHONE_SPACING_M, 0, 0])
