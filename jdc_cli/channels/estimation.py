"""Impulse responses from users' recordings of a probe."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import fft

from jdc_cli.arrays import Floats, squared_magnitude
from jdc_cli.channels.floor import Decay, block_length
from jdc_cli.channels.probing import deconvolve
from jdc_cli.channels.taps import LEAD, onset
from jdc_cli.errors import InputError
from jdc_cli.formats.audio import read_channels, read_sound

FEWEST_BLOCKS = 8
# The strongest block must have this many times the noise's power.
LEAST_PEAK = 10
# Arrivals with this share of the strongest's amplitude are its equals.
AS_STRONG = 0.7
# The harmonics of a loudspeaker that are looked for, and how nearly their lead must match.
HARMONICS, LEAD_TOLERANCE = np.arange(2, 6), 0.03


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
    envelope = np.abs(responses).max(axis=0)
    first, last = np.flatnonzero(envelope >= AS_STRONG * envelope.max())[[0, -1]]
    earliest = _after_distortion(envelope, first, probe)
    start, block = max(0, earliest + onset(envelope[earliest:]) - LEAD), block_length(rate_hz)
    # Later lags would need more of the probe's end than was recorded, so their noise is deceptively low.
    blocks = (recording.shape[1] - sounding[-1] - start) // block
    if blocks < FEWEST_BLOCKS:
        blocks = (recording.shape[1] - start) // block
    decay = Decay.of(responses[:, start : start + blocks * block], block) if blocks else None
    if decay is None or decay.peak <= LEAST_PEAK * decay.noise:
        raise InputError(
            f"{recording_file}: no response stands out of the noise. Check that it is a recording of "
            f"{probe_file.name}, and that it runs on until the echoes have died away."
        )
    if not duration_s and last - first > 0.9 * np.ptp(sounding):
        raise InputError(
            f"{recording_file}: seems to hold the probe more than once: an arrival as strong as the first comes "
            f"{(last - first) / rate_hz:.3g} s after it. Say how long the response is, with --duration-s."
        )
    length = LEAD + round(duration_s * rate_hz) if duration_s else decay.length
    return Estimate(responses[:, start : start + length], rate_hz, 10 * np.log10(decay.peak / decay.noise))


def _after_distortion(envelope: Floats, direct: int, probe: Floats) -> int:
    """Under an exponential sweep, harmonic k appears as a false arrival log₂ k octaves' time before the true one."""
    octave = _octave_samples(probe)
    if (clear := int(max(0, direct - 0.9 * octave))) == 0:
        return 0
    lead = (direct - envelope[:clear].argmax()) / octave
    return clear if np.isclose(lead, np.log2(HARMONICS), rtol=LEAD_TOLERANCE).any() else 0


def _octave_samples(probe: Floats) -> float:
    """How long an exponential sweep takes to rise an octave. Infinite for any other probe."""
    times, bins = (
        np.searchsorted(np.cumsum(energy), energy.sum() * np.array([0.25, 0.5, 0.75]))
        for energy in (probe**2, squared_magnitude(fft.rfft(probe)))
    )
    lower, upper = np.diff(np.log2(bins + 1))
    return (times[2] - times[0]) / (lower + upper) if abs(upper - lower) < 0.1 * upper else np.inf
