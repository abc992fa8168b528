"""Text files, and the names and numbers in them as people type them."""

import json
import re
import unicodedata
from collections.abc import Iterable
from math import isfinite
from pathlib import Path

from jdc_cli.errors import InputError

PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_COMMA_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?")
_OTHER_GROUPING = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")


def read_text(path: Path) -> str:
    """A Unicode file's text, with plain line ends. Praat and Excel write UTF-16 as well as UTF-8."""
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except UnicodeError as error:
        raise InputError(f"{path}: is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8).") from error
    return re.sub(r"\r+\n|\r", "\n", text)


def tidy(text: str) -> str:
    """Text without the differences that cannot be seen: odd spaces, control codes, and macOS's form of accents."""
    return unicodedata.normalize("NFC", " ".join(re.sub("[\0-\b\x0e-\x1b\x7f\u200b\ufeff]", "", text).split()))


def folded(name: str) -> str:
    """A file's name as Windows and macOS compare it."""
    return tidy(name).casefold()


def natural_order(text: str) -> tuple[list[tuple[int, str]], str]:
    """A sort key under which take2 comes before take10."""
    parts = re.split(r"([0-9]+)", folded(text))
    return [(len(part.lstrip("0")), part.lstrip("0")) if i % 2 else (0, part) for i, part in enumerate(parts)], text


def some_of(names: Iterable[object], most: int = 5) -> str:
    """The first few names, for a message."""
    listed = [str(name) for name in names]
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Numbers:
    """Reads the numbers of one file, whose other numbers settle whether 1,234 is about one or about a thousand."""

    def __init__(self, texts: Iterable[str]) -> None:
        readings = [_readings(text) for text in texts if "," in text or "." in text]
        self._decimal_marks = {mark for reading in readings if len(reading) == 1 for mark in reading}

    def read(self, text: str, where: str) -> float:
        readings = _readings(text)
        if len(set(readings.values())) > 1:
            marks = self._decimal_marks or ({"."} if "." in text else set())
            if len(marks) != 1:
                raise InputError(
                    f"{where}: '{text}' could be {readings[',']:g} or {readings['.']:g}. "
                    "Write the numbers with a decimal point and no thousands separator."
                )
            readings = {mark: readings[mark] for mark in marks}
        value = next(iter(readings.values()), None)
        if value is None or not isfinite(value):
            raise InputError(f"{where}: {f'{text!r} is not a number' if text else 'is empty'}. Write one like 12.5.")
        return value


def _readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that makes sense of it."""
    text = _OTHER_GROUPING.sub("", text.strip().replace("−", "-"))
    spellings = {".": text.replace(",", "") if _COMMA_GROUPED.fullmatch(text) else text}
    if "." not in text or _POINT_GROUPED.fullmatch(text):
        spellings[","] = text.replace(".", "").replace(",", ".")
    return {mark: float(spelling) for mark, spelling in spellings.items() if PLAIN_NUMBER.fullmatch(spelling)}
