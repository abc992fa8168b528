"""The report's pictures of mistakes, signals, channels and features."""

from collections.abc import Iterator
from math import ceil
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from jdc_cli.experiment.record import Gallery
from jdc_cli.report.analysis import Analysis
from jdc_cli.report.style import BLUE, COLOURS, GREY, MARKERS, RED, SPECTROGRAM_COLOURS, WIDTH_IN, figure, rendered

PAGE_DPI = 130
MOST_ANNOTATED_CLASSES, MOST_NAMED_CLASSES = 10, 30


class Picture(NamedTuple):
    title: str
    caption: str
    png: bytes


def pictures_of(analysis: Analysis, gallery: Gallery | None, marks: str) -> Iterator[Picture]:
    """Of the first variant, at the middle of its SNRs."""
    at = len(analysis.at_snr) // 2
    setting = ", ".join([*(f"{k} = {v}" for k, v in analysis.sweep.values.items()), f"SNR {analysis.snrs_db[at]:g} dB"])
    drawings: list[tuple[str, str, Any, tuple[Any, ...]]] = []
    if analysis.complete(at):
        caption = f"Percent of each true class, over all repeats, at {setting}."
        drawings.append(("Confusions", caption, _confusions, (analysis, at)))
    if gallery:
        caption = f"One signal of each class, clean and as received at {setting}."
        drawings.append(("The signals", caption, _signals, (gallery,)))
        drawings.append(("The channels", "Example responses of the first repeat.", _responses, (gallery,)))
        if gallery.feature_names:
            caption = f"Clean training features against received test features, at {setting}."
            drawings.append(("The feature shift", caption, _features, (gallery, analysis.sweep.classes)))
        for label, arrays in gallery.estimates.items():
            caption = f"The first test signal and its channel, at {setting}."
            drawings.append((f"What {label} recovers", caption, _estimates, (arrays,)))
    for title, caption, draw, arguments in drawings:
        with figure() as picture:
            draw(picture, *arguments)
            if marks:
                picture.suptitle(marks, fontsize=7, color=GREY, x=0.99, ha="right")
            yield Picture(title, caption, rendered(picture, dpi=PAGE_DPI))


def _name(text: str) -> str:
    return text if len(text) <= 22 else f"{text[:21]}…"


def _confusions(picture: Figure, analysis: Analysis, at: int) -> None:
    entries, names = analysis.complete(at), [*map(_name, analysis.sweep.classes)]
    columns = 4 if len(names) <= 3 else 3 if len(names) <= 6 else 2
    rows = ceil(len(entries) / columns)
    picture.set_size_inches(WIDTH_IN, rows * 0.85 * WIDTH_IN / columns + 0.9)
    for index, entry in enumerate(entries):
        axes, counts = picture.add_subplot(rows, columns, index + 1), analysis.confusion(entry, at)
        shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
        axes.set_title(shorten(entry.label, 120 // columns, placeholder="…"), fontsize=8)
        ticks = range(len(names) if len(names) <= MOST_NAMED_CLASSES else 0)
        axes.set_yticks(ticks, names[: len(ticks)] if index % columns == 0 else [], fontsize=7)
        axes.set_xticks(ticks, names[: len(ticks)] if index + columns >= len(entries) else [], fontsize=7, rotation=90)
        if len(names) <= MOST_ANNOTATED_CLASSES:
            for (row, column), share in np.ndenumerate(shares):
                colour = "white" if share > 60 else "black"
                axes.text(column, row, f"{share:.0f}", ha="center", va="center", fontsize=7, color=colour)
    picture.supxlabel("Predicted class", fontsize=8.5)
    picture.supylabel("True class", fontsize=8.5)


def _signals(picture: Figure, gallery: Gallery) -> None:
    grid = picture.subplots(2, len(gallery.classes), squeeze=False, sharex="row", sharey="row")
    for row, side, signals in zip(grid, ("clean", "received"), (gallery.clean, gallery.received), strict=True):
        for axes, name, signal in zip(row, gallery.classes, signals, strict=True):
            axes.set_title(f"{_name(name)}, {side}", fontsize=8)
            if gallery.rate_hz:
                extent = (0, gallery.duration_s, 0, gallery.rate_hz / 2)
                style = {"cmap": SPECTROGRAM_COLOURS, "vmin": -60, "vmax": 0}
                image = axes.imshow(signal, origin="lower", aspect="auto", extent=extent, **style)
                axes.set_xlabel("Time (s)")
                row[0].set_ylabel("Frequency (Hz)")
            else:
                _plain(axes, signal)
                row[0].set_ylabel("Amplitude")
    if gallery.rate_hz:
        picture.colorbar(image, ax=grid, label="Level (dB re peak)", aspect=30)


def _plain(axes: Any, values: Any) -> None:
    """A signal or image that is not sound."""
    if values.ndim == 2:
        axes.imshow(values, cmap="Greys")
        axes.set_axis_off()
    else:
        axes.plot(values, color=BLUE, linewidth=0.8)
        axes.set_xlabel("Sample")


def _responses(picture: Figure, gallery: Gallery) -> None:
    picture.set_size_inches(WIDTH_IN, 2.1)
    grid = picture.subplots(1, len(gallery.responses), squeeze=False, sharey=True)[0]
    for axes, response in zip(grid, gallery.responses, strict=True):
        if gallery.rate_hz:
            samples_per_point = 1 if gallery.response_step == 1 else gallery.response_step / 2
            times_ms = 1000 * np.arange(len(response)) * samples_per_point / gallery.rate_hz
            axes.plot(times_ms, response, color=BLUE, linewidth=0.6, marker="o" if len(response) == 1 else "")
            axes.set_xlabel("Delay (ms)")
        else:
            _plain(axes, response)
    grid[0].set_ylabel("Amplitude")


def _features(picture: Figure, gallery: Gallery, classes: list[str]) -> None:
    picture.set_size_inches(WIDTH_IN, 3.2)
    names = gallery.feature_names
    sides = {
        "Clean": (gallery.clean_features_db, gallery.clean_labels),
        "Received": (gallery.received_features_db, gallery.received_labels),
    }
    shown = classes[: len(COLOURS)]
    for axes, (side, (features, labels)) in zip(picture.subplots(1, 2), sides.items(), strict=True):
        assert features is not None
        handles = []
        for label in range(len(shown)):
            own, style = features[labels == label].astype(float), {"color": COLOURS[label], "marker": MARKERS[label]}
            if len(names) == 2:
                handles += axes.plot(*own.T, linestyle="", markersize=2.5, alpha=0.6, **style)
                axes.set(xlabel=f"Energy at {names[0]} (dB)", ylabel=f"Energy at {names[1]} (dB)")
                continue
            low, middle, high = (
                np.percentile(own, [25, 50, 75], axis=0) if len(own) else np.full((3, len(names)), np.nan)
            )
            handles += axes.plot(middle, markersize=2.5, linewidth=0.9, **style)
            axes.fill_between(range(len(names)), low, high, color=COLOURS[label], alpha=0.1, linewidth=0)
            ticks = range(0, len(names), ceil(len(names) / 7))
            axes.set_xticks(
                ticks, [f"{float(names[tick].split()[0]):.0f}" if "Hz" in names[tick] else tick for tick in ticks]
            )
            axes.set(xlabel="Band (Hz)", ylabel="Median and quartiles (dB)")
        axes.set_title(side)
    picture.legend(handles, [*map(_name, shown)], loc="outside lower center", ncols=min(len(shown), 5), markerscale=2)


def _estimates(picture: Figure, arrays: dict[str, Any]) -> None:
    picture.set_size_inches(WIDTH_IN, 2.6)
    if arrays["signal"].ndim == 2:
        for axes, (name, image) in zip(picture.subplots(1, len(arrays)), arrays.items(), strict=True):
            _plain(axes, image)
            axes.set_title(name.capitalize())
        return
    for axes, name in zip(picture.subplots(1, 2), ("signal", "channel"), strict=True):
        lines = axes.plot(arrays[name], color=GREY) + axes.plot(arrays[f"{name} estimate"], color=RED, linewidth=0.9)
        axes.set(title=name.capitalize(), xlabel="Sample", ylabel="Amplitude")
    picture.legend(lines, ["true", "estimated"], loc="outside lower center", ncols=2)
