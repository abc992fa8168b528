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
    samples, damaged_s = _readable(stretch, start_s, end_s)
    problem = "" if damaged_s is None else f"{path}: is cut short or damaged near {damaged_s:,.0f} s."
    channel = channel or strong_channel(samples.var(axis=1))
    sound = taken_in(samples[channel - 1], info.rate_hz, listener.rate_hz, detector.shortest_silence)
    hits = listener.hits(sound, first, frames, channel)
    return Finding([hit._replace(end_s=min(hit.end_s, info.duration_s)) for hit in hits], problem)


def _readable(stretch: Stretch, start_s: float, end_s: float) -> tuple[Floats, float | None]:
    """(channels, samples), with silence for each piece that cannot be read, and the time of the first damage."""
    path, info = stretch.path, stretch.info
    with suppress(InputError):
        samples = read_channels(path, start_s, end_s)[0]
        read_s = start_s + samples.shape[1] / info.rate_hz
        return samples, read_s if read_s < end_s - SLACK_S else None
    edges = np.unique(np.linspace(start_s * info.rate_hz, end_s * info.rate_hz, PIECES + 1).round().astype(int))
    samples, damaged_s = np.zeros((info.channels, edges[-1] - edges[0])), []
    for first, last in pairwise(edges):
        try:
            piece = read_channels(path, first / info.rate_hz, last / info.rate_hz)[0]
            samples[:, first - edges[0] :][:, : piece.shape[1]] = piece
        except InputError:
            damaged_s.append(first / info.rate_hz)
    return samples, min(damaged_s, default=None)
