"""A picture of impulse responses: one waveform, and the decay and gain of all."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import fft

from jdc_cli.arrays import Floats, squared_magnitude

MOST_DRAWN, POINTS = 40, 300
FIRST, OTHERS = "#0072B2", "0.72"


def draw_responses(responses: Sequence[tuple[Floats, float]], title: str, path: Path) -> None:
    """Each response comes with its rate."""
    figure = Figure(figsize=(7, 5), layout="constrained")
    axes = figure.subplot_mosaic([["wave", "wave"], ["decay", "gain"]])
    figure.suptitle(title)
    first, first_hz = responses[0]
    axes["wave"].plot(np.arange(len(first)) / first_hz, first, color=FIRST, linewidth=0.6)
    for index, (response, rate_hz) in enumerate(responses[:MOST_DRAWN]):
        style = {"color": OTHERS, "linewidth": 0.5} if index else {"color": FIRST, "linewidth": 1.2, "zorder": 3}
        remaining = np.cumsum(response[::-1] ** 2)[::-1]
        axes["decay"].plot(np.arange(len(response)) / rate_hz, _decibels(remaining / remaining[0]), **style)
        axes["gain"].semilogx(*_smoothed_gain(response, rate_hz), **style)
    axes["wave"].set(xlabel="Time (s)", ylabel="Amplitude", title="The first response")
    axes["decay"].set(xlabel="Time (s)", ylabel="Remaining energy (dB)", ylim=(-60, 2))
    low, high = axes["gain"].get_ylim()
    axes["gain"].set(
        xlabel="Frequency (Hz)", ylabel="Gain per sixth of an octave (dB)", ylim=(max(low, high - 70), high)
    )
    for each in axes.values():
        each.margins(x=0)
    figure.savefig(path, dpi=200)


def _smoothed_gain(response: Floats, rate_hz: float) -> tuple[Floats, Floats]:
    size = max(len(response), 1 << 14)
    power = squared_magnitude(fft.rfft(response, size))
    centres = np.geomspace(size / 500, size / 2, POINTS)
    means = [power[int(centre / 2 ** (1 / 12)) : int(centre * 2 ** (1 / 12)) + 1].mean() for centre in centres]
    return centres * rate_hz / size, _decibels(np.array(means))


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(np.maximum(power, 1e-30))
