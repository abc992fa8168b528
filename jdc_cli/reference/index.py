"""The page that shows every exhibit and claim: as HTML for a browser, and as Markdown for a repository's site."""

import csv
from collections.abc import Sequence
from math import isinf
from pathlib import Path

from jdc_cli.formats.atomic import write_atomically
from jdc_cli.reference.exhibits import Claim, Exhibit
from jdc_cli.report.grids import Box, Grid, markdown_table
from jdc_cli.report.page import TEMPLATES

INTRODUCTION = (
    "Counterparts of the figures and tables of Anderson's Joint Deconvolution and Classification (2010) and "
    "Chaudhari's Probabilistic Pursuit (1997). Their recordings and sonar simulator are not available, so their "
    "claims are tested on stand-ins, and a claim that fails here may hold on their data. A claim holds when the whole "
    "95% interval lies where the claim puts it, and does not hold when none of it does. Leads are paired and averaged "
    "over the sweep, and the intervals are not corrected for the number of claims."
)


def write_index(folder: Path, exhibits: Sequence[Exhibit], *, quick: bool) -> None:
    claims = sorted((claim for exhibit in exhibits for claim in exhibit.claims), key=lambda claim: claim.source)
    header = ["Source", "Claim", "Measured", "In % (95% interval)", "Needs", "Verdict"]
    context = {
        "title": "Reference results" + (" (quick: too small to conclude anything)" if quick else ""),
        "introduction": INTRODUCTION,
        "claims": Grid("", header, [_row(claim) for claim in claims]),
        "exhibits": exhibits,
        # The tables of whole sweeps, in a folder of their own, are linked and not shown.
        "tables": {
            file: _grid(folder / file)
            for exhibit in exhibits
            for file in exhibit.files
            if file.endswith(".csv") and "/" not in file
        },
        "markdown_table": markdown_table,
    }
    for template, name in (("index.html", "index.html"), ("index.md", "README.md")):
        write_atomically(folder / name, TEMPLATES.get_template(template).render(context).encode())


def _row(claim: Claim) -> list[Box]:
    value, low, high = (100 * number for number in claim.measured)
    least, most = f"{100 * claim.least:g}", f"{100 * claim.most:g}"
    needs = f"above {least}" if isinf(claim.most) else f"below {most}" if claim.least <= -1 else f"{least} to {most}"
    texts = [claim.source, claim.statement, claim.quantity, f"{value:.1f} ({low:.1f} to {high:.1f})", needs]
    return [*map(Box, texts), Box(claim.verdict, bold=claim.verdict != "undecided")]


def _grid(path: Path) -> Grid:
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    return Grid("", header, [[*map(Box, row)] for row in rows])
