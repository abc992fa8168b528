"""The four tables of numbers, as rows. A missing value is None, and an empty cell in a CSV file."""

import json
from collections.abc import Callable, Iterator
from itertools import groupby
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from jdc_cli.report.analysis import Analysis
from jdc_cli.report.summary import Summary

Row = dict[str, Any]


class Table(NamedTuple):
    columns: list[str]
    rows: list[Row]


def tables_of(summary: Summary) -> dict[str, Table]:
    """After its own columns, each has the varied keys, the run if there are several, and what is synthetic."""
    keys = [*dict.fromkeys(key for sweep in summary.sweeps for key in sweep.values)]
    extra = [*keys, *(["run"] if len(summary.records) > 1 else [])]
    tables = {}
    for name, (own, rows_of) in _TABLES.items():
        added = [key for key in extra if key not in own.split(",")]
        columns, rows = [*own.split(","), *added, "synthetic"], []
        for run, analyses in summary.analyses.items():
            for analysis in analyses:
                context = analysis.sweep.values | {"run": run}
                tail = [*map(context.get, added), " ".join(analysis.sweep.synthetic) or "no"]
                rows += [dict(zip(columns, [*map(_rounded, row), *tail], strict=True)) for row in rows_of(analysis)]
        tables[name] = Table(columns, rows)
    return tables


def _accuracy(analysis: Analysis) -> Iterator[list[Any]]:
    design = analysis.design
    for entry in analysis.sweep.entries:
        for at, (snr_db, standing) in enumerate(zip(analysis.snrs_db, analysis.at_snr, strict=True)):
            numbers: list[Any] = [None] * 6
            if estimate := standing.estimates.get(entry.label):
                predictions = analysis.predictions(entry, at)
                values = [design.value(predictions, "accuracy"), design.value(predictions, "balanced_accuracy")]
                numbers = [
                    *values,
                    estimate.low,
                    estimate.high,
                    round(len(predictions) / design.repeats),
                    design.repeats,
                ]
            yield [entry.label, _whole(snr_db), *numbers]


def _trials(analysis: Analysis) -> Iterator[list[Any]]:
    sweep = analysis.sweep
    for entry in sweep.entries:
        for at in (at for at, standing in enumerate(analysis.at_snr) if entry.label in standing.scores):
            pairs = zip(sweep.draws, analysis.cells(entry, at), strict=True)
            for repeat, same in groupby(pairs, key=lambda pair: pair[0].repeat):
                draws, cells = zip(*same, strict=True)
                labels = np.concatenate([draw.labels for draw in draws])
                right, counts = labels == np.concatenate([cell.predictions for cell in cells]), np.bincount(labels)
                recalls = np.bincount(labels, right)[counts > 0] / counts[counts > 0]
                chosen = " | ".join(json.dumps(cell.chosen, ensure_ascii=False) for cell in cells if cell.chosen)
                features = " | ".join(dict.fromkeys(", ".join(cell.features) for cell in cells))
                seconds = round(sum(cell.seconds for cell in cells), 4)
                place = [entry.label, _whole(analysis.snrs_db[at]), repeat]
                yield [*place, right.sum() / len(right), recalls.sum() / len(recalls), chosen, seconds, features]


def _per_class(analysis: Analysis) -> Iterator[list[Any]]:
    achieved = [analysis.class_snrs_db(at).round(2) for at in range(len(analysis.at_snr))]
    for entry in analysis.sweep.entries:
        for at in (at for at, standing in enumerate(analysis.at_snr) if entry.label in standing.scores):
            confusion = analysis.confusion(entry, at)
            for label, (name, count) in enumerate(zip(analysis.sweep.classes, confusion.sum(axis=1), strict=True)):
                recall = confusion[label, label] / count if count else None
                yield [entry.label, _whole(analysis.snrs_db[at]), name, recall, int(count), achieved[at][label]]


def _comparison(analysis: Analysis) -> Iterator[list[Any]]:
    standings = [*zip(map(_whole, analysis.snrs_db), analysis.at_snr, strict=True), ("mean", analysis.overall)]
    for snr_db, standing in standings if len(analysis.at_snr) > 1 else standings[:1]:
        for each in standing.comparisons:
            yield [snr_db, each.first, each.second, *each.difference, each.p_value, each.p_holm, each.significant]


def _whole(number: float) -> float:
    return int(number) if float(number).is_integer() else number


def _rounded(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return float(f"{value:.6g}") + 0.0 if isfinite(value) else None


_TABLES: dict[str, tuple[str, Callable[[Analysis], Iterator[list[Any]]]]] = {
    "accuracy": ("classifier,snr_db,accuracy,balanced_accuracy,ci_low,ci_high,n_test,repeats", _accuracy),
    "trials": ("classifier,snr_db,repeat,accuracy,balanced_accuracy,chosen,seconds,features", _trials),
    "per_class": ("classifier,snr_db,class,recall,count,achieved_snr_db", _per_class),
    "comparison": ("snr_db,classifier,versus,difference,ci_low,ci_high,p_value,p_holm,significant", _comparison),
}
