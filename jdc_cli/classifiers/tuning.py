"""Cross-validation in which the held-out signals cross held-out channels, with noise."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, islice, product
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.propagation.base import deal_channels

# About this many corrupted copies are validated in all, within these limits for each held-out signal.
VALIDATION_COPIES = 2000
FEWEST_COPIES, MOST_COPIES = 2, 40
# After each share of the folds, the halving search keeps this share of all the settings.
HALVING = ((0.2, 1 / 4), (0.5, 1 / 12))
FEWEST_KEPT = 4

Setting = dict[str, Any]
Learner = Callable[[Problem, Sequence[Setting]], Rule]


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
    learn: Learner, grid: list[Setting], folds: list[Fold], worth: Floats, *, halving: bool, rng: np.random.Generator
) -> Setting:
    """The setting that validates best, when a right answer in class c is worth `worth[c]`. `rng` breaks ties."""
    right = np.zeros((len(grid), len(worth)))
    priority, alive = rng.permutation(len(grid)), list(range(len(grid)))
    remaining, done = iter(folds), 0
    for share_of_folds, share_kept in (*(HALVING if halving else ()), (1.0, 0.0)):
        count = ceil(share_of_folds * len(folds)) - done
        for fold in islice(remaining, count):
            is_class = np.eye(len(worth))[fold.truth]
            for path in _paths(sorted(alive), grid):
                scores = learn(fold.problem, [grid[index] for index in path]).scores(fold.queries)
                right[path] += (scores.argmax(axis=-1) == fold.truth) @ is_class
        done += count
        merit = np.round(right @ worth, 9)
        alive.sort(key=lambda index: (-merit[index], priority[index]))
        del alive[max(FEWEST_KEPT, ceil(share_kept * len(grid))) :]
    return grid[alive[0]]


def _paths(indices: list[int], grid: list[Setting]) -> Iterator[list[int]]:
    """Runs of settings that differ only in their last key, which one rule can serve."""
    return (list(run) for _, run in groupby(indices, key=lambda index: list(grid[index].values())[:-1]))
