"""Raven's selection tables."""

import re
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from jdc_cli.errors import InputError
from jdc_cli.formats.audio import TIME_TOLERANCE_S
from jdc_cli.formats.spans import read_groups
from jdc_cli.formats.tables import Row, Table, column_key, read_table
from jdc_cli.formats.text import some_of

BEGIN, END, OFFSET = "Begin Time (s)", "End Time (s)", "File Offset (s)"
# Raven's own columns. Most end with a unit.
_MEASUREMENT = re.compile(r"selection|view|channel|(beg|begin|end) .*|.*(\)| relative| rel\.| num segs)", re.IGNORECASE)
_USUAL_LABELS = ("Label", "Annotation", "Species", "Class", "Call Type", "Tags")


class Mark(NamedTuple):
    """An annotation that has not yet been paired with its audio."""

    start_s: float
    end_s: float | None
    label: str
    where: str
    file: str = ""
    """The recording's name or path, where the table gives one."""
    group: str = ""
    channel: int | None = None


def read_raven(path: Path, label_column: str | None = None, group_column: str | None = None) -> list[Mark]:
    """Each selection once, however many views list it, with times from the start of its own file."""
    table = read_table(path, [BEGIN, END])
    if not table.rows:
        return []
    label_column = label_column or _label_column(table)
    table.require(label_column, "Name one of them with dataset.label_column.")
    if OFFSET not in table and len({_file(row) for row in table.rows}) > 1:
        raise InputError(
            f"{path}: covers several files, so its times may count from the start of the first. "
            f"In Raven, add the measurement '{OFFSET}' and save the table again."
        )
    numbers = table.numbers(BEGIN, END, OFFSET, "Low Freq (Hz)", "High Freq (Hz)")
    marks: dict[object, Mark] = {}
    file_starts = []
    for row, group in zip(table.rows, read_groups(table, group_column), strict=True):
        begin, end = (numbers.read(row[column], f"{row.where}: {column}") for column in (BEGIN, END))
        start = numbers.read(row[OFFSET], f"{row.where}: {OFFSET}") if OFFSET in table else begin
        file_starts.append(begin - start)
        if not _file(row) and abs(file_starts[-1] - file_starts[0]) > TIME_TOLERANCE_S:
            raise InputError(
                f"{row.where}: lies in another file than the selections above it, but does not name it. "
                "In Raven, add the measurement 'Begin File' and save the table again."
            )
        crosses_files = row["End File"] not in ("", PureWindowsPath(_file(row)).name) and bool(_file(row))
        channel = round(numbers.read(row["Channel"], f"{row.where}: Channel")) if row["Channel"] else None
        stop = None if crosses_files else end + (start - begin)
        mark = Mark(start, stop, row[label_column], row.where, _file(row), group, channel)
        key = (row["Selection"] or mark.label, mark.file, begin, end)
        if key not in marks or not marks[key].label:
            marks[key] = mark
        elif mark.label not in ("", marks[key].label):
            raise InputError(f"{row.where}: labels a selection that is already '{marks[key].label}'. Keep one label.")
    return list(marks.values())


def _file(row: Row) -> str:
    return row["Begin Path"] or row["Begin File"]


def _label_column(table: Table) -> str:
    """The one column with a usual name, or else the one filled column that is not a measurement."""
    own = [name for name in table.header if not _MEASUREMENT.fullmatch(name)]
    filled = [name for name in own if any(row[name] for row in table.rows)]
    # Where Species was left blank, Notes must not take its place.
    named = [name for name in own if column_key(name) in map(column_key, _USUAL_LABELS)]
    usual = [name for name in named if name in filled] or named[:1]
    if len(usual or filled) == 1:
        return (usual or filled)[0]
    if not filled:
        raise InputError(f"{table.path}: has no label column. In Raven, add an annotation column and fill it in.")
    raise InputError(f"{table.path}: the labels could be in {some_of(filled, 20)}. Choose with dataset.label_column.")
