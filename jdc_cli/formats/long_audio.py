"""Audio that is worked on in its file, a span at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from jdc_cli.arrays import Floats, blocks
from jdc_cli.formats.audio import audio_info, read_channels

MOST_WAV_SAMPLES = 10**9


def pieces_of(path: Path) -> Iterator[Floats]:
    """A file from start to end, as (channels, samples) pieces."""
    info = audio_info(path)
    for span in blocks(info.frames, info.channels):
        yield read_channels(path, span.start / info.rate_hz, span.stop / info.rate_hz)[0]


class SampleFile:
    """One channel of 32-bit floats, read and written by slices."""

    def __init__(self, file: soundfile.SoundFile) -> None:
        self._file = file

    def __len__(self) -> int:
        return self._file.frames

    def __getitem__(self, span: slice) -> Floats:
        self._file.seek(span.start)
        return self._file.read(span.stop - span.start, "float32")

    def __setitem__(self, span: slice, values: Floats) -> None:
        self._file.seek(span.start)
        self._file.write(values.astype(np.float32))

    def append(self, values: Floats) -> None:
        self[len(self) :] = values


@contextmanager
def new_sample_file(path: Path, rate_hz: int, samples: int) -> Iterator[SampleFile]:
    """An empty WAV file that will have room for this many samples."""
    kind = "WAV" if samples <= MOST_WAV_SAMPLES else "RF64"
    with soundfile.SoundFile(path, "w+", rate_hz, 1, "FLOAT", format=kind) as file:
        yield SampleFile(file)
