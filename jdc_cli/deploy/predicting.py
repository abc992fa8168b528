"""Giving each of many clips one of a model's classes."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import BLOCK_VALUES, Floats
from jdc_cli.deploy.destinations import check_replaceable
from jdc_cli.deploy.intake import require_channel
from jdc_cli.deploy.model import Model
from jdc_cli.deploy.noise import frame_for, noise_spectrum, snr_db
from jdc_cli.errors import InputError
from jdc_cli.formats.audio import audio_info, read_channels, strong_channel
from jdc_cli.formats.tables import csv_text
from jdc_cli.formats.text import some_of

COLUMNS = ("path", "label", "confidence", "snr_db")
LONGEST_CLIP = 1 << 24
NOISE_WINDOWS = 100


class Prediction(NamedTuple):
    path: Path
    probabilities: Floats
    snr_db: float


def read_noise(model: Model, path: Path, channel: int | None) -> Floats:
    """Enough of its start."""
    window = model.recipe.description.window
    end_s = min(audio_info(path).duration_s, NOISE_WINDOWS * window / model.rate_hz)
    noise = _read(model, path, channel, end_s)
    if len(noise) < window // 4:
        raise InputError(f"{path}: is too short. Give {window / model.rate_hz:.2g} s or more of noise alone.")
    return noise


def predict_files(
    model: Model, files: Sequence[Path], noise: Floats | None, channel: int | None, fail: Callable[[str], None]
) -> Iterator[Prediction]:
    """In order. `fail` is told of each file that cannot be read."""
    batch: dict[Path, Floats] = {}
    held = 0
    for file in files:
        try:
            batch[file] = _read_clip(model, file, channel)
            held += len(batch[file])
        except InputError as error:
            fail(str(error))
        if held >= BLOCK_VALUES or file is files[-1]:
            yield from _predict(model, batch, noise)
            batch, held = {}, 0


def rate_warnings(files: Iterable[Path], rate_hz: float) -> list[str]:
    """A warning, if some files lack the top of the band that a model learned from."""
    slow = []
    for file in files:
        with suppress(InputError):
            slow += [file] * (audio_info(file).rate_hz < 0.9 * rate_hz)
    return [
        f"Recorded below the model's {rate_hz:,g} Hz, so labels and confidences are unreliable: {some_of(slow, 3)}. "
        "Fit a model with dataset.rate_hz at their rate."
    ] * bool(slow)


def predictions_csv(classes: tuple[str, ...], predictions: Sequence[Prediction]) -> str:
    rows = (
        [path, classes[chances.argmax()], f"{chances.max():.4f}", f"{snr:.1f}", *(f"{each:.4f}" for each in chances)]
        for path, chances, snr in predictions
    )
    return csv_text([*COLUMNS, *(f"p_{name}" for name in classes)], rows)


def check_csv_destination(path: Path) -> None:
    check_replaceable(path, _holds_predictions, "an unedited table of predictions")


def _holds_predictions(path: Path) -> bool:
    """And nothing else: no added column, and no label that has been corrected."""
    with suppress(ValueError, csv.Error), path.open(encoding="utf-8", newline="") as file:
        rows, first = csv.reader(file), len(COLUMNS)
        header = next(rows)
        if tuple(header[:first]) != COLUMNS or not all(name.startswith("p_") for name in header[first:]):
            return False
        for row in rows:
            cells = dict(zip(header, row, strict=True))
            if cells["confidence"] not in (cells.get(f"p_{name}") for name in (row[1], row[1].removeprefix("'"))):
                return False
        return True
    return False


def _read_clip(model: Model, path: Path, channel: int | None) -> Floats:
    info = audio_info(path)
    longest = max(LONGEST_CLIP, 2 * model.recipe.description.window * info.rate_hz / model.rate_hz)
    if info.duration_s * max(info.rate_hz, model.rate_hz) > longest:
        raise InputError(f"{path}: lasts {info.duration_s:,.0f} s, which is too long for one clip. Use `jdc scan`.")
    return _read(model, path, channel)


def _read(model: Model, path: Path, channel: int | None, end_s: float | None = None) -> Floats:
    require_channel(path, audio_info(path), channel)
    samples, rate_hz = read_channels(path, 0, end_s)
    return model.prepared(str(path), samples[(channel or strong_channel(samples.var(axis=1))) - 1], rate_hz)


def _predict(model: Model, sounds: dict[Path, Floats], noise: Floats | None) -> Iterator[Prediction]:
    by_length = defaultdict(list)
    for path, sound in sounds.items():
        by_length[len(sound)].append(path)
    chances: dict[Path, Floats] = {}
    for paths in by_length.values():
        chances.update(zip(paths, model.judge.probabilities(np.array([sounds[p] for p in paths]), noise), strict=True))
    frame, window = frame_for(model.recipe.clips.shape[1]), model.recipe.description.window
    for path, sound in sounds.items():
        yield Prediction(path, chances[path], snr_db(sound, noise_spectrum(sound, frame, noise), window))
