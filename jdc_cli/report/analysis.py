"""From a sweep's predictions to who stands where: at each SNR, and averaged over them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.settings import Metric
from jdc_cli.experiment.record import Cell, Entry, Sweep
from jdc_cli.report.statistics import LEVEL, Design, Estimate, Scores, holm, mean_of


class Comparison(NamedTuple):
    first: str
    second: str
    difference: Estimate
    p_value: float | None
    p_holm: float | None

    @property
    def significant(self) -> bool:
        return self.p_holm is not None and self.p_holm < LEVEL


@dataclass
class Standing:
    """The classifiers that have every cell of one SNR, or of all."""

    design: Design
    scores: dict[str, Scores]
    ranked: list[str]
    """Best first, without limits."""

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        return {label: self.design.interval(scores) for label, scores in self.scores.items()}

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Of every pair, the better first."""
        tested = [self.compare(first, second) for first, second in combinations(self.ranked, 2)]
        if self.design.repeats < 2:
            return tested
        corrected = holm([each.p_value or 0.0 for each in tested])
        return [each._replace(p_holm=p) for each, p in zip(tested, corrected, strict=True)]

    def compare(self, first: str, second: str) -> Comparison:
        gap = self.scores[first].minus(self.scores[second])
        return Comparison(first, second, self.design.difference(gap), self.design.p_value(gap), None)

    @cached_property
    def leaders(self) -> list[str]:
        """The best, and those that cannot be told from it."""
        behind = {each.second for each in self.comparisons if each.first == self.ranked[0] and each.significant}
        return [label for label in self.ranked if label not in behind]


class Analysis:
    def __init__(self, sweep: Sweep, metric: Metric) -> None:
        self.sweep, self.design = sweep, Design(sweep.draws, metric)
        self.at_snr = [
            self._standing({e.label: self.design.scores(self.predictions(e, at)) for e in self.complete(at)})
            for at in range(len(sweep.snrs_db))
        ]
        everywhere = [e.label for e in sweep.entries if all(e.label in each.scores for each in self.at_snr)]
        self.overall = self._standing(
            {label: mean_of([each.scores[label] for each in self.at_snr]) for label in everywhere}
        )

    def complete(self, at: int) -> list[Entry]:
        """A mean over some of the draws would pass for a result, so a classifier has all of them or none."""
        return [entry for entry in self.sweep.entries if all(entry.cells[at])]

    def cells(self, entry: Entry, at: int) -> list[Cell]:
        return [cell for cell in entry.cells[at] if cell]

    def predictions(self, entry: Entry, at: int) -> Ints:
        return np.concatenate([cell.predictions for cell in self.cells(entry, at)]).astype(int)

    def confusion(self, entry: Entry, at: int) -> Ints:
        """(true, predicted) counts over all draws."""
        classes = len(self.sweep.classes)
        pairs = self.design.labels * classes + self.predictions(entry, at)
        return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)

    def class_snrs_db(self, at: int) -> Floats:
        """As achieved: by class, then over all test signals. NaN where there is none."""
        classes, complete = len(self.sweep.classes), self.complete(at)
        if not complete:
            return np.full(classes + 1, np.nan)
        counts = np.array([np.bincount(draw.labels, minlength=classes) for draw in self.sweep.draws])
        sums = np.sum(counts * [cell.class_snrs for cell in self.cells(complete[0], at)], axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            return 10 * np.log10(np.append(sums, sums.sum()) / np.append(counts.sum(axis=0), counts.sum()))

    @cached_property
    def snrs_db(self) -> list[float]:
        """As asked for or, where the data decide, as achieved."""
        asked = enumerate(self.sweep.snrs_db)
        return [round(float(self.class_snrs_db(at)[-1]), 1) if snr is None else snr for at, snr in asked]

    def _standing(self, scores: dict[str, Scores]) -> Standing:
        rivals = [entry.label for entry in self.sweep.entries if entry.label in scores and not entry.is_limit]
        return Standing(self.design, scores, sorted(rivals, key=lambda label: -round(scores[label].value, 12)))
