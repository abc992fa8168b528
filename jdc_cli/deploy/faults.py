"""Faults of a recording that do not stop it from being read."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import soundfile

from jdc_cli.errors import InputError
from jdc_cli.formats.audio import audio_info
from jdc_cli.formats.text import some_of

# libsndfile reads what there is of a cut file, and only notes the fact. A stream declares a length near 2 or 4 GiB.
_CUT_SHORT = re.compile(r"^\s*(?:data|SSND)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
_UNKNOWN_LENGTH = 1 << 16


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


def is_cut_short(path: Path) -> bool:
    """Whether a file that reads without an error ends before it should."""
    notes = soundfile.info(path if os.name == "nt" else os.fsencode(path)).extra_info
    declared, present = map(int, note.groups()) if (note := _CUT_SHORT.search(notes)) else (0, 0)
    return "lacks an end-of-stream" in notes or (declared > present + 1 and -declared % 2**31 > _UNKNOWN_LENGTH)
