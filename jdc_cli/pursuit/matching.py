"""Matching Pursuit: always remove the atom that matches best (Chaudhari, 2.1.3)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.compiled import compiled
from jdc_cli.pursuit import tree
from jdc_cli.pursuit.atoms import ATOM, Atoms
from jdc_cli.pursuit.dictionary import Dictionary
from jdc_cli.pursuit.search import TRUSTED_FALL, Search, start_searches, take

Chooser = Callable[[Search, Atoms, float], int]
"""Removes atoms until the array is full, an energy is removed or the search is stale. Returns how many."""


def matching_pursuit(
    dictionary: Dictionary, signal: Floats, *, max_atoms: int, energy: float = np.inf, refine: bool = False
) -> tuple[Atoms, Floats]:
    """The atoms, in the order found, and the residual. Stops at `max_atoms`, or once it has removed `energy`."""
    return pursue(dictionary, signal, partial(take_best, refine=refine), max_atoms, energy)


def pursue(
    dictionary: Dictionary, signal: Floats, choose: Chooser, max_atoms: int, energy: float
) -> tuple[Atoms, Floats]:
    """Let a chooser work on the signal, and transform the residual again whenever the search goes stale."""
    residual, atoms, count = np.array(signal, float), np.zeros(max_atoms, ATOM), 0
    while count < max_atoms and energy > 0 and residual.any():
        level = np.abs(residual).max()
        residual /= level
        (search,) = start_searches(dictionary, residual[None])
        floor = stale_below(search)
        found = atoms[count : count + choose(search, atoms[count:], energy / level / level)]
        residual *= level
        found["coefficient"] *= level
        count, energy = count + len(found), energy - np.sum(found["coefficient"] ** 2)
        if not len(found) or search.energies[tree.largest(search.tree, search.tree_levels)] > floor:
            break
    return atoms[:count].copy(), residual


@compiled
def stale_below(search: Search) -> float:
    return TRUSTED_FALL * search.energies[tree.largest(search.tree, search.tree_levels)]


@compiled
def take_best(search: Search, atoms: Atoms, energy: float, refine: bool) -> int:
    floor = stale_below(search)
    for count in range(len(atoms)):
        index = tree.largest(search.tree, search.tree_levels)
        if energy <= 0 or search.energies[index] <= floor:
            return count
        take(search, index, refine, atoms[count])
        atoms[count].waiting_time = atoms[count].distance = np.nan
        energy -= atoms[count].coefficient ** 2
    return len(atoms)
