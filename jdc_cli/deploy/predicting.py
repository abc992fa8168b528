"""Giving each of many clips one of a model's classes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import BLOCK_VALUES, Floats
from jdc_cli.deploy.model import Model
from jdc_cli.deploy.noise import frame_for, noise_spectrum, snr_db
from jdc_cli.errors import InputError
from jdc_cli.formats.audio import audio_info, read_sound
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
    noise = read_sound(path, model.rate_hz, 0, end_s, channel)
    if not noise.any() or len(noise) < window // 4:
        raise InputError(f"{path}: is silent or too short. Give {window / model.rate_hz:.2g} s or more of noise alone.")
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
    """Earlier predictions may be replaced, but not a manifest or a recording."""
    start = ",".join(COLUMNS).encode()
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(start)) in (start, b""):
                return
    if path.exists():
        raise InputError(f"{path}: exists and holds no predictions, so it will not be replaced. Choose another name.")


def _read_clip(model: Model, path: Path, channel: int | None) -> Floats:
    info = audio_info(path)
    longest = max(LONGEST_CLIP, 2 * model.recipe.description.window * info.rate_hz / model.rate_hz)
    if info.duration_s * max(info.rate_hz, model.rate_hz) > longest:
        raise InputError(f"{path}: lasts {info.duration_s:,.0f} s, which is too long for one clip. Use `jdc scan`.")
    sound = read_sound(path, model.rate_hz, channel=channel)
    if not sound.any():
        raise InputError(f"{path}: is silent, so it has no class.")
    return sound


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
