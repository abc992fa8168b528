"""The quantities that claims are about, each with its 95% interval."""

from collections.abc import Sequence

import numpy as np

from jdc_cli.report.analysis import Analysis, Standing
from jdc_cli.report.statistics import Estimate, mean_of


def lead(standing: Standing, label: str, rivals: Sequence[str]) -> Estimate:
    """Over the best of the rivals."""
    best = next(rival for rival in standing.ranked if rival in rivals and rival != label)
    return standing.compare(label, best).difference


def group_lead(standing: Standing, ours: Sequence[str], theirs: Sequence[str]) -> Estimate:
    """Of one group's mean over another's."""
    first, second = (mean_of([standing.scores[label] for label in group]) for group in (ours, theirs))
    return standing.design.difference(first.minus(second))


def drop(analysis: Analysis, label: str) -> Estimate:
    """From the classifier's best SNR, other than the highest, to the highest."""
    *lower, highest = (standing.scores[label] for standing in analysis.at_snr)
    return analysis.design.difference(max(lower, key=lambda scores: scores.value).minus(highest))


def averaged(estimates: Sequence[Estimate]) -> Estimate:
    """Over experiments that may share data. The mean of their intervals holds however they are correlated."""
    return Estimate(*np.mean(estimates, axis=0).tolist())


def weakest(estimates: Sequence[Estimate]) -> Estimate:
    """For a claim about every one of them: the least value, and the least of each bound."""
    return Estimate(*np.min(estimates, axis=0).tolist())
