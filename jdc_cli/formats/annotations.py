"""Raven selection tables, Audacity labels and Praat TextGrids, and the recordings that they belong to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from jdc_cli.errors import InputError, suggest
from jdc_cli.formats.folders import find_files
from jdc_cli.formats.raven import BEGIN, Mark, read_raven
from jdc_cli.formats.spans import Span
from jdc_cli.formats.tables import HEADER_WITHIN_LINES, column_key, split_lines
from jdc_cli.formats.text import Numbers, folded, read_text, some_of
from jdc_cli.formats.textgrid import read_interval_tiers

ANNOTATION_SUFFIXES = frozenset({".txt", ".tsv", ".csv", ".textgrid"})
_AUDACITY_LINE = re.compile(r'\s*"?[-+]?[\d.,]+([eE][-+]?\d+)?"?\s*\t')
_NOT_A_TABLE = re.compile(r"read_?me|licen[cs]e|copying|credit", re.IGNORECASE)


@dataclass
class Annotations:
    events: list[Span] = field(default_factory=list)
    recordings: list[Path] = field(default_factory=list)
    """Those that have a table, even an empty one."""
    warnings: list[str] = field(default_factory=list)


def read_annotations(
    tables: Iterable[Path],
    recordings: Sequence[Path],
    label_column: str | None = None,
    group_column: str | None = None,
    *,
    skip_other_recordings: bool = False,
) -> Annotations:
    """The events in tables, or folders of them. A table finds its audio by `Begin File`, or else by its own name."""
    named = list(tables)
    found = find_files(named, ANNOTATION_SUFFIXES, "annotation tables")
    pairing, result = _Pairing(recordings), Annotations()
    events: dict[object, Span] = {}
    for table in found:
        if table not in named and _NOT_A_TABLE.match(table.name):
            continue
        if table not in named and not annotation_format(table) and not pairing.by_stem(table):
            result.warnings.append(f"{table} is not a Raven, Audacity or Praat file, so it was passed over.")
            continue
        marks = read_marks(table, label_column, group_column)
        if not marks:
            result.warnings.append(f"{table} has only a header, or is empty: it marks no events.")
        audio: dict[str, Path | None] = {}
        for name in dict.fromkeys([mark.file for mark in marks] or [""]):
            audio[name] = pairing.by_name(name, table) if name else pairing.by_stem(table)
            if not name and named == [table] and len(recordings) == 1:
                audio[name] = recordings[0]
            if marks and not audio[name] and not skip_other_recordings:
                raise InputError(
                    f"{table}: no recording {f'is called {name!r}' if name else 'has the name of this table'} among "
                    f"{some_of(file.name for file in recordings)}. Add it, or rename the one or the other."
                )
        result.recordings += [file for file in audio.values() if file]
        for mark in marks:
            if file := audio[mark.file]:
                span = Span(file, mark.label, mark.where, mark.start_s, mark.end_s, mark.group, mark.channel)
                events.setdefault(span._replace(where=""), span)
    result.events, result.recordings = list(events.values()), list(dict.fromkeys(result.recordings))
    return result


def read_marks(path: Path, label_column: str | None = None, group_column: str | None = None) -> list[Mark]:
    """One file's annotations. For a TextGrid, `label_column` names the tier."""
    kind = annotation_format(path)
    if kind == "raven":
        return read_raven(path, label_column, group_column)
    if not kind:
        raise InputError(
            f"{path}: is not a Raven selection table (with a column '{BEGIN}'), an Audacity label track (start, end "
            "and text, with tabs) or a Praat TextGrid. Export it again as one of those."
        )
    if group_column:
        raise InputError(f"{path}: has no column '{group_column}'. Set dataset.group_by to recording or clip.")
    return _read_textgrid(path, label_column) if kind == "praat" else _read_audacity(path)


def annotation_format(path: Path) -> str | None:
    lines = read_text(path).strip().split("\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]
    if "ooTextFile" in lines[0]:
        return "praat"
    if any(column_key(BEGIN) in column_key(line) for line in lines):
        return "raven"
    return "audacity" if lines == [""] or any(map(_AUDACITY_LINE.match, lines)) else None


def _read_audacity(path: Path) -> list[Mark]:
    """Start, end and label. A line that begins with a backslash gives the frequencies of the label above it."""
    records = [record for record in split_lines(path, read_text(path).split("\n"), "\t") if record[1][0] != "\\"]
    numbers = Numbers(cell for _, cells in records for cell in cells[:2])
    marks = []
    for where, cells in records:
        if len(cells) < 2 or any(cells[3:]):
            raise InputError(f"{where}: is not an Audacity label, which is a start, an end and a text, with tabs.")
        start, end = (numbers.read(cell, where) for cell in cells[:2])
        marks.append(Mark(start, end, "".join(cells[2:]), where))
    return marks


def _read_textgrid(path: Path, tier_name: str | None) -> list[Mark]:
    tiers = read_interval_tiers(path)
    names = [name for name, _ in tiers]
    chosen = [tier for tier in tiers if tier_name is None or folded(tier[0]) == folded(tier_name)]
    if not tiers:
        raise InputError(f"{path}: has no interval tier, and points have no duration. Mark the sounds as intervals.")
    if not chosen:
        raise InputError(f"{path}: has no interval tier '{tier_name}'. {suggest(tier_name or '', names)}")
    if len(chosen) > 1:
        raise InputError(f"{path}: has the interval tiers {some_of(names, 20)}. Choose one with dataset.label_column.")
    name, intervals = chosen[0]
    return [Mark(start, end, label, f"{path}, tier {name} at {start:g} s") for start, end, label in intervals if label]


class _Pairing:
    def __init__(self, recordings: Sequence[Path]) -> None:
        self._by_stem = defaultdict(list)
        for recording in recordings:
            self._by_stem[folded(recording.stem)].append(recording)

    def by_stem(self, table: Path) -> Path | None:
        """`dawn.Table.1.selections.txt` belongs to `dawn.wav`."""
        stem = Path(table.name)
        while stem.suffix and folded(stem.stem) not in self._by_stem:
            stem = Path(stem.stem)
        return self._nearest(self._by_stem.get(folded(stem.stem), []), table.parent.parts, table)

    def by_name(self, written: str, table: Path) -> Path | None:
        """The file may since have moved, or been converted to another format."""
        path = PureWindowsPath(written)
        files = self._by_stem.get(folded(path.stem), [])
        files = [file for file in files if folded(file.name) == folded(path.name)] or files
        return self._nearest(files, path.parent.parts or table.parent.parts, table)

    @staticmethod
    def _nearest(files: list[Path], folders: Sequence[str], table: Path) -> Path | None:
        """Of files with one name, that whose path shares the most folders."""
        wanted = set(map(folded, folders))
        shared = [len(wanted & set(map(folded, file.parent.parts))) for file in files]
        best = [file for file, count in zip(files, shared, strict=True) if count == max(shared)]
        best = [file for file in best if file.parent == table.parent] or best
        if len(best) > 1:
            raise InputError(f"{table}: could belong to {some_of(best)}. Give the recordings different names.")
        return best[0] if best else None
