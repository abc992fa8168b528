"""A picture of impulse responses: one waveform, and the decay and gain of all."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import fft

from jdc_cli.arrays import Floats, squared_magnitude
from jdc_cli.report.style import BLUE, figure, rendered

MOST_DRAWN, POINTS, GAIN_RANGE_DB = 40, 300, 70


def responses_picture(responses: Sequence[tuple[Floats, float]], title: str) -> bytes:
    """A PNG. Each response comes with its rate."""
    with figure(height_in=5) as picture:
        axes = picture.subplot_mosaic([["wave", "wave"], ["decay", "gain"]])
        wave, decay, gain = axes["wave"], axes["decay"], axes["gain"]
        first, first_hz = responses[0]
        wave.plot(np.arange(len(first)) / first_hz, first, color=BLUE, linewidth=0.6)
        for index, (response, rate_hz) in enumerate(responses[:MOST_DRAWN]):
            look: dict[str, Any] = {"color": "0.72", "linewidth": 0.5} if index else {"color": BLUE, "zorder": 3}
            remaining = np.cumsum(response[::-1] ** 2)[::-1]
            decay.plot(np.arange(len(response)) / rate_hz, _decibels(remaining / remaining[0]), **look)
            gain.semilogx(*_smoothed_gain(response, rate_hz), **look)
        low, high = gain.get_ylim()
        wave.set(xlabel="Time (s)", ylabel="Amplitude of the first")
        decay.set(xlabel="Time (s)", ylabel="Remaining energy (dB)", ylim=(-60, 2))
        gain.set(xlabel="Frequency (Hz)", ylabel="Gain, smoothed (dB)", ylim=(max(low, high - GAIN_RANGE_DB), high))
        gain.xaxis.set_major_formatter("{x:g}")
        for each in axes.values():
            each.margins(x=0)
        picture.suptitle(title)
        return rendered(picture)


def _smoothed_gain(response: Floats, rate_hz: float) -> tuple[Floats, Floats]:
    """Over a sixth of an octave."""
    size = max(len(response), 1 << 14)
    power = squared_magnitude(fft.rfft(response, size))
    centres = np.geomspace(size / 500, size / 2, POINTS)
    means = [power[int(centre / 2 ** (1 / 12)) : int(centre * 2 ** (1 / 12)) + 1].mean() for centre in centres]
    return centres * rate_hz / size, _decibels(np.array(means))


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(np.maximum(power, 1e-30))
