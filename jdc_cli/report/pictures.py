"""The report's pictures of signals, channels and features."""

from collections.abc import Iterator
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from jdc_cli.experiment.record import Gallery
from jdc_cli.report.style import BLUE, COLOURS, GREY, MARKERS, RED, SPECTROGRAM_COLOURS, WIDTH_IN, figure, rendered

PAGE_DPI = 130


class Picture(NamedTuple):
    title: str
    caption: str
    png: bytes


def pictures_of(gallery: Gallery, classes: list[str], setting: str, marks: str) -> Iterator[Picture]:
    def some(count: int) -> str:
        return "each class" if count >= len(classes) else f"{count} of the {len(classes)} classes"

    caption = f"One signal of {some(len(gallery.classes))}, clean and as received at {setting}."
    drawings: list[tuple[str, str, Any, tuple[Any, ...]]] = [
        ("The signals", caption, _signals, (gallery,)),
        ("The channels", "Example responses of the first repeat.", _responses, (gallery,)),
    ]
    if gallery.feature_names:
        caption = f"Clean training features against received test features of {some(len(COLOURS))}, at {setting}."
        drawings.append(("The feature shift", caption, _features, (gallery, classes)))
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
    """Long names tend to differ at their ends."""
    return text if len(text) <= 22 else f"{text[:11]}…{text[-10:]}"


def _signals(picture: Figure, gallery: Gallery) -> None:
    grid = picture.subplots(2, len(gallery.classes), squeeze=False, sharex="row", sharey="row")
    for row, side, signals in zip(grid, ("clean", "received"), (gallery.clean, gallery.received), strict=True):
        for axes, name, signal in zip(row, gallery.classes, signals, strict=True):
            axes.set_title(f"{_name(name)}\n{side}", fontsize=8)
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
        axes.imshow(values, cmap="gray")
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
    picture.legend(handles, [*map(_name, shown)], loc="outside lower center", ncols=min(len(shown), 4), markerscale=2)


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
