"""Labelled spans of audio files, as folders and manifests list them."""

import re
from pathlib import Path
from typing import NamedTuple

from jdc_cli.errors import InputError
from jdc_cli.formats.audio import find_audio
from jdc_cli.formats.folders import locate
from jdc_cli.formats.tables import Row, Table, column_key, read_table
from jdc_cli.formats.text import some_of, tidy

_UNIT = "(time)?(s|secs?|seconds|ms|samples?)?"
_NEAR_MISSES = {"start_s": f"(t?start|beg|begin|onset|offset|[tx]min){_UNIT}", "end_s": f"(t?end|stop|[tx]max){_UNIT}"}


class Span(NamedTuple):
    audio: Path
    label: str
    where: str
    """The file and line that list it, to begin a message with."""
    start_s: float = 0.0
    end_s: float | None = None
    """None runs to the file's end."""
    group: str = ""
    """Empty when the listing names none."""
    channel: int | None = None


def read_class_folders(folder: Path) -> list[Span]:
    """Every audio file below the folder, labelled with the name of its topmost sub-folder."""
    files = find_audio([folder])
    if loose := [file.name for file in files if file.parent == folder]:
        raise InputError(
            f"{folder}: no label for {some_of(loose, 3)}. Put each class in a sub-folder of its own, "
            "or give a manifest with the columns path and label, or set dataset.annotations."
        )
    return [Span(file, tidy(file.relative_to(folder).parts[0]), str(file)) for file in files]


def read_manifest(path: Path, label_column: str | None = None, group_column: str | None = None) -> list[Span]:
    """The rows of a table with the columns path and label, and optionally group, start_s and end_s."""
    table, label_column = read_table(path, ["path"]), label_column or "label"
    table.require(label_column, "Add it, or name another with dataset.label_column.")
    for column in ("group", "start_s", "end_s"):
        if column in table:
            table.require(column, "")
    _refuse_misnamed_times(table)
    if not table.rows:
        raise InputError(f"{path}: has only a header. Add a row for each clip.")
    numbers = table.numbers("start_s", "end_s")
    groups = read_groups(table, group_column or ("group" if "group" in table else None))
    return [
        Span(
            _listed_file(path.parent, row),
            row[label_column],
            row.where,
            numbers.read(row["start_s"] or "0", f"{row.where}: start_s"),
            numbers.read(row["end_s"], f"{row.where}: end_s") if row["end_s"] else None,
            group,
        )
        for row, group in zip(table.rows, groups, strict=True)
    ]


def _refuse_misnamed_times(table: Table) -> None:
    """Passing over these columns would train on whole files without a word."""
    patterns = dict(_NEAR_MISSES)
    if "start_s" in table:  # Without a start, a duration is the file's own.
        patterns["end_s"] += f"|(offset|dur|duration|length){_UNIT}"
    for column, pattern in patterns.items():
        near = [name for name in table.header if re.fullmatch(pattern, column_key(name))]
        if near and column not in table:
            raise InputError(
                f"{table.path}: has a column '{near[0]}', but no '{column}'. "
                f"Add '{column}', in seconds from the start of the file, or remove '{near[0]}'."
            )


def read_groups(table: Table, column: str | None) -> list[str]:
    """Each row's group. A blank among named groups is refused, since it could belong to any of them."""
    if not column:
        return [""] * len(table.rows)
    table.require(column, "Set dataset.group_by to one of them, or to recording or clip.")
    groups = [row[column] for row in table.rows]
    if any(groups) and not all(groups):
        raise InputError(f"{table.rows[groups.index('')].where}: has no {column}, though other rows do. Fill it in.")
    return groups


def _listed_file(folder: Path, row: Row) -> Path:
    if not (file := locate(folder, row["path"])):
        raise InputError(f"{row.where}: no file '{row['path']}'. Paths are relative to the manifest's folder.")
    return file
