"""Stored samples as a model hears them. Digital silence is the absence of a recording, and not a very quiet one."""

from pathlib import Path

import numpy as np

from jdc_cli.arrays import Bools, Floats, Ints
from jdc_cli.errors import InputError
from jdc_cli.formats.audio import AudioInfo, resample
from jdc_cli.formats.text import counted

FEWEST_ZEROS = 16


def require_channel(path: Path, info: AudioInfo, channel: int | None) -> None:
    if (channel or 1) > info.channels:
        raise InputError(f"{path}: has {counted(info.channels, 'channel')}, so no channel {channel}. Choose another.")


def runs(mask: Bools) -> Ints:
    """(runs, 2): where each run of true values starts and stops."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def silences(samples: Floats, shortest: float) -> Ints:
    spans = runs(samples == 0)
    return spans[spans[:, 1] - spans[:, 0] >= max(shortest, FEWEST_ZEROS)]


def taken_in(samples: Floats, from_hz: float, to_hz: float, shortest: int) -> Floats:
    """At another rate and without its offset. Silences of `shortest` samples at that rate stay exactly zero."""
    ratio = to_hz / from_hz
    gaps = silences(samples, shortest / ratio)
    offset = samples.sum() / max(len(samples) - np.diff(gaps).sum(), 1)
    sound = (samples - offset).astype(np.float32)
    for start, stop in gaps:
        sound[start:stop] = 0
    sound = resample(sound, from_hz, to_hz)
    for start, stop in np.rint(gaps * ratio).astype(int):
        sound[start:stop] = 0
    return sound


def dropouts(samples: Floats, shortest: int, window: int) -> Bools:
    """Which samples were lost from a noisy recording. The silence about sounds that stand alone in it is no loss."""
    gaps, lost = silences(samples, shortest), np.zeros(len(samples), bool)
    between = np.r_[gaps[:, 0], len(samples)] - np.r_[0, gaps[:, 1]]
    is_loss = np.maximum(between[:-1], between[1:]) > np.minimum(gaps[:, 1] - gaps[:, 0], window)
    for start, stop in gaps[is_loss]:
        lost[start:stop] = True
    return lost
