"""Probabilistic Pursuit: draw atoms from a prior until one matches well enough (Chaudhari, 2.2 and 5.2.3).

A prior is a distribution on the dictionary's time-frequency plane, as (columns, rows); each point stands for the scale
that matches best there. A draw succeeds with the probability p = P(D_β), so the wait is geometric and the atom follows
the prior restricted to D_β. Both are drawn directly, with no loop over candidates.
"""

from typing import Any, NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, Ints
from jdc_cli.compiled import compiled
from jdc_cli.pursuit import tree
from jdc_cli.pursuit.atoms import Atoms
from jdc_cli.pursuit.dictionary import Dictionary, locate
from jdc_cli.pursuit.matching import pursue, stale_below
from jdc_cli.pursuit.search import Search, take

LEAST_MATCH = 1e-2
"""The ε of section 6.1.2: an atom chosen for its time average must itself reach this share of the best match."""
AVERAGING_REACH, ROWS_AT_ONCE = 6.0, 32


class Selection(NamedTuple):
    """How atoms are chosen."""

    beta: float = 0.5
    """A candidate must reach this share of the best match's magnitude."""
    cap: float = 1000.0
    """The longest wait, in draws."""
    sampled: bool = True
    """Draw the wait and the atom. Otherwise the wait is 1/p, and the atom is the best that the prior allows."""
    graded: bool = False
    """Each draw meets its own threshold, log-uniform between `beta` and 1."""
    fall_back: bool = True
    """When the wait reaches the cap, take the best atom. Otherwise stop."""
    refine: bool = False
    averaging: float = 0.0
    """The standard deviation, in rows, of a Gaussian that averages the matches over time (6.1.2)."""


def probabilistic_pursuit(
    dictionary: Dictionary,
    signal: Floats,
    prior: Floats,
    selection: Selection,
    rng: np.random.Generator,
    *,
    max_atoms: int,
    energy: float = np.inf,
) -> tuple[Atoms, Floats]:
    """The atoms, with their waiting times, and the residual. `prior` need not sum to one."""
    priors = np.asarray(prior, float)[None]

    def choose(search: Search, atoms: Atoms, energy: float) -> int:
        chance = rng.random((len(atoms), 2))
        return take_likely(search, dictionary.plane_atoms, priors, selection, chance, atoms[None], energy, False)

    return pursue(dictionary, signal, choose, max_atoms, energy)


@compiled
def take_likely(
    search: Search,
    plane_atoms: Ints,
    priors: Floats,
    selection: Selection,
    chance: Floats,
    atoms: Atoms,
    energy: float,
    greedy: bool,
) -> int:
    """Fill `atoms`, which is (priors, iterations), using two uniform numbers an iteration. Returns the iterations.

    Without `greedy` there is one prior, whose atoms are removed. With it, every prior only notes what it would take,
    and the best atom is removed, so that all face the same residuals.
    """
    columns, masses = _support(priors, selection.averaging > 0)
    matches = np.empty((len(columns), priors.shape[2]), np.float32)
    admitted = np.empty_like(matches)
    floor = stale_below(search)
    for step in range(atoms.shape[1]):
        best = tree.largest(search.tree, search.tree_levels)
        if energy <= 0 or search.energies[best] <= floor:
            return step
        _best_over_scales(search.energies, plane_atoms, columns, matches)
        _admit(matches, search.energies[best], selection, admitted)
        chosen = best
        for model in range(len(priors)):
            atom, prior = atoms[model, step], priors[model]
            column, row = _wait(prior, masses[model], columns, matches, admitted, selection, chance[step], atom)
            if atom.fell_back and not (selection.fall_back or greedy):
                return step
            chosen = best if atom.fell_back else _best_atom(search.energies, plane_atoms, column, row)
            atom.distance = np.nan if atom.fell_back else _distance_to_peak(prior, column, row)
            atom.scale, atom.position, atom.frequency = locate(search.blocks, chosen)
            atom.coefficient = np.sqrt(search.energies[chosen])
        if not greedy:
            take(search, chosen, selection.refine, atoms[0, step])
            energy -= atoms[0, step].coefficient ** 2
        elif step + 1 < atoms.shape[1]:
            take(search, best, selection.refine, atoms[0, :1].copy()[0])
    return atoms.shape[1]


@compiled
def _support(priors: Floats, whole: bool) -> tuple[Ints, Floats]:
    """The columns that matter, and each prior's total mass."""
    used, masses = np.full(priors.shape[1], whole), np.zeros(len(priors))
    for model in range(len(priors)):
        for column in range(priors.shape[1]):
            mass = 0.0
            for row in range(priors.shape[2]):
                mass += priors[model, column, row]
            masses[model] += mass
            used[column] |= mass > 0
    return np.flatnonzero(used), masses


@compiled
def _best_over_scales(energies: Floats, plane_atoms: Ints, columns: Ints, matches: Floats) -> None:
    matches[:] = 0
    for scale in range(len(plane_atoms)):
        for place in range(len(columns)):
            column = np.uint64(columns[place])
            for row in range(matches.shape[1]):
                matches[place, row] = max(matches[place, row], energies[plane_atoms[scale, column, row]])


@compiled
def _best_atom(energies: Floats, plane_atoms: Ints, column: int, row: int) -> int:
    best = plane_atoms[0, column, row]
    for scale in range(1, len(plane_atoms)):
        if energies[plane_atoms[scale, column, row]] > energies[best]:
            best = plane_atoms[scale, column, row]
    return np.int64(best)  # type: ignore[return-value]


@compiled
def _admit(matches: Floats, best: float, selection: Selection, admitted: Floats) -> None:
    """The probability that each point, once drawn, is accepted."""
    judged, least = matches, LEAST_MATCH**2 * best if selection.averaging > 0 else 0.0
    if selection.averaging > 0:
        judged = _averaged(matches, selection.averaging)
        best = judged.max()
    bar = np.float32(selection.beta**2 * best)
    for place in range(len(matches)):
        for row in range(matches.shape[1]):
            admitted[place, row] = (judged[place, row] >= bar) & (matches[place, row] > least)
    if selection.graded and selection.beta < 1:
        for place in range(len(matches)):
            for row in range(matches.shape[1]):
                if admitted[place, row]:
                    admitted[place, row] = np.log(judged[place, row] / bar) / (-2 * np.log(selection.beta))


@compiled
def _averaged(matches: Floats, deviation: float) -> Floats:
    """A band of rows at a time: a matrix of all pairs would not fit in memory for a long frame."""
    rows = matches.shape[1]
    reach, averaged = int(min(AVERAGING_REACH * deviation, rows)), np.empty_like(matches)
    for start in range(0, rows, ROWS_AT_ONCE):
        stop = min(start + ROWS_AT_ONCE, rows)
        first, last = max(start - reach, 0), min(stop + reach, rows)
        weights = np.exp(-0.5 * ((np.arange(first, last).reshape(-1, 1) - np.arange(start, stop)) / deviation) ** 2)
        near = np.ascontiguousarray(matches[:, first:last])
        averaged[:, start:stop] = near @ (weights / weights.sum(axis=0)).astype(np.float32)
    return averaged


@compiled
def _wait(
    prior: Floats,
    mass: float,
    columns: Ints,
    matches: Floats,
    admitted: Floats,
    selection: Selection,
    chance: Floats,
    atom: Any,
) -> tuple[int, int]:
    """Note the atom's waiting time, and whether it reached the cap. Returns the column and row that were found."""
    inside = 0.0
    for place in range(len(columns)):
        for row in range(prior.shape[1]):
            inside += prior[np.uint64(columns[place]), row] * admitted[place, row]
    wait = np.inf
    if inside > 0:
        p = min(inside / mass, 1.0)
        wait = 1 + np.floor(np.log1p(-chance[0]) / np.log1p(-p)) if selection.sampled else 1 / p
    atom.fell_back, atom.waiting_time = wait > selection.cap, min(wait, selection.cap)
    found, best, remaining = (0, 0), 0.0, chance[1] * inside
    for place in range(0 if atom.fell_back else len(columns)):
        for row in range(prior.shape[1]):
            share = prior[np.uint64(columns[place]), row] * admitted[place, row]
            remaining -= share
            if share > 0 and (selection.sampled or matches[place, row] > best):
                found, best = (columns[place], row), matches[place, row]
                if selection.sampled and remaining <= 0:
                    return found
    return found


@compiled
def _distance_to_peak(prior: Floats, column: int, row: int) -> int:
    """Columns to the top of the hill on which a point of the prior stands, at the same time."""
    peak = column
    for direction in (-1, 1):
        while 0 <= peak + direction < len(prior) and prior[peak + direction, row] > prior[peak, row]:
            peak += direction
    return abs(peak - column)
