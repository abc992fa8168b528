"""Tables on stdout and progress on stderr. Neither gets control codes unless it is a terminal."""

import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from math import ceil
from textwrap import fill
from typing import TYPE_CHECKING

from jdc_cli.formats.text import counted

if TYPE_CHECKING:
    from jdc_cli.api import Results
    from jdc_cli.report.grids import Grid

SECONDS_BETWEEN_LINES = 10


def print_pairs(pairs: Iterable[tuple[str, str]]) -> None:
    """Names in one column, and text that wraps in another."""
    rows = list(pairs)
    width = max((len(name) for name, _ in rows), default=0)
    for name, text in rows:
        print(_wrapped(text, f"  {name:{width}}  ") or f"  {name}")


def warn(text: str) -> None:
    print(f"Warning: {text}", file=sys.stderr)


def print_results(results: "Results") -> None:
    from jdc_cli.report.grids import grid_of, legend

    summary = results.summary
    for warning in summary.warnings:
        warn(warning)
    print(summary.heading)
    for panel in summary.panels:
        print_grid(grid_of(panel))
    print(f"\n{_wrapped(legend(summary, 'Starred'))}\n")
    print(_wrapped(f"{results.verdict} The tables, plots and report.html are in {results.folder}."))


def print_grid(grid: "Grid") -> None:
    """A table too wide for the terminal goes on below."""
    from rich.cells import cell_len

    lines = [
        [f"{text} " for text in grid.header],
        *([f"{t}{'*' if bold else ' '}" for t, bold in row] for row in grid.rows),
    ]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    parts: list[list[int]] = [[]]
    for column in range(1, len(widths)):
        if parts[-1] and sum(widths[each] + 1 for each in (0, *parts[-1], column)) > _columns():
            parts.append([])
        parts[-1].append(column)
    for part in parts:
        print(f"\n{grid.title}" if grid.title else "")
        for line in lines:
            gaps = [" " * (width - cell_len(text)) for width, text in zip(widths, line, strict=True)]
            print(" ".join([line[0] + gaps[0], *(gaps[column] + line[column] for column in part)]).rstrip())


@contextmanager
def progress(name: str, total: float, unit: str = "cells") -> Iterator[Callable[[float], None]]:
    """Yields a function that is told how much more is done."""
    if not sys.stderr.isatty():
        yield _Lines(name, total, unit).advance
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), f"{unit},"
    console = Console(stderr=True)
    with Progress(
        *columns, TimeRemainingColumn(), "left", console=console, transient=True, speed_estimate_period=600
    ) as bar:
        task = bar.add_task(name, total=total)
        yield lambda done: bar.advance(task, done)


class _Lines:
    """Progress for a log file."""

    def __init__(self, name: str, total: float, unit: str) -> None:
        self._name, self._total, self._unit, self._done = name, total, unit, 0.0
        self._last_line = time.monotonic()
        self._first: tuple[float, float] | None = None
        print(f"{name}: {counted(ceil(total), unit.removesuffix('s'))} to do", file=sys.stderr)

    def advance(self, done: float) -> None:
        self._done += done
        now = time.monotonic()
        # The pace counts from the first piece done, whose time is mostly that of starting and compiling.
        start, first = self._first = self._first or (now, self._done)
        if now - self._last_line > SECONDS_BETWEEN_LINES and self._done > first:
            self._last_line, left = now, round((now - start) * (self._total - self._done) / (self._done - first))
            state = f"{self._done:,.0f} of {self._total:,.0f} {self._unit}"
            print(f"{self._name}: {state}, {left // 60}:{left % 60:02} left", file=sys.stderr)


def _columns() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def _wrapped(text: str, prefix: str = "") -> str:
    width = max(_columns(), len(prefix) + 20)
    indents = {"initial_indent": prefix, "subsequent_indent": " " * len(prefix)}
    return fill(text, width, break_long_words=False, break_on_hyphens=False, **indents)  # type: ignore[arg-type]
