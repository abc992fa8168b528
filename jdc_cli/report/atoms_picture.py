"""Atoms and tracks over a spectrogram."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from jdc_cli.arrays import Floats, blocks
from jdc_cli.features.spectrogram import power_spectrogram
from jdc_cli.pursuit.atoms import Atoms
from jdc_cli.pursuit.decomposition import Samples, Track
from jdc_cli.report import style

MOST_COLUMNS, RANGE_DB = 1200, 60


def spectrogram_of(samples: Samples, frame: int) -> Floats:
    """(columns, bins) of mean power, with a bounded number of columns that divide the recording evenly."""
    length, hop = len(samples), max(1, frame // 4)
    frames = -(-length // hop)
    power = np.zeros((min(frames, MOST_COLUMNS), frame // 2 + 1))
    for block in blocks(frames, frame):
        first, last = block.start * hop + hop // 2 - frame // 2, (block.stop - 1) * hop + hop // 2 + frame // 2
        piece = np.pad(samples[max(first, 0) : min(last, length)], (max(-first, 0), max(last - length, 0)))
        columns = np.arange(block.start, block.stop) * len(power) // frames
        np.add.at(power, columns, power_spectrogram(piece, frame, hop))
    return power / np.bincount(np.arange(frames) * len(power) // frames)[:, None]


def draw_spectrogram(axes: Axes, power: Floats, duration_s: float, rate_hz: float) -> None:
    """In grey, so that what is drawn over it stands out."""
    level_db = 10 * np.log10(np.maximum(power.T / (power.max() or 1.0), 1e-12))
    half_bin_hz = rate_hz / 4 / (power.shape[1] - 1)
    extent = (0.0, duration_s, -half_bin_hz, rate_hz / 2 + half_bin_hz)
    axes.imshow(
        level_db,
        "Greys",
        origin="lower",
        aspect="auto",
        extent=extent,
        interpolation="bilinear",
        vmin=-RANGE_DB,
        vmax=RANGE_DB / 3,
    )
    axes.set(xlabel="Time (s)", ylabel="Frequency (Hz)", xlim=(0, duration_s), ylim=(0, rate_hz / 2))


def draw_atoms(axes: Axes, atoms: Atoms, rate_hz: float) -> None:
    """A plus for each, with an area that grows with its coefficient."""
    areas = 4 + 50 * atoms["coefficient"] / (atoms["coefficient"].max(initial=0) or 1.0)
    for fell_back, colour, label in ((True, style.OLIVE, "atom not from the prior"), (False, style.RED, "atom")):
        if (shown := atoms["fell_back"] == fell_back).any():
            times_s, hz = atoms["position"][shown] / rate_hz, atoms["frequency"][shown] * rate_hz
            axes.scatter(times_s, hz, areas[shown], colour, marker="+", linewidths=0.6, label=label, zorder=3)


def draw_tracks(axes: Axes, tracks: Sequence[Track], rate_hz: float, label: str, colour: str, width: float) -> None:
    for index, (times, frequencies) in enumerate(tracks):
        axes.plot(times / rate_hz, frequencies * rate_hz, c=colour, lw=width, label=None if index else label, zorder=4)
