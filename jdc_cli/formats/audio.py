"""Audio files: finding them, reading spans of them, resampling and writing."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from jdc_cli.arrays import BLOCK_VALUES, Floats
from jdc_cli.errors import InputError
from jdc_cli.formats.folders import find_files, require_existing
from jdc_cli.formats.text import counted

_READABLE = "wav wave bwf rf64 w64 flac aif aiff aifc caf au snd ogg oga opus mp3 sph nist voc paf sf avr 8svx"
# These are found too, so that they are refused by name and not passed over.
_UNREADABLE = "m4a aac wma amr ape wv wac w4v sud"
AUDIO_SUFFIXES = frozenset(f".{suffix}" for suffix in f"{_READABLE} {_UNREADABLE}".split())
# Times in tables are rounded, so a span may overshoot its file by this much.
TIME_TOLERANCE_S = 0.02
# An MP3 frame draws on those before it, so after a seek this many samples are decoded and dropped.
MP3_RUN_UP = 1 << 14
# An MP3 file may only estimate its length.
LEAST_SHARE_PRESENT = 0.95
LARGEST_HEADER_BYTES = 1 << 14
# libsndfile reads what there is of a cut file, and only notes the fact. A stream declares a length near 2 or 4 GiB,
# and some recorders count the header as data.
_CUT_SHORT = re.compile(r"^\s*(?:data|SSND)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
_UNKNOWN_LENGTH, _MISCOUNTED_BYTES = 1 << 16, 512


class AudioInfo(NamedTuple):
    rate_hz: int
    frames: int
    channels: int
    encoding: str
    cut_short: bool
    """It reads without an error, but ends before its header says that it should."""

    @property
    def duration_s(self) -> float:
        return self.frames / self.rate_hz


def find_audio(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the audio files at any depth in the folders named."""
    return find_files(paths, AUDIO_SUFFIXES, "audio files")


def audio_info(path: Path) -> AudioInfo:
    with _opened(path) as file:
        return _info_of(file)


def _info_of(file: soundfile.SoundFile) -> AudioInfo:
    return AudioInfo(file.samplerate, file.frames, file.channels, f"{file.format} {file.subtype}", _cut_short(file))


def require_whole(path: Path, info: AudioInfo) -> None:
    if info.cut_short:
        raise InputError(f"{path}: is cut short at {info.duration_s:.3g} s. Copy it again, or export what is left.")


def _cut_short(file: soundfile.SoundFile) -> bool:
    notes = file.extra_info
    declared, present = map(int, note.groups()) if (note := _CUT_SHORT.search(notes)) else (0, 0)
    overstated = declared > present + _MISCOUNTED_BYTES and -declared % 2**31 > _UNKNOWN_LENGTH
    return overstated or "lacks an end-of-stream" in notes


def check_span(path: Path, duration_s: float, start_s: float, end_s: float | None) -> None:
    end_s = duration_s if end_s is None else end_s
    if start_s < 0 or start_s >= duration_s or end_s > duration_s + TIME_TOLERANCE_S:
        raise InputError(
            f"{path}: lasts {duration_s:.3f} s, so the span from {start_s:g} to {end_s:g} s runs past its "
            f"{'start' if start_s < 0 else 'end'}. Check that the times are seconds, and belong to this recording."
        )


def read_channels(path: Path, start_s: float = 0.0, end_s: float | None = None) -> tuple[Floats, int]:
    """A span's samples as they are stored, as (channels, samples), and their rate. Only the span is read."""
    with _opened(path) as file:
        if end_s is None:
            require_whole(path, _info_of(file))
        rate_hz = file.samplerate
        check_span(path, file.frames / rate_hz, start_s, end_s)
        first = round(start_s * rate_hz)
        last = file.frames if end_s is None else min(round(end_s * rate_hz), file.frames)
        pieces = list(_pieces(file, first, last))
        if (reached := first + sum(map(len, pieces))) < min(last, LEAST_SHARE_PRESENT * file.frames):
            raise InputError(
                f"{path}: is cut short: it should last {file.frames / rate_hz:.3f} s, but has nothing after "
                f"{reached / rate_hz:.3f} s. Copy it again, or convert what is left to WAV."
            )
    samples = np.concatenate(pieces).T if pieces else np.empty((1, 0))
    if not samples.size:
        raise InputError(f"{path}: has no samples from {start_s:g} s on, or the span is empty. Check the times.")
    if not np.all(np.abs(samples) < 1e15):
        raise InputError(f"{path}: has samples that are not finite, or absurdly large. Export it again, or remove it.")
    return samples, rate_hz


def _pieces(file: soundfile.SoundFile, first: int, last: int) -> Iterator[Floats]:
    """A block at a time, since a damaged header may promise far more frames than there are."""
    # Some telephone codecs cannot seek.
    for start in range(0, 0 if file.seekable() else first, BLOCK_VALUES):
        file.read(min(BLOCK_VALUES, first - start), "int16")
    for start in range(first, last, BLOCK_VALUES):
        run_up = min(start, MP3_RUN_UP) if file.format == "MP3" else 0
        if start and file.seekable():
            file.seek(start - run_up)
        yield (piece := file.read(run_up + min(BLOCK_VALUES, last - start), "float64", always_2d=True)[run_up:])
        if len(piece) < BLOCK_VALUES:
            return


def read_sound(
    path: Path,
    rate_hz: float | None = None,
    start_s: float = 0.0,
    end_s: float | None = None,
    channel: int | None = None,
) -> Floats:
    """One channel of a span, without its DC offset, as float32 at `rate_hz` (by default the file's own).

    `channel` counts from 1; see `one_channel` for the default. A silent span comes back as zeros.
    """
    samples, stored_hz = read_channels(path, start_s, end_s)
    return resample(one_channel(path, samples, channel), stored_hz, rate_hz or stored_hz).astype(np.float32)


def one_channel(path: Path, samples: Floats, channel: int | None = None) -> Floats:
    """The given channel, or else a strong one, without its DC offset.

    Channels are never mixed: the sum of two microphones is a comb filter, and silent if their phases are opposite.
    """
    if channel is None:
        channel = strong_channel(samples.var(axis=1))
    elif not 1 <= channel <= len(samples):
        raise InputError(f"{path}: has {counted(len(samples), 'channel')}, so no channel {channel}. Choose another.")
    sound = samples[channel - 1]
    return sound - sound.mean() if np.ptp(sound) else np.zeros_like(sound)


def strong_channel(powers: Floats) -> int:
    """The first within 3 dB of the strongest, counted from 1."""
    return 1 + int(np.argmax(powers >= powers.max() / 2))


def resample(samples: Floats, from_hz: float, to_hz: float) -> Floats:
    """A signal at another rate, with the same amplitude."""
    if from_hz == to_hz:
        return samples
    if len(samples) * to_hz / from_hz > 2**31:
        raise InputError(f"Audio at {from_hz:g} Hz is too long to resample to {to_hz:g} Hz. Check both rates.")
    return soxr.resample(np.ascontiguousarray(samples), from_hz, to_hz, quality="HQ")


def wav_bytes(samples: Floats, rate_hz: float) -> bytes:
    """(samples,) or (channels, samples) as 32-bit floats, which neither clip nor lose a quiet signal."""
    data = io.BytesIO()
    soundfile.write(data, samples.T, round(rate_hz), format="WAV", subtype="FLOAT")
    return data.getvalue()


@contextmanager
def _opened(path: Path) -> Iterator[soundfile.SoundFile]:
    require_existing(path)
    try:
        with soundfile.SoundFile(path if os.name == "nt" else os.fsencode(path)) as file:
            if file.frames <= 0 and path.stat().st_size > LARGEST_HEADER_BYTES:
                raise InputError(
                    f"{path}: holds data, but its header counts no samples, as when a recorder loses power. "
                    "Repair it, for example with `sox --ignore-length`."
                )
            if file.frames <= 0:
                raise InputError(f"{path}: is empty. Record or export it again, or remove it.")
            yield file
    except (soundfile.SoundFileError, TypeError) as error:  # TypeError: a .raw file, which states no rate
        cause = "it is empty" if not path.stat().st_size else getattr(error, "error_string", "it has no header")
        raise InputError(
            f"{path}: cannot be read as audio ({cause.rstrip('.')}). Convert it to WAV or FLAC, or remove it."
        ) from error
