"""Measured impulse responses, from audio and SOFA files."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from jdc_cli.arrays import Floats
from jdc_cli.channels.base import ResponseSet
from jdc_cli.channels.floor import without_floor
from jdc_cli.channels.settings.files import FilesSettings
from jdc_cli.channels.taps import onset, stacked, trimmed
from jdc_cli.errors import InputError
from jdc_cli.formats.audio import AUDIO_SUFFIXES, read_channels
from jdc_cli.formats.folders import find_files
from jdc_cli.formats.text import counted

# `jdc channel simulate` names its files so, and results that use them still say that they are synthetic.
SIMULATED_PREFIX = "simulated-"


class ResponseFiles(ResponseSet):
    def __init__(self, settings: FilesSettings, rate_hz: float | None) -> None:
        responses, places, delays_s = [], [], []
        rates, cleaned = Counter[float](), 0
        files = find_files([settings.path], AUDIO_SUFFIXES | {".sofa"}, "audio or SOFA files")
        self.synthetic = any(file.name.startswith(SIMULATED_PREFIX) for file in files)
        for file in files:
            for place, channels, stored_hz in _measurements(file):
                rate_hz = rate_hz or stored_hz
                for number, stored in enumerate(channels, 1):
                    if not stored.any():
                        which = f"channel {number} " if len(channels) > 1 else ""
                        raise InputError(f"{place}: {which}is silent, so it is no impulse response. Remove it.")
                    response = without_floor(stored, stored_hz)
                    cleaned += response is not stored
                    start = onset(response) if settings.align else 0
                    responses.append(trimmed(response, start, stored_hz, rate_hz))
                    places.append(place)
                    delays_s.append(start / stored_hz)
                    rates[stored_hz] += 1
        # The microphones of one measurement hear nearly the same, so they stay together unless that is all there is.
        super().__init__(settings, stacked(responses), places if len(set(places)) > 1 else None)
        self.notes = [
            f"{counted(count, 'response')} at {stored_hz:,g} Hz"
            + (f", resampled to {rate_hz:,g} Hz with the same gain." if stored_hz != rate_hz else ".")
            for stored_hz, count in rates.items()
        ]
        if cleaned:
            self.notes.append(f"A DC offset, or a long tail of noise, removed from {counted(cleaned, 'response')}.")
        if max(delays_s):
            self.notes.append(f"Leading delays of up to {max(delays_s):.3g} s removed.")


def _measurements(file: Path) -> Iterator[tuple[str, Floats, float]]:
    """Where each was found, its (channels, samples), and their rate."""
    if file.suffix.lower() != ".sofa":
        yield str(file), *read_channels(file)
        return
    from jdc_cli.formats.sofa import read_sofa

    measurements, rate_hz = read_sofa(file)
    for number, channels in enumerate(measurements, 1):
        yield f"{file}, measurement {number}", channels, rate_hz
