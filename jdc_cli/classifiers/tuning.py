"""Cross-validation in which the held-out signals cross held-out channels, with noise."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.propagation.base import deal_channels

# About this many corrupted copies are validated in all, within these limits for each held-out signal.
VALIDATION_COPIES = 2000
FEWEST_COPIES, MOST_COPIES = 2, 40
# This many paths survive the screening of a halving search. Two whose scores all agree this closely count as one.
SURVIVORS, ALIKE = 3, 0.005

Setting = dict[str, Any]
Path = Sequence[Setting]
Learner = Callable[[Problem, Path], Rule]


class Fold(NamedTuple):
    problem: Problem
    queries: Floats
    truth: Ints


def grid_of(values: Mapping[str, Any]) -> list[Setting]:
    """Every combination of the listed values, the last key changing fastest."""
    axes = [list(value) if isinstance(value, list | tuple | np.ndarray) else [value] for value in values.values()]
    return [dict(zip(values, combination, strict=True)) for combination in product(*axes)]


def deal_signals(labels: Ints, groups: Ints, folds: int, rng: np.random.Generator) -> list[Ints]:
    """The signals that each fold holds out: whole groups, with classes spread evenly and never emptied."""
    counts = np.zeros((groups.max() + 1, labels.max() + 1), dtype=int)
    np.add.at(counts, (groups, labels), 1)
    groups_per_class = np.count_nonzero(counts, axis=0)
    can_leave = np.flatnonzero(~counts[:, groups_per_class == 1].any(axis=1))
    shuffled = rng.permutation(can_leave)
    order = shuffled[np.argsort(counts[shuffled].argmax(axis=1), kind="stable")]
    folds = min(folds, max(2, groups_per_class.min()))
    held = (order[fold::folds] for fold in range(folds))
    return [
        np.flatnonzero(np.isin(groups, some))
        for some in held
        if len(some) and np.all(counts[some].sum(axis=0) < counts.sum(axis=0))
    ]


def make_folds(problem: Problem, groups: Ints, folds: int, *, corrupt: bool, rough: bool) -> list[Fold]:
    rng = problem.seeds.rng("folds")
    signals, channels = np.arange(len(problem.labels)), rng.permutation(problem.propagation.examples)
    # With one group to a class no signal can be spared, and the folds hold out channels alone.
    held_signals = deal_signals(problem.labels, groups, folds, rng) or [signals] * min(folds, len(channels))
    channel_folds = min(max(2, len(held_signals)), len(channels))
    copies = int(np.clip(VALIDATION_COPIES // len(signals), FEWEST_COPIES, MOST_COPIES))
    result = []
    for index, held in enumerate(held_signals):
        held_channels = channels[index % channel_folds :: channel_folds]
        known = problem.fold(_without(signals, held), _without(channels, held_channels), rough=rough)
        if corrupt:
            unseen = problem.propagation.subset(held, held_channels)
            virtual = unseen.virtual_examples(
                problem.clean[held], deal_channels(len(held), copies, unseen.examples, rng)
            )
            queries = unseen.add_noise(virtual.reshape(len(held) * copies, -1), rng)
            result.append(Fold(known, queries, problem.labels[held].repeat(copies)))
        else:
            result.append(Fold(known, problem.clean[held], problem.labels[held]))
    return result


def _without(everything: Ints, held: Ints) -> Ints:
    """The rest of a permutation of 0..n−1, or all of it when nothing would be left."""
    return np.delete(np.arange(len(everything)), held) if len(held) < len(everything) else everything


def choose(
    learn: Learner,
    grid: list[Setting],
    folds_of: Callable[[int], list[Fold]],
    folds: int,
    worth: Floats,
    *,
    halving: bool,
    rng: np.random.Generator,
) -> Setting:
    """The setting that validates best, when a right answer in class c is worth `worth[c]`. `rng` breaks ties.

    Halving first screens every setting on the two halves of the data, which between them validate every signal and
    channel. The first few of ten folds would see only a few channels, and one odd channel would then decide.
    """
    paths = _paths(grid)
    if halving and len(paths) > SURVIVORS:
        paths = [paths[index] for index in _survivors(_merits(learn, paths, folds_of(2), worth), rng)]
    best = _best_first(_merits(learn, paths, folds_of(folds), worth), rng)[0]
    return [setting for path in paths for setting in path][best]


def _paths(grid: list[Setting]) -> list[Path]:
    """Runs of settings that differ only in their last key, which one rule can serve."""
    runs: dict[tuple[Any, ...], dict[Any, Setting]] = {}
    for setting in grid:
        *first, last = setting.values()
        runs.setdefault(tuple(first), {})[last] = setting
    return [list(run.values()) for run in runs.values()]


def _merits(learn: Learner, paths: list[Path], folds: list[Fold], worth: Floats) -> Floats:
    """(paths, settings): the share of the folds' whole worth that each setting gets right."""
    total = sum(
        np.array([learn(problem, path).scores(queries).argmax(axis=-1) == truth for path in paths]) @ worth[truth]
        for problem, queries, truth in folds
    )
    whole = sum(worth[fold.truth].sum() for fold in folds)
    return np.round(total / whole, 12)  # Rounding errors must not settle a tie.


def _survivors(merits: Floats, rng: np.random.Generator) -> list[int]:
    """The best paths that differ. Half of the bandwidths may give one and the same kernel, and would fill the list."""
    kept: list[int] = []
    for index in _best_first(merits.max(axis=1), rng):
        if len(kept) < SURVIVORS and all(np.abs(merits[index] - merits[other]).max() > ALIKE for other in kept):
            kept.append(index)
    return kept


def _best_first(values: Floats, rng: np.random.Generator) -> Ints:
    """Indices into the flattened values, with ties in random order."""
    return np.lexsort((rng.permutation(values.size), -values.ravel()))
