"""Minimum-time decomposition: priors race to decompose the same frames (Chaudhari, 5.3)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from jdc_cli.arrays import Floats, fit_length
from jdc_cli.pursuit.atoms import ATOM, Atoms
from jdc_cli.pursuit.dictionary import Dictionary
from jdc_cli.pursuit.discriminant import MEASURES, frame_vectors, measures, tied_for_best
from jdc_cli.pursuit.probabilistic import Selection, take_likely
from jdc_cli.pursuit.search import copy_of, start_searches

PRE_EMPHASIS = 0.97


@dataclass(frozen=True)
class Race:
    """How frames are cut, decomposed and scored."""

    frame: int
    scales: tuple[int, ...]
    selection: Selection
    atoms: int
    """The most in a frame."""
    shared_path: bool
    """All priors are scored on the residuals of one Matching Pursuit, so that none removes its own evidence."""
    measure: str
    """`log-waiting`, the sum of the logarithms of the waits, or one of the discriminant's MEASURES."""

    @property
    def dictionary(self) -> Dictionary:
        return _dictionary(self.frame, self.scales)

    def frames(self, signal: Floats, start: int, count: int) -> Floats:
        """`count` frames from `start` on, each of unit energy. Beyond the signal's ends there is silence."""
        span = np.pad(signal[max(start, 0) :], (max(-start, 0), 0))
        frames = fit_length(span, count * self.frame).reshape(count, self.frame).astype(float)
        norms = np.linalg.norm(frames, axis=1, keepdims=True)
        return frames / np.where(norms > 0, norms, 1)

    def run(self, frames: Floats, priors: Floats, rng: np.random.Generator) -> Iterator[Atoms]:
        """Each frame's atoms in turn, as (models, iterations), given (frames, models, columns, rows) priors.

        The models share their random numbers, so that equal priors tie.
        """
        dictionary = self.dictionary
        atoms = np.zeros((*priors.shape[:2], self.atoms), ATOM)
        atoms["fell_back"], atoms["waiting_time"] = True, self.selection.cap
        chances = rng.random((len(frames), self.atoms, 2))
        groups = [slice(None)] if self.shared_path else [slice(m, m + 1) for m in range(priors.shape[1])]
        for frame, search in enumerate(start_searches(dictionary, frames.copy())):
            for group in groups:
                take_likely(
                    search if group is groups[-1] else copy_of(search),
                    dictionary.plane_atoms,
                    np.ascontiguousarray(priors[frame, group]),
                    self.selection,
                    chances[frame],
                    atoms[frame, group],
                    np.inf,
                    self.shared_path,
                )
            yield atoms[frame]

    def costs(self, atoms: Atoms) -> Floats:
        """Each model's cost, pooled over the frames of (frames, models, iterations) atoms."""
        if self.measure == "log-waiting":
            return np.log(atoms["waiting_time"]).sum(axis=(0, 2))
        return measures(frame_vectors(atoms).sum(axis=0))[:, MEASURES.index(self.measure)]

    def until_clear(self, frames: Iterable[Atoms], lead: float | None) -> Atoms:
        """The frames up to the first at which one model leads all others by `lead` (5.3.2). None takes them all."""
        seen = []
        for atoms in frames:
            seen.append(atoms)
            if lead is not None and tied_for_best(self.costs(np.array(seen)), lead).sum() == 1:
                break
        return np.array(seen)


def pre_emphasise(signals: Floats) -> Floats:
    """Lift the high frequencies, without which only F1 is ever found (4.2)."""
    emphasised = np.array(signals, float)
    emphasised[..., 1:] -= PRE_EMPHASIS * signals[..., :-1]
    return emphasised


@cache
def _dictionary(frame: int, scales: tuple[int, ...]) -> Dictionary:
    return Dictionary(frame, scales)
