"""Impulse responses from users' recordings of a probe."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.channels.probing import deconvolve
from jdc_cli.channels.taps import LEAD, onset
from jdc_cli.errors import InputError
from jdc_cli.formats.audio import read_channels, read_sound

BLOCK_S, FEWEST_BLOCKS = 0.01, 8
# A response lasts while a block has this many times the noise's power; its peak must have the second.
ABOVE_NOISE, LEAST_PEAK = 3, 10


class Estimate(NamedTuple):
    responses: Floats
    """(channels, samples), from just before the first arrival at any of them."""
    rate_hz: int
    range_db: float
    """From the strongest 10 ms down to the noise."""


def estimate_responses(probe_file: Path, recording_file: Path, duration_s: float | None = None) -> Estimate:
    """By default a response ends where it sinks into the noise, which would otherwise add to its energy."""
    recording, rate_hz = read_channels(recording_file)
    probe = read_sound(probe_file, rate_hz).astype(float)
    if not probe.any():
        raise InputError(f"{probe_file}: is silent. Give the chirp that was played.")
    sounding = np.flatnonzero(np.abs(probe) > 0.01 * np.abs(probe).max())
    if recording.shape[1] < np.ptp(sounding):
        raise InputError(f"{recording_file}: is shorter than the probe, {probe_file}. Give the probe first.")
    # Room in front, for a recording that begins at once, or after the silence that leads the probe.
    recording = np.pad(recording - recording.mean(axis=1, keepdims=True), [(0, 0), (sounding[0] + LEAD, 0)])
    responses = deconvolve(probe, recording)
    start = max(0, onset(np.abs(responses).max(axis=0)) - LEAD)
    block = max(LEAD, round(BLOCK_S * rate_hz))
    # Later lags would need more of the probe's end than was recorded, so their noise is deceptively low.
    blocks = (recording.shape[1] - sounding[-1] - start) // block
    if blocks < FEWEST_BLOCKS:
        blocks = (recording.shape[1] - start) // block
    power = (responses[:, start : start + blocks * block] ** 2).reshape(len(responses), blocks, block).mean(axis=(0, 2))
    noise = max(np.median(power[3 * blocks // 4 :]), 1e-12 * power.max()) if blocks else 0
    if not noise or power.max() < LEAST_PEAK * noise:
        raise InputError(
            f"{recording_file}: no response stands out of the noise. Check that it is a recording of "
            f"{probe_file.name}, and that it runs on until the echoes have died away."
        )
    length = (np.flatnonzero(power > ABOVE_NOISE * noise)[-1] + 2) * block
    length = LEAD + round(duration_s * rate_hz) if duration_s else length
    return Estimate(responses[:, start : start + length], rate_hz, 10 * np.log10(power.max() / noise))
