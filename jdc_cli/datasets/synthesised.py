"""A finite set that a synthesiser stands in for, and what synthesisers share."""

from collections.abc import Iterable

import numpy as np
from scipy.interpolate import CubicSpline

from jdc_cli.arrays import Floats
from jdc_cli.datasets.clip_set import Clip, ClipSet
from jdc_cli.datasets.recordings import clip_length, loudest
from jdc_cli.datasets.settings.recordings import RecordedSettings
from jdc_cli.formats.audio import resample


class Synthesised(ClipSet):
    synthetic = True

    def __init__(self, settings: RecordedSettings, clips: Iterable[Clip], native_hz: float, duration_s: float) -> None:
        rate_hz = settings.rate_hz or native_hz
        length = clip_length(settings.duration_s or duration_s, rate_hz)
        fitted = [clip._replace(samples=loudest(resample(clip.samples, native_hz, rate_hz), length)) for clip in clips]
        super().__init__(settings, fitted, rate_hz, length)


def wander(time: Floats, pace_s: float, rng: np.random.Generator) -> Floats:
    """A smooth random curve of about unit variance, which changes over a few times `pace_s`."""
    knots = np.arange(0, time[-1] + 4 * pace_s, 2 * pace_s)
    return CubicSpline(knots, rng.standard_normal(len(knots)))(time)


def fade(time: Floats, start_s: float, end_s: float, ramp_s: float) -> Floats:
    """One between start and end, zero outside, with raised-cosine ramps."""
    return np.sin(np.pi / 2 * np.clip(np.minimum(time - start_s, end_s - time) / ramp_s, 0, 1)) ** 2
