"""The frame discriminant, and the decisions that follow from it (Chaudhari, 5.3 and 5.5)."""

import numpy as np

from jdc_cli.arrays import Bools, Floats
from jdc_cli.pursuit.atoms import Atoms

WEIGHTS = np.array([0.01, 0.1, 1.0])
"""Section 5.5 prints 1000, 100 and 10, but those are the penalties. These reproduce its Appendix B."""
EMPTY_FRAME = np.append(10 / WEIGHTS, 0)
MEASURES = ("waiting-per-energy", "waiting-per-atom", "distance", "discriminant")
"""ϱ1, ϱ2 and ϱ3, each over 1 + ϱN, and their weighted sum ϱ."""
ROUNDING = 1e-9


def frame_vectors(atoms: Atoms) -> Floats:
    """(W/E, W/N, d/N, N) of frames of unit energy, from (..., iterations) atoms. A frame ends at its first miss."""
    kept = ~np.logical_or.accumulate(atoms["fell_back"], axis=-1)
    waits, energy, distance = (
        np.sum(values, axis=-1, where=kept)
        for values in (atoms["waiting_time"], atoms["coefficient"] ** 2, atoms["distance"])
    )
    count = kept.sum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        vectors = np.stack([waits / energy, waits / count, distance / count, count], axis=-1)
    return np.where(energy[..., None] > 0, vectors, EMPTY_FRAME)


def measures(sums: Floats) -> Floats:
    """The four MEASURES of (5.6), from frame vectors summed over frames, as (..., 4). Lower is better."""
    normalised = sums[..., :3] / (1 + sums[..., 3:])
    return np.concatenate([normalised, (normalised @ WEIGHTS)[..., None]], axis=-1)


def tied_for_best(costs: Floats, margin: float = 0.0) -> Bools:
    """Which models, along the last axis, cannot be told from the one of least cost (2.2.3)."""
    least = costs.min(axis=-1, keepdims=True)
    return costs <= least + margin + ROUNDING * np.abs(least)


def verdicts(costs: Floats, truth: int) -> np.ndarray:
    """As in Tables 5.1 to 5.3: `1` if the true model wins alone, `i` if it ties for the lead, and otherwise `0`."""
    tied = tied_for_best(costs)
    return np.where(tied[..., truth], np.where(tied.sum(axis=-1) == 1, "1", "i"), "0")
