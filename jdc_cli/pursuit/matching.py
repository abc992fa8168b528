"""Matching Pursuit: always remove the atom that matches best (Chaudhari, 2.1.3)."""

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.compiled import compiled
from jdc_cli.pursuit import tree
from jdc_cli.pursuit.atoms import ATOM, Atoms
from jdc_cli.pursuit.dictionary import Dictionary
from jdc_cli.pursuit.search import TRUSTED_FALL, Search, start_searches, take


def matching_pursuit(
    dictionary: Dictionary, signal: Floats, *, max_atoms: int, energy: float = np.inf, refine: bool = False
) -> tuple[Atoms, Floats]:
    """The atoms, in the order found, and the residual. Stops at `max_atoms`, or once it has removed `energy`."""
    residual, atoms, count = np.array(signal, float), np.zeros(max_atoms, ATOM), 0
    while count < max_atoms and energy > 0 and residual.any():
        level = np.abs(residual).max()
        residual /= level
        (search,) = start_searches(dictionary, residual[None])
        found = atoms[count : count + _pursue(search, atoms[count:], energy / level / level, refine)]
        residual *= level
        found["coefficient"] *= level
        if not len(found):
            break
        count, energy = count + len(found), energy - np.sum(found["coefficient"] ** 2)
    return atoms[:count].copy(), residual


@compiled
def _pursue(search: Search, atoms: Atoms, energy: float, refine: bool) -> int:
    """Fill `atoms` for as long as the search can be trusted. Returns how many were found."""
    floor = TRUSTED_FALL * search.energies[tree.largest(search.tree, search.tree_levels)]
    for count in range(len(atoms)):
        index = tree.largest(search.tree, search.tree_levels)
        if energy <= 0 or search.energies[index] <= floor:
            return count
        take(search, index, refine, atoms[count])
        atoms[count].waiting_time = np.nan
        energy -= atoms[count].coefficient ** 2
    return len(atoms)
