"""The files of a results folder, and reading a run back from them."""

import gzip
import json
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from jdc_cli.errors import InputError
from jdc_cli.experiment.record import FORMAT_VERSION, Record
from jdc_cli.formats.tables import csv_text
from jdc_cli.formats.yaml_text import yaml_text
from jdc_cli.report.grids import latex, markdown
from jdc_cli.report.rows import Table
from jdc_cli.report.summary import Summary

RECORD, PLOT = "record.json.gz", "accuracy_vs_snr"
PLOT_FORMATS = ("png", "pdf")
RUN_FILES = (
    *(f"{name}.csv" for name in ("accuracy", "trials", "per_class", "comparison")),
    *(f"{PLOT}.{extension}" for extension in PLOT_FORMATS),
    *("accuracy.md", "accuracy.tex", "report.html", "config.yaml", "run.json", RECORD),
)


def report_files(
    summary: Summary, tables: dict[str, Table], width_in: float | None = None, formats: Sequence[str] = ()
) -> dict[str, bytes]:
    from jdc_cli.report.curves import accuracy_plot
    from jdc_cli.report.page import page
    from jdc_cli.report.style import WIDTH_IN, rendered

    with accuracy_plot(summary.panels, summary.heading, summary.metric, width_in or WIDTH_IN) as picture:
        plots = {f"{PLOT}.{each}": rendered(picture, each) for each in dict.fromkeys([*PLOT_FORMATS, *formats])}
    texts = {
        f"{name}.csv": csv_text(columns, (list(row.values()) for row in rows))
        for name, (columns, rows) in tables.items()
    }
    texts |= {"accuracy.md": markdown(summary), "accuracy.tex": latex(summary)}
    texts["report.html"] = page(summary, plots[f"{PLOT}.png"])
    return plots | {name: text.encode(errors="backslashreplace") for name, text in texts.items()}


def run_files(summary: Summary, record_json: bytes) -> dict[str, bytes]:
    """What says how one run was made, and lets it be run or reported again."""
    ((run, record),) = summary.records.items()
    variants = [
        {
            "values": each.sweep.values,
            "seed": each.sweep.seed,
            "repeats": each.design.repeats,
            "classes": each.sweep.classes,
            "data_sha256": {part: digest for part, digest in each.sweep.digests.items() if digest},
            "synthetic": each.sweep.synthetic,
            "snr_db": each.sweep.snrs_db,
            "achieved_snr_db": [_finite(each.class_snrs_db(at)[-1]) for at in range(len(each.at_snr))],
            "remarks": {entry.label: entry.remarks for entry in each.sweep.entries if entry.remarks},
        }
        for each in summary.analyses[run]
    ]
    facts = {
        "format_version": FORMAT_VERSION,
        "name": record.name,
        "partial": bool(summary.failures),
        "failures": summary.failures,
        "warnings": summary.warnings,
        "synthetic": any("signals" in sweep.synthetic for sweep in summary.sweeps),
        "verdict": " ".join(summary.verdict),
        "versions": record.versions,
        "variants": variants,
    }
    return {
        "config.yaml": yaml_text(record.config).encode(),
        "run.json": f"{json.dumps(facts, indent=2)}\n".encode(),
        RECORD: gzip.compress(record_json, compresslevel=3, mtime=0),
    }


def _finite(value: float) -> float | None:
    return round(float(value), 2) if np.isfinite(value) else None


def read_record(folder: Path) -> Record:
    path = folder / RECORD
    try:
        stored = json.loads(gzip.decompress(path.read_bytes()))
        version = int(stored["format_version"])
        record = Record.model_validate(stored) if version <= FORMAT_VERSION else None
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{folder}: holds no {RECORD}. Give a folder that `jdc run` wrote.") from None
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path}: is damaged. Run the config again; stored cells are not recomputed.") from error
    if record is None:
        raise InputError(f"{path}: has format {version}, and this jdc reads up to {FORMAT_VERSION}. Upgrade jdc.")
    return record
