"""Confusion matrices as the page's tables, where a class's name stays whole in any script."""

from typing import NamedTuple

import numpy as np

from jdc_cli.report.analysis import Analysis

MOST_CLASSES = 24


class Confusions(NamedTuple):
    classes: list[str]
    percents: dict[str, list[list[int]]]
    """By classifier: of each true class, the share given each class."""
    left_out: int


def confusions_of(analysis: Analysis, at: int) -> Confusions:
    """Of many classes, those that take part in the most mistakes."""
    names = analysis.sweep.classes
    counts = {entry.label: analysis.confusion(entry, at) for entry in analysis.complete(at)}
    total = sum(counts.values(), np.zeros((len(names), len(names)), dtype=int))
    mistakes = total.sum(axis=0) + total.sum(axis=1) - 2 * total.diagonal()
    kept = np.sort(np.argsort(-mistakes, kind="stable")[:MOST_CLASSES])
    percents = {
        label: np.rint(100 * each / each.sum(axis=1, keepdims=True).clip(1)).astype(int)[np.ix_(kept, kept)].tolist()
        for label, each in counts.items()
    }
    return Confusions([names[index] for index in kept], percents, len(names) - len(kept))
