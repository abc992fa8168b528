"""A long recording as overlapping stretches, each of which is read and searched on its own."""

from contextlib import suppress
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.deploy.events import Hit
from jdc_cli.deploy.intake import taken_in
from jdc_cli.deploy.listening import Listener
from jdc_cli.errors import InputError
from jdc_cli.formats.audio import AudioInfo, read_channels, strong_channel

# A stretch has this many samples at the model's rate, or this many in its file, whichever is shorter.
SAMPLES, STORED_SAMPLES = 1 << 21, 1 << 23
PIECES, MOST_STRETCHES = 32, 100_000
# Compressed formats may state their length this loosely.
SLACK_S = 0.2


class Stretch(NamedTuple):
    path: Path
    info: AudioInfo
    frames: slice
    """The detector's frames that it answers for."""
    seconds: float


class Finding(NamedTuple):
    hits: list[Hit]
    problem: str = ""


def stretches_of(path: Path, info: AudioInfo, listener: Listener) -> list[Stretch]:
    detector = listener.lookout.detector
    hop_s = detector.hop / listener.rate_hz
    wanted_s = min(SAMPLES / listener.rate_hz, STORED_SAMPLES / (info.rate_hz * info.channels))
    size = max(round(wanted_s / hop_s), 2 * detector.reach)
    if info.duration_s / hop_s > MOST_STRETCHES * size:
        raise InputError(f"{path}: states no length, or one beyond belief. Export it again, in parts if it is so long.")
    return [
        Stretch(path, info, slice(start, start + size), min(size * hop_s, info.duration_s - start * hop_s))
        for start in range(0, ceil(info.duration_s / hop_s), size)
    ]


def search(listener: Listener, stretch: Stretch, channel: int | None) -> Finding:
    detector, (path, info, frames, _) = listener.lookout.detector, stretch
    first, hop_s = max(0, frames.start - detector.reach), detector.hop / listener.rate_hz
    start_s, end_s = first * hop_s, min((frames.stop + detector.reach) * hop_s, info.duration_s)
    samples = _readable(stretch, start_s, end_s)
    read_s = start_s + samples.shape[1] / info.rate_hz
    problem = f"{path}: is cut short or damaged near {read_s:,.0f} s." if read_s < end_s - SLACK_S else ""
    if not samples.size:
        return Finding([], problem or f"{path}: is damaged.")
    channel = channel or strong_channel(samples.var(axis=1))
    sound = taken_in(samples[channel - 1], info.rate_hz, listener.rate_hz, detector.shortest_silence)
    hits = listener.hits(sound, first, frames, channel)
    return Finding([hit._replace(end_s=min(hit.end_s, info.duration_s)) for hit in hits], problem)


def _readable(stretch: Stretch, start_s: float, end_s: float) -> Floats:
    """(channels, samples), as far as the first piece that cannot be read."""
    with suppress(InputError):
        return read_channels(stretch.path, start_s, end_s)[0]
    pieces: list[Floats] = [np.empty((stretch.info.channels, 0))]
    with suppress(InputError):
        for span in pairwise(np.linspace(start_s, end_s, PIECES + 1)):
            pieces.append(read_channels(stretch.path, *span)[0])
    return np.concatenate(pieces, axis=1)
