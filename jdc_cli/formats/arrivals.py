"""Bellhop's ASCII arrivals files."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Complexes, Floats
from jdc_cli.errors import InputError
from jdc_cli.formats.text import PLAIN_NUMBER, read_text


class Receiver(NamedTuple):
    """At frequency f it hears Σ amplitude × exp(−2πi f delay) of a source of unit pressure at 1 m."""

    source_depth_m: float
    depth_m: float
    range_m: float
    amplitudes: Complexes
    delays_s: Floats


class Arrivals(NamedTuple):
    frequency_hz: float
    receivers: list[Receiver]
    """All of them, with or without arrivals."""


class _LayoutError(Exception):
    """The numbers do not add up under the layout being tried."""


class _Numbers:
    def __init__(self, values: Floats) -> None:
        self.left = values

    def take(self, count: int) -> Floats:
        if count > len(self.left):
            raise _LayoutError("it ends early")
        taken, self.left = self.left[:count], self.left[count:]
        return taken

    def count(self) -> int:
        value = self.take(1)[0]
        if value < 0 or value % 1:
            raise _LayoutError(f"{value:g} stands where a count should")
        return int(value)


def read_arrivals(path: Path) -> Arrivals:
    """Either layout: the one that opens with '2D', or the older one that opens with frequency and three counts."""
    with path.open("rb") as file:
        if b"\0\0" in file.read(4):  # the length of a Fortran record
            raise InputError(f"{path}: is a binary arrivals file. Run Bellhop with the run type 'A', not 'a'.")
    first_line, _, rest = read_text(path).strip().partition("\n")
    tag = first_line.strip("'\" \t").upper()
    counts = first_line.split()
    if tag == "3D" or (4 < len(counts) < 8 and all(map(PLAIN_NUMBER.fullmatch, counts))):
        raise InputError(f"{path}: holds 3-D arrivals. Run the 2-D Bellhop on the bearings that you need.")
    try:
        values = np.array((rest if tag == "2D" else f"{first_line} {rest}").upper().replace("D", "E").split(), float)
    except ValueError as error:
        raise InputError(f"{path}: is not an ASCII arrivals file ({error}). Give Bellhop's .arr file.") from error
    if not np.all(np.abs(values) < 1e15):
        raise InputError(f"{path}: has numbers that are not finite. Check the environment and run Bellhop again.")
    causes = []
    # The oldest files have no imaginary delay.
    for columns in (8,) if tag == "2D" else (8, 7):
        try:
            return _parsed(_Numbers(values), tag == "2D", columns)
        except _LayoutError as error:
            causes.append(error)
    raise InputError(f"{path}: is not a whole arrivals file, since {causes[0]}. Run Bellhop again, on a regular grid.")


def _parsed(numbers: _Numbers, is_tagged: bool, columns: int) -> Arrivals:
    frequency_hz = float(numbers.take(1)[0])
    if frequency_hz <= 0:
        raise _LayoutError("its frequency is not positive")
    if is_tagged:
        axes = [numbers.take(numbers.count()) for _ in range(3)]
    else:
        axes = [numbers.take(count) for count in [numbers.count() for _ in range(3)]]
    receivers = list(_receivers(numbers, axes, frequency_hz, columns))
    if len(numbers.left):
        raise _LayoutError("numbers follow its last receiver")
    return Arrivals(frequency_hz, receivers)


def _receivers(numbers: _Numbers, axes: list[Floats], frequency_hz: float, columns: int) -> Iterator[Receiver]:
    source_depths, depths, ranges = axes
    for source_depth in source_depths:
        numbers.count()  # the most arrivals at any receiver
        for depth, range_m in product(depths, ranges):
            rows = numbers.take(numbers.count() * columns).reshape(-1, columns)
            # A delay's imaginary part is the absorption along its path.
            loss = -2 * np.pi * frequency_hz * np.abs(rows[:, 3]) if columns == 8 else 0
            amplitudes = np.asarray(rows[:, 0] * np.exp(loss + 1j * np.deg2rad(rows[:, 1])), complex)
            yield Receiver(float(source_depth), float(depth), float(range_m), amplitudes, rows[:, 2])
