"""A panel as a table for people, in Markdown and LaTeX. Users' text stays text in both."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jdc_cli.report.panels import Panel, Point
from jdc_cli.report.summary import Summary

MISSING = "n/a"
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\n": " ",
}


class Box(NamedTuple):
    text: str
    bold: bool = False


class Grid(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Box]]


def grid_of(panel: Panel) -> Grid:
    """A row for each classifier or, when the places are names and not numbers, for each place."""
    header = [panel.axis, *panel.places]
    rows = [[Box(curve.label), *(_box(curve.points.get(place)) for place in panel.places)] for curve in panel.curves]
    if panel.snrs_db:
        rows.insert(0, [Box("SNR (dB)"), *(Box(f"{snr_db:g}") for snr_db in panel.snrs_db)])
    if any(curve.mean for curve in panel.curves):
        header.append("mean")
        rows = [[*row, _box(curve.mean)] for row, curve in zip(rows, panel.curves, strict=True)]
    if panel.positions is None:
        first, *rows = map(list, zip(map(Box, header), *rows, strict=True))
        header = [box.text for box in first]
    return Grid(panel.title, header, rows)


def _box(point: Point | None) -> Box:
    return Box(f"{100 * point.estimate.value:.1f}", point.leads) if point else Box(MISSING)


def legend(summary: Summary, emphasis: str = "Bold") -> str:
    """How to read the tables."""
    repeats = min(analysis.design.repeats for analyses in summary.analyses.values() for analysis in analyses)
    meaning = "the best, and those statistically tied with it" if repeats > 1 else "the best in the one repeat"
    emphasised = any(
        point.leads for panel in summary.panels for curve in panel.curves for point in curve.points.values()
    )
    sentences = [f"{summary.metric.capitalize()} in percent.", *([f"{emphasis}: {meaning}."] if emphasised else [])]
    return " ".join([*sentences, *summary.remarks])


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", text).replace("\n", " ")


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[Box]], *, numeric: bool = True) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    rule = ["---", *["---:" if numeric else "---"] * (len(header) - 1)]
    body = ([f"**{markdown_text(text)}**" if bold else markdown_text(text) for text, bold in row] for row in rows)
    return line([*map(markdown_text, header)]) + line(rule) + "".join(map(line, body))


def markdown(summary: Summary) -> str:
    parts = [f"# {markdown_text(summary.heading)}\n"]
    for grid in map(grid_of, summary.panels):
        parts += [f"## {markdown_text(grid.title)}\n"] if grid.title else []
        parts.append(markdown_table(grid.header, grid.rows))
    closing = [legend(summary), *summary.failures, " ".join(summary.verdict)]
    return "\n".join([*parts, *(f"{markdown_text(text)}\n" for text in closing)])


def latex(summary: Summary) -> str:
    def escaped(text: str) -> str:
        return "".join(_LATEX.get(character, character) for character in text)

    def line(boxes: Sequence[Box]) -> str:
        cells = (re.sub(r"^-(?=[\d.]+$)", "$-$", escaped(box.text)) for box in boxes)
        return " & ".join(rf"\textbf{{{cell}}}" if box.bold else cell for cell, box in zip(cells, boxes, strict=True))

    lines = [r"% Needs \usepackage{booktabs}"]
    for grid in map(grid_of, summary.panels):
        caption = f"{', '.join(filter(None, [summary.heading, grid.title]))}. {legend(summary)}"
        lines += [r"\begin{table}", r"\centering\small\setlength{\tabcolsep}{3pt}", rf"\caption{{{escaped(caption)}}}"]
        lines += [rf"\begin{{tabular}}{{l{'r' * (len(grid.header) - 1)}}}", r"\toprule"]
        lines += [rf"{line([*map(Box, grid.header)])} \\", r"\midrule", *(rf"{line(row)} \\" for row in grid.rows)]
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"
