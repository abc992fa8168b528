"""Praat's TextGrids, in the long and the short text format."""

import re
from collections.abc import Iterator
from math import isfinite
from pathlib import Path
from typing import NamedTuple, TypeVar

from jdc_cli.errors import InputError
from jdc_cli.formats.text import PLAIN_NUMBER, read_text, tidy

# Both formats are one sequence of quoted texts and free-standing numbers. All else, and a line after `!`, is comment.
_TOKEN = re.compile(r'"((?:[^"]|"")*)"|!.*|([^\s"=]+)')
T = TypeVar("T")


class Tier(NamedTuple):
    name: str
    intervals: list[tuple[float, float, str]]


def read_interval_tiers(path: Path) -> list[Tier]:
    values = _values(read_text(path))

    def take(kind: type[T]) -> T:
        if not isinstance(value := next(values, None), kind):
            raise InputError(f"{path}: is a damaged TextGrid. Save it again from Praat as a text file.")
        return value

    _, content, _, _ = take(str), take(str), take(float), take(float)
    if content != "TextGrid":
        raise InputError(f"{path}: holds a Praat {tidy(content)}, not a TextGrid. Save the TextGrid instead.")
    tiers = []
    for _ in range(int(take(float))):
        kind, name, _, _, count = take(str), take(str), take(float), take(float), int(take(float))
        if kind == "IntervalTier":
            tiers.append(Tier(tidy(name), [(take(float), take(float), tidy(take(str))) for _ in range(count)]))
        else:
            for _ in range(count):
                take(float), take(str)
    take(type(None))
    return tiers


def _values(text: str) -> Iterator[str | float]:
    for token in _TOKEN.finditer(text):
        if token[1] is not None:
            yield token[1].replace('""', '"')
        elif token[2] and PLAIN_NUMBER.fullmatch(token[2]) and isfinite(number := float(token[2])):
            yield number
