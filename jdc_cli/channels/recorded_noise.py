"""Noise cut from users' recordings. No sample serves both training and test."""

from collections import Counter
from math import ceil
from pathlib import Path

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from jdc_cli.arrays import Floats, Ints, digest, squared_magnitude
from jdc_cli.channels.base import require_rate
from jdc_cli.channels.noise import NoiseSource, Side, with_unit_variance
from jdc_cli.channels.settings.noise import NoiseFilesSettings
from jdc_cli.errors import InputError
from jdc_cli.formats.audio import audio_info, find_audio, read_sound
from jdc_cli.formats.text import counted

# Of long or many recordings, evenly spread pieces are kept, up to about this many samples for each side.
PIECE_S, LEAST_WINDOWS, SAMPLES_PER_SIDE = 20.0, 4, 1 << 24
# Neighbouring bins are averaged until this many values stand behind each bin's power.
VALUES_PER_BIN = 64


class RecordedNoise(NoiseSource):
    synthetic = False

    def __init__(self, settings: NoiseFilesSettings, rate_hz: float | None, window: tuple[int, ...]) -> None:
        super().__init__(settings, rate_hz, window)
        self.rate_hz = require_rate(rate_hz, "noise: files")
        files = {file: audio_info(file) for file in find_audio([settings.path])}
        window_s = (window[0] + 2) / self.rate_hz  # Resampling may round a length down.
        self._pieces: dict[Side, list[Floats]] = {"train": [], "test": []}
        for file, info in files.items():
            if info.duration_s < window_s:
                raise InputError(
                    f"{file}: lasts {info.duration_s:.3g} s, but a received signal needs {window_s:.3g} s of noise. "
                    "Give longer recordings, or shorten window_s."
                )
        seen, used = set(), list(files)
        used = [used[index] for index in _spread(len(used), max(2, SAMPLES_PER_SIDE // (LEAST_WINDOWS * window[0])))]
        for file in used:
            info = files[file]
            # A recording gives its first half to training and its second to testing; a short one goes to one side.
            emptier = min(self._pieces, key=lambda side: len(self._pieces[side]))
            sides = list(self._pieces) if info.duration_s >= 2 * window_s else [emptier]
            span_s = info.duration_s / len(sides)
            for index, side in enumerate(sides):
                for piece in self._read(file, index * span_s, span_s, window_s, SAMPLES_PER_SIDE // len(used)):
                    if (fingerprint := digest(piece)) not in seen:
                        seen.add(fingerprint)
                        self._pieces[side].append(piece)
        if not self._pieces["test"]:
            raise InputError(
                f"{settings.path}: too little noise to keep training and test apart. "
                f"Give at least {2 * window_s:.3g} s that do not repeat."
            )
        self._spectrum = self._training_spectrum()
        rates = Counter(info.rate_hz for info in files.values())
        self.notes = [
            f"{counted(count, 'noise recording')} at {stored_hz:,} Hz"
            + (f", resampled to {self.rate_hz:,g} Hz." if stored_hz != self.rate_hz else ".")
            for stored_hz, count in rates.items()
        ]
        if min(rates) < self.rate_hz:
            self.warnings = [
                f"Noise recorded at {min(rates):,} Hz leaves the signals free of noise above {min(rates) / 2:,g} Hz. "
                f"Set dataset.rate_hz to {min(rates)}."
            ]

    def draw(self, count: int, rng: np.random.Generator, side: Side) -> Floats:
        pieces, length = self._pieces[side], self.window[0]
        lengths = np.array([len(piece) for piece in pieces])
        chosen = rng.choice(len(pieces), count, p=lengths / lengths.sum())
        starts = rng.integers(lengths[chosen] - length + 1)
        return np.array([pieces[i][start : start + length] for i, start in zip(chosen, starts, strict=True)], float)

    def spectrum(self) -> Floats:
        return self._spectrum

    def digest(self) -> str:
        return digest(np.array(len(self._pieces["train"])), *self._pieces["train"], *self._pieces["test"])

    def _read(self, file: Path, start_s: float, span_s: float, window_s: float, most_samples: int) -> list[Floats]:
        """Pieces of a span, scaled together to unit variance, so that recorders' gains do not bend the SNR axis."""
        count = max(1, int(span_s / max(min(PIECE_S, most_samples / self.rate_hz / 2), LEAST_WINDOWS * window_s)))
        piece_s = span_s / count
        kept = _spread(count, int(most_samples / (piece_s * self.rate_hz)))
        pieces = [read_sound(file, self.rate_hz, begin_s, begin_s + piece_s) for begin_s in start_s + kept * piece_s]
        if not (power := np.mean([piece.var(dtype=float) for piece in pieces])):
            raise InputError(
                f"{file}: is silent from {start_s:g} to {start_s + span_s:g} s, so it is no noise. Remove it."
            )
        return [piece / np.float32(np.sqrt(power)) for piece in pieces]

    def _training_spectrum(self) -> Floats:
        length = self.window[0]
        power, windows = np.zeros(length // 2 + 1), 0
        for piece in self._pieces["train"]:
            frames = piece[: len(piece) // length * length].reshape(-1, length).astype(float)
            power, windows = power + squared_magnitude(fft.rfft(frames)).sum(axis=0), windows + len(frames)
        smooth = uniform_filter1d(power, ceil(VALUES_PER_BIN / windows) | 1, mode="mirror")
        return with_unit_variance(np.maximum(smooth, 1e-12 * smooth.mean()), length)


def _spread(count: int, most: int) -> Ints:
    """Evenly spaced indices, and at least one."""
    return np.linspace(0, count - 1, np.clip(most, 1, count)).astype(int)
