"""Anderson's pictures of signals, channels and features."""

from typing import Any

import numpy as np
from scipy import fft

from jdc_cli.arrays import Floats, squared_magnitude
from jdc_cli.channels.shallow_water import ShallowWater
from jdc_cli.datasets.narrowband import MEAN_RADII
from jdc_cli.experiment.gallery import gallery_of
from jdc_cli.experiment.loading import Override
from jdc_cli.experiment.trial import Trial
from jdc_cli.features.spectrogram import power_spectrogram
from jdc_cli.reference.exhibits import Exhibit
from jdc_cli.reference.workshop import Workshop
from jdc_cli.report.style import BLUE, COLOURS, GREY, MARKERS, RED, SPECTROGRAM_COLOURS, figure, save


def pictures(workshop: Workshop) -> list[Exhibit]:
    horns = [Override("vary", None), Override("dataset.classes", ["ed-cornet", "matt-trumpet"])]
    horns.append(Override("dataset.split", "random"))
    plans: list[tuple[str, str, list[Override], Any]] = [
        ("3.1", "figure-3-2c", [], _recovered_channel),
        ("4.1", "easy", [], _poles_and_features),
        ("4.2", "hard", [], _sea),
        ("6.3", "bowhead", [], _whales),
        ("6.6", "trumpet", horns, _cornet),
        ("6.7", "trumpet", horns, _shift),
    ]
    exhibits = []
    for number, config, changes, draw in plans:
        title, file = f"Anderson, Figure {number}", f"anderson-figure-{number}.png"
        with figure(height_in=3.1) as picture:
            draw(picture, workshop.trial(config, changes))
            picture.suptitle(f"{title} (synthetic)")
            save(picture, workshop.folder / file)
        exhibits.append(Exhibit(title, draw.__doc__, [file], f"configs/{config}.yaml", synthetic=True))
    return exhibits


def _recovered_channel(picture: Any, trial: Trial) -> None:
    """The first test signal's sparse channel, and joint MAP's estimate of it at 10 dB."""
    arrays, axes = gallery_of(trial, 10).estimates["joint-map"], picture.subplots()
    taps = np.flatnonzero(arrays["channel"])
    axes.vlines(taps, 0, arrays["channel"][taps], color=GREY, linewidth=0.8)
    axes.plot(taps, arrays["channel"][taps], "o", color=GREY, label="true")
    axes.plot(arrays["channel estimate"], color=BLUE, label="joint-map")
    axes.set(xlabel="Delay (samples)", ylabel="Amplitude")
    picture.legend(loc="outside right center")


def _poles_and_features(picture: Any, trial: Trial) -> None:
    """The mean poles of the easy classes in the upper half plane, and their clean subband energies."""
    plane, scatter = picture.subplots(1, 2)
    angles, circle = np.pi * np.array([1 / 50, 1 / 5]), np.exp(1j * np.linspace(0, np.pi, 200))
    plane.plot(circle.real, circle.imag, color=GREY, linewidth=0.7)
    plane.plot([-1, 1], [0, 0], "o", color=GREY, fillstyle="none", label="zeros")
    for label, radii in enumerate(MEAN_RADII["easy"]):
        plane.plot(radii * np.cos(angles), radii * np.sin(angles), MARKERS[label], color=COLOURS[label], markersize=3.5)
    plane.set(xlabel="Real part", ylabel="Imaginary part", aspect="equal")
    _scatter(scatter, trial, trial.lesson.inputs("features").clean, trial.lesson.clips.labels, "")
    picture.legend(loc="outside right center")


def _scatter(axes: Any, trial: Trial, energies: Floats, labels: Any, side: str, **style: Any) -> None:
    names = trial.lesson.features.names()
    for label, name in enumerate(trial.study.dataset.classes):
        points = _decibels(energies[labels == label, :2]).T
        axes.plot(*points, MARKERS[label], color=COLOURS[label], markersize=3.5, label=f"{name}{side}", **style)
    axes.set(xlabel=f"Energy at {names[0]} (dB)", ylabel=f"Energy at {names[1]} (dB)")


def _sea(picture: Any, trial: Trial) -> None:
    """Our flat sea with its first paths, and the response to a source at (460, 250, −70) m."""
    sea, (section, wave) = trial.study.channel, picture.subplots(1, 2)
    assert isinstance(sea, ShallowWater)
    range_m, source_m = float(np.hypot(460, 250)), 70.0
    depth_m, along = sea.settings.water_depth_m, np.linspace(0, 1, 400)
    for image_m in (source_m, -source_m, 2 * depth_m - source_m, 2 * depth_m + source_m, source_m - 2 * depth_m):
        unfolded = sea.settings.receiver_depth_m * (1 - along) + image_m * along
        section.plot(range_m * along, depth_m - np.abs(unfolded % (2 * depth_m) - depth_m), color=BLUE, linewidth=0.6)
    section.axhspan(depth_m, 1.1 * depth_m, color=GREY, alpha=0.4, linewidth=0, label="sandy gravel")
    section.plot(0, sea.settings.receiver_depth_m, "ko", label="receiver")
    section.plot(range_m, source_m, "*", color=RED, markersize=9, label="source")
    section.set(xlabel="Range (m)", ylabel="Depth (m)", ylim=(1.1 * depth_m, 0))
    response = sea.responses(np.array([range_m]), np.array([source_m]))[0]
    wave.plot(1000 * np.arange(len(response)) / sea.rate_hz, 1000 * response, color=BLUE, linewidth=0.7)
    wave.set(xlabel="Time (ms)", ylabel="Amplitude (‰ of that at 1 m)")
    picture.legend(loc="outside lower center", ncols=3)


def _whales(picture: Any, trial: Trial) -> None:
    """An end note of each whale."""
    clips, rate_hz, grid = trial.lesson.clips, trial.study.dataset.rate_hz or 1, picture.subplots(1, 2, sharey=True)
    for label, (axes, name) in enumerate(zip(grid, trial.study.dataset.classes, strict=True)):
        note = clips.read(slice(None))[clips.labels == label][0]
        power = power_spectrogram(note, 256, 32).T
        style = {"extent": (0, len(note) / rate_hz, 0, rate_hz / 2), "cmap": SPECTROGRAM_COLOURS, "vmin": -60}
        image = axes.imshow(_decibels(power / power.max()), origin="lower", aspect="auto", **style)
        axes.set(title=name, xlabel="Time (s)")
    grid[0].set_ylabel("Frequency (Hz)")
    picture.colorbar(image, ax=grid, label="Level (dB re peak)")


def _cornet(picture: Any, trial: Trial) -> None:
    """A cornet's concert F, clean and in the breezeway, and a response estimated from a noisy chirp."""
    rate_hz, snr_db, grid = trial.study.dataset.rate_hz or 1, trial.study.snrs_db[0], picture.subplots(1, 3)
    row = int(np.argmin(trial.test.labels))
    notes = {"Clean": trial.test.read(slice(None))[row], "Received": next(trial.received("waveforms", snr_db))[1][row]}
    for axes, (name, note) in zip(grid, notes.items(), strict=False):
        power = squared_magnitude(fft.rfft(note))
        axes.plot(fft.rfftfreq(len(note), 1 / rate_hz), _decibels(power / power.max()), color=BLUE, linewidth=0.4)
        axes.set(title=name, xlabel="Frequency (Hz)", ylabel="Energy (dB re peak)", ylim=(-90, 3))
    response = trial.lesson.examples[0]
    grid[2].plot(np.arange(len(response)) / rate_hz, response, color=BLUE, linewidth=0.4)
    grid[2].set(title="Estimated response", xlabel="Time (s)", ylabel="Amplitude")


def _shift(picture: Any, trial: Trial) -> None:
    """Training and test energies at the fundamental and the first harmonic."""
    axes, received = picture.subplots(), next(trial.received("features", trial.study.snrs_db[0]))[1]
    _scatter(axes, trial, trial.lesson.inputs("features").clean, trial.lesson.clips.labels, ", training")
    _scatter(axes, trial, received, trial.test.labels, ", test", fillstyle="none")
    picture.legend(loc="outside right center")


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(np.maximum(power, 1e-30))
