"""The spectrum of the noise beneath a sound, from the recording itself."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import uniform_filter1d

from jdc_cli.arrays import Floats

QUIET_SHARE = 0.25
SMOOTHING_FRAMES = 9
KNOTS = 12
# A bin holds a line when it stands this far above the smooth floor, and a steady one when it never rises much further.
LINE, STEADY = 3.0, 1.6


def noise_floor(power: Floats, *, lines: bool, quiet_share: float = QUIET_SHARE) -> Floats:
    """(recordings, 1, bins) from spectrograms: the mean of the quietest frames, smoothed over frequency by medians.

    With `lines`, steady tones such as hum count as noise. Frames of digital silence are ignored.
    """
    sounding = power.any(axis=2)
    overall = _mean_over(sounding, power)
    loudness = (power @ (1 / overall).swapaxes(1, 2))[..., 0]
    loudness = uniform_filter1d(loudness, SMOOTHING_FRAMES) / (
        uniform_filter1d(1.0 * sounding, SMOOTHING_FRAMES) + 1e-9
    )
    rank = np.where(sounding, loudness, np.inf).argsort(axis=1, kind="stable").argsort(axis=1)
    count = np.ceil(quiet_share * sounding.sum(axis=1, keepdims=True))
    quiet = _mean_over(rank < count, power)
    spans, interpolation = _knots(power.shape[2])
    medians = np.stack([np.sort(quiet[..., span])[..., (span.stop - span.start) // 2] for span in spans], axis=-1)
    # The median of a gamma variable lies below its mean (Wilson and Hilferty). Frames overlap, so two count as one.
    bias = (1 - 1 / (9 * np.maximum(1, count[..., None] / 2))) ** 3
    floor = np.exp(np.log(medians / bias).astype(np.float32) @ interpolation)
    return np.where((quiet > LINE * floor) & (overall < STEADY * quiet), overall, floor) if lines else floor


def _mean_over(frames: ArrayLike, power: Floats) -> Floats:
    chosen = np.asarray(frames, np.float32)
    weights = chosen / np.maximum(chosen.sum(axis=1, keepdims=True), 1)
    mean = weights[:, None] @ power
    return mean + 1e-10 * mean.max(axis=2, keepdims=True) + 1e-20


@cache
def _knots(bins: int) -> tuple[list[slice], Floats]:
    """Overlapping spans of bins, narrower at low frequencies where noise is steeper, and the lines between them."""
    edges = np.unique(np.rint(np.expm1(np.linspace(0, np.log(16), KNOTS + 2)) / 15 * bins).astype(int))
    spans = [slice(start, stop) for start, stop in zip(edges, edges[2:], strict=False)]
    centres = np.log([(span.start + span.stop) / 2 for span in spans])
    weights = [np.interp(np.log(np.arange(bins) + 0.5), centres, knot) for knot in np.eye(len(spans))]
    return spans, np.array(weights, np.float32)
