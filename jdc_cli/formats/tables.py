"""Delimited tables: read as spreadsheets and people save them, and written so that a spreadsheet runs nothing."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jdc_cli.errors import InputError
from jdc_cli.formats.atomic import write_atomically
from jdc_cli.formats.text import Numbers, folded, read_text, some_of, tidy

DELIMITERS = "\t,;|"
HEADER_WITHIN_LINES = 50
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?")


@cache
def column_key(name: str) -> str:
    """A column's name without case, spacing or punctuation, so that `Start (s)` is `start_s`."""
    return re.sub(r"[\W_]", "", folded(name))


@dataclass(frozen=True)
class Row:
    where: str
    """The file and line, to begin a message with."""
    cells: dict[str, str]
    """By `column_key`."""

    def __getitem__(self, column: str) -> str:
        """A cell's text. Empty when the table has no such column."""
        return self.cells.get(column_key(column), "")


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: list[Row]

    def __contains__(self, column: str) -> bool:
        return column_key(column) in map(column_key, self.header)

    def require(self, column: str, remedy: str) -> None:
        """Check that exactly one column has this name."""
        count = [column_key(name) for name in self.header].count(column_key(column))
        if count > 1:
            raise InputError(f"{self.path}: {count} columns are called '{column}'. Rename all but one.")
        if count == 0:
            raise InputError(f"{self.path}: no column '{column}' among {some_of(self.header, 20)}. {remedy}")

    def numbers(self, *columns: str) -> Numbers:
        """A reader for the numbers in these columns."""
        return Numbers(row[column] for row in self.rows for column in columns)


def read_table(path: Path, required: Sequence[str]) -> Table:
    """The rows below the first line that names the `required` columns. Titles above it and blank rows are skipped."""
    lines = read_text(path).split("\n")
    start, delimiter = _find_header(path, lines, required)
    records = split_lines(path, lines, delimiter, start)
    _, header = next(records)
    keys = [column_key(name) for name in header]
    width = max(i for i, key in enumerate(keys) if key) + 1
    rows = []
    for where, cells in records:
        if any(cells[len(keys) :]):
            remedy = "Remove the extra tabs" if delimiter == "\t" else f"Quote any cell that contains '{delimiter}'"
            raise InputError(f"{where}: has {len(cells)} cells, but the header has {len(keys)}. {remedy}.")
        is_comment = cells[0].startswith("#") and not any(cells[1:]) and width > 1
        repeats_header = [folded(cell) for cell in cells[:width]] == [folded(name) for name in header[:width]]
        if not is_comment and not repeats_header:
            rows.append(Row(where, dict(zip(keys, cells, strict=False))))
    table = Table(path, [name for name in header if name], rows)
    for column in required:
        table.require(column, "Add it.")
    return table


def split_lines(path: Path, lines: Sequence[str], delimiter: str, start: int = 0) -> Iterator[tuple[str, list[str]]]:
    """Each record that is not blank, from line index `start` on: where it is, and its cells."""
    # Raven and Audacity do not quote, so in their tables a stray quote must not swallow the next lines.
    quote = None if delimiter == "\t" else '"'
    padded_quote = re.compile(rf'" +(?={re.escape(delimiter)}|$)')
    source = (padded_quote.sub('"', line) + "\n" for line in lines[start:])
    reader = csv.reader(source, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for record in reader:
            cells = [_cell_text(cell, still_quoted=delimiter == "\t") for cell in record]
            if any(cells):
                yield f"{path}, line {line}", cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: cannot be split into cells ({error}). Check its quotes.") from error


def _cell_text(cell: str, still_quoted: bool) -> str:
    cell = tidy(cell)
    if still_quoted and re.fullmatch(r'"([^"]|"")*"', cell):
        cell = cell[1:-1].replace('""', '"').strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _find_header(path: Path, lines: Sequence[str], required: Sequence[str]) -> tuple[int, str]:
    """The line and delimiter that show the most required columns."""
    wanted = {column_key(column) for column in required}
    found, start, delimiter = 0, 0, ","
    for index, line in enumerate(lines[:HEADER_WITHIN_LINES]):
        for candidate in sorted(DELIMITERS, key=lambda mark: (-line.count(mark), mark != ",")):
            count = len(wanted & {column_key(cell) for cell in line.split(candidate)})
            if count > found:
                found, start, delimiter = count, index, candidate
    if not found:
        first = next((tidy(line) for line in lines if line.strip()), "")
        cause = f"has no header with a column '{required[0]}' (it begins {first[:60]!r})" if first else "is empty"
        raise InputError(f"{path}: {cause}. Begin it with a line that names the columns {', '.join(required)}.")
    return start, delimiter


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """A table in which text that a spreadsheet would run has an apostrophe in front. `read_table` takes it off."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> None:
    write_atomically(path, csv_text(header, rows, delimiter).encode(errors="backslashreplace"))


def _inert(cell: object) -> object:
    if not isinstance(cell, str | Path):
        return cell
    text = str(cell).replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text
