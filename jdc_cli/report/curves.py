"""The plot of accuracy against SNR, or against a varied key."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil, isfinite
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from jdc_cli.report.panels import Panel
from jdc_cli.report.style import GREY, WIDTH_IN, Look, figure, looks

MOST_PANELS = 12
# A figure narrower than this has its legend below, not beside.
LEGEND_BESIDE_FROM_IN, LEGEND_LINE_IN, CHARACTERS_PER_IN = 6.0, 0.17, 13


@contextmanager
def accuracy_plot(panels: Sequence[Panel], heading: str, metric: str, width_in: float = WIDTH_IN) -> Iterator[Figure]:
    if len(panels) > MOST_PANELS:
        heading, panels = f"{heading}: the first {MOST_PANELS} of {len(panels)} panels", panels[:MOST_PANELS]
    curves = {curve.label: curve for panel in panels for curve in panel.curves}
    look_of = dict(zip(curves, looks([curve.kind for curve in curves.values()]), strict=True))
    is_wide = width_in >= LEGEND_BESIDE_FROM_IN
    beside, columns = is_wide and len(panels) == 1, min(len(panels), 2 if is_wide else 1)
    legend_columns = 1 if beside else 3 if is_wide else 2 if width_in >= 3.3 else 1
    captions = [fill(curve.caption, 26 if beside or is_wide else 21) for curve in curves.values()]
    legend_in = LEGEND_LINE_IN * (sum(caption.count("\n") + 1 for caption in captions) + 3) / legend_columns
    rows = ceil(len(panels) / columns)
    height_in = (
        max(0.56 * width_in, 1.15 * legend_in + 0.6) if beside else rows * 0.75 * width_in / columns + legend_in + 0.3
    )
    with figure(width_in, height_in) as picture:
        grid = picture.subplots(rows, columns, squeeze=False, sharey=True).ravel()
        for index, axes in enumerate(grid):
            if index >= len(panels):
                axes.remove()
                continue
            _draw(axes, panels[index], look_of, round(width_in / columns * CHARACTERS_PER_IN))
            axes.set_ylabel(f"{metric.capitalize()} (%)" if index % columns == 0 else "")
        grid[0].set_ylim(max(grid[0].get_ylim()[0], -1), min(grid[0].get_ylim()[1], 101))
        handles = [Line2D([], [], **look._asdict()) for look in look_of.values()]
        if any(isfinite(panel.chance) for panel in panels):
            handles, captions = [*handles, Line2D([], [], **_CHANCE)], [*captions, "chance"]
        place: Any = "outside right center" if beside else "outside lower center"
        picture.legend(handles, captions, loc=place, ncols=legend_columns, handlelength=2.6, columnspacing=1)
        picture.suptitle(fill(f"{heading}, with 95% intervals", round(width_in * 12)))
        yield picture


_CHANCE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (8, 4))}


def _draw(axes: Axes, panel: Panel, look_of: dict[str, Look], characters: int) -> None:
    joined = panel.positions is not None and len(panel.places) > 1
    x = np.array(panel.positions if joined else range(len(panel.places)), dtype=float)
    order = np.argsort(x)
    for index, curve in enumerate(panel.curves):
        look, points = look_of[curve.label], [curve.points.get(panel.places[at]) for at in order]
        value, low, high = 100 * np.array([point.estimate if point else [np.nan] * 3 for point in points]).T
        if joined:
            drawn, alpha = np.isfinite(value) | (not panel.is_overlay), min(0.1, 0.5 / len(panel.curves))
            axes.fill_between(x[order][drawn], low[drawn], high[drawn], color=look.color, alpha=alpha, linewidth=0)
            axes.plot(x[order][drawn], value[drawn], **look._asdict())
        else:
            beside = x + 0.7 * ((index + 0.5) / len(panel.curves) - 0.5)
            errors = np.abs([value - low, high - value])
            axes.errorbar(
                beside, value, errors, color=look.color, marker=look.marker or "_", linestyle="", elinewidth=0.8
            )
    if isfinite(panel.chance):
        axes.axhline(100 * panel.chance, **_CHANCE, zorder=1)
    if joined and panel.key != "snr_db" and x.min() > 0 and x.max() >= 10 * x.min():
        axes.set_xscale("log")
        axes.minorticks_off()
    if not joined or len(x) <= characters // 5 or axes.get_xscale() == "log":
        width = max(8, int(0.7 * characters / len(x)))
        axes.set_xticks(x, [place.replace("-", "−") if joined else fill(place, width) for place in panel.places])
    if not joined:
        axes.set_xlim(-0.5, len(x) - 0.5)
    if panel.snrs_db:
        top = axes.secondary_xaxis("top")
        top.set_xticks(x, [f"{snr_db:.0f}".replace("-", "−") for snr_db in panel.snrs_db])
        top.set_xlabel("Resulting SNR (dB)")
        top.minorticks_off()
    axes.set(xlabel=panel.axis, title=fill(panel.title, characters))
    axes.grid(axis="both" if joined else "y")
