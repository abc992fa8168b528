"""Priors on the time-frequency plane: around paths (Chaudhari, 5.1.2), and around atoms (6.2.1 and 6.2.3)."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from jdc_cli.arrays import Floats
from jdc_cli.pursuit.atoms import Atoms
from jdc_cli.pursuit.dictionary import Dictionary

TAIL = 3.0
"""A ridge ends this many standard deviations from its path."""
MEMORY = 0.5
"""The share of an evolving prior that passes unchanged to the next frame."""


def ridge(dictionary: Dictionary, path: Floats, width: float) -> Floats:
    """A Gaussian across frequency around a (..., rows) path, as (..., columns, rows). NaN leaves a row empty.

    Frequencies and the standard deviation `width` are in cycles per sample.
    """
    columns = dictionary.plane_frequencies
    # A ridge much narrower than the columns could fall between them.
    distance = np.abs(columns[:, None] - path[..., None, :]) / max(width, columns[1] / 2)
    near = distance <= TAIL
    prior = np.zeros(distance.shape)
    prior[near] = np.exp(-0.5 * distance[near] ** 2)
    return prior


def spectrum_of(dictionary: Dictionary, atoms: Atoms, width: float) -> Floats:
    """The atoms' energy in each column of the plane, smoothed over `width`, with a sum of one (or zero)."""
    columns = dictionary.plane_frequencies
    nearest = np.rint(atoms["frequency"] / columns[1]).astype(int)
    energy = np.bincount(nearest, atoms["coefficient"] ** 2, len(columns)).astype(float)
    return gaussian_filter1d(energy, width / columns[1], truncate=TAIL) / (energy.sum() or 1.0)


def evolve(dictionary: Dictionary, prior: Floats, atoms: Atoms, width: float) -> Floats:
    """The next frame's prior: this frame's, moved toward the frequencies of the atoms that were found (6.2.1)."""
    found = spectrum_of(dictionary, atoms, width)[:, None] / prior.shape[1]
    return MEMORY * prior / (prior.sum() or 1.0) + (1 - MEMORY) * found
