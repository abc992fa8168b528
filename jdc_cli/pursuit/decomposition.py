"""Pursuit of a recording of any length, a block at a time, so that neither memory nor the time per atom grows.

Each block is read with a margin on both sides and its atoms are centred between the margins, so none wraps around, and
those that reach into a neighbour are removed from it too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.pursuit.atoms import REACH, Atoms
from jdc_cli.pursuit.dictionary import Dictionary
from jdc_cli.pursuit.matching import matching_pursuit
from jdc_cli.pursuit.priors import evolve, ridge
from jdc_cli.pursuit.probabilistic import Selection, probabilistic_pursuit

BLOCK, SCALES_PER_BLOCK, SCALES_PER_FRAME = 1 << 15, 16, 4
MOST_PASSES, MOST_ATOMS_PER_SAMPLE = 6, 2


class Samples(Protocol):
    """An array, or a file that acts as one."""

    def __len__(self) -> int: ...
    def __getitem__(self, span: slice, /) -> Floats: ...
    def __setitem__(self, span: slice, values: Floats, /) -> None: ...


class Track(NamedTuple):
    """Points joined by straight lines, in rising order of time."""

    times: Floats
    frequencies: Floats


@dataclass
class Guide:
    """The prior of each frame: ridges along some tracks, what the frames before it suggest (6.2.1), or both."""

    selection: Selection
    tracks: Sequence[Track]
    width: float
    evolves: bool
    rng: np.random.Generator
    _evolved: Floats = field(default_factory=lambda: np.ones((1, 1)), init=False)

    def pursue(
        self, dictionary: Dictionary, signal: Floats, start: int, max_atoms: int, energy: float
    ) -> tuple[Atoms, Floats]:
        times = start + dictionary.plane_times
        prior = np.zeros((len(dictionary.plane_frequencies), len(times)))
        for track in self.tracks:
            if track.times[0] - dictionary.row_step < times[-1] and times[0] < track.times[-1] + dictionary.row_step:
                away = np.abs(times - np.clip(times, track.times[0], track.times[-1]))
                path = np.where(away < dictionary.row_step, np.interp(times, *track), np.nan)
                prior += ridge(dictionary, path, self.width)
        if self.evolves:
            carried = np.broadcast_to(self._evolved, prior.shape)
            prior = prior / (prior.sum() or 1.0) + carried / carried.sum()
        atoms, residual = probabilistic_pursuit(
            dictionary, signal, prior, self.selection, self.rng, max_atoms=max_atoms, energy=energy
        )
        if self.evolves and len(atoms):
            self._evolved = evolve(dictionary, carried[:, :1], atoms, self.width)
        return atoms, residual


def decompose(
    residual: Samples,
    scales: Sequence[int],
    *,
    residual_db: float = -20.0,
    max_atoms: int | None = None,
    refine: bool = False,
    guide: Guide | None = None,
    block: int | None = None,
) -> Iterator[Atoms]:
    """Turn a signal into its residual, in place, and yield each block's atoms. With no guide, by Matching Pursuit.

    Blocks are all brought down to one level, so that no atom is spent on a quiet stretch while a loud one remains.
    """
    largest, length = max(scales), len(residual)
    block = block or (SCALES_PER_FRAME * largest if guide else max(BLOCK, SCALES_PER_BLOCK * largest))
    # Refinement may double a scale, and move an atom by half of one.
    margin = (2 * REACH + 1 if refine else REACH) * largest
    spans = [slice(start, min(start + block, length)) for start in range(0, length, block)]
    sizes = np.array([span.stop - span.start for span in spans])
    energies = _energies(residual, spans)
    target = energies.sum() * 10 ** (residual_db / 10)
    budget = MOST_ATOMS_PER_SAMPLE * length if max_atoms is None else max_atoms
    for _ in range(1 if guide and not guide.selection.fall_back else MOST_PASSES):
        if energies.sum() <= target or budget <= 0:
            return
        allowed = _water_level(energies, sizes, target) * sizes
        excess = np.maximum(energies - allowed, 0)
        quotas = np.rint(budget * np.cumsum(excess) / excess.sum()) if max_atoms else np.full(len(spans), budget)
        owed, spent = 0.0, 0
        for index in np.flatnonzero(excess):
            span, size = spans[index], int(sizes[index])
            first, last = max(span.start - margin, 0), min(span.stop + margin, length)
            before = margin - (span.start - first)
            signal = np.pad(residual[first:last].astype(float), (before, margin - (last - span.stop)))
            # What a block removed from its neighbours, beyond its own share, is made up by those that follow.
            owed += excess[index]
            energy = min(owed, float(np.sum(signal[margin:-margin] ** 2)) - allowed[index] / 2)
            most = min(int(quotas[index]) - spent, MOST_ATOMS_PER_SAMPLE * size)
            dictionary = _dictionary(len(signal), tuple(scales), margin)
            if guide:
                atoms, left = guide.pursue(dictionary, signal, span.start, most, energy)
            else:
                atoms, left = matching_pursuit(dictionary, signal, max_atoms=most, energy=energy, refine=refine)
            residual[first:last] = left[before : before + last - first]
            owed, spent = owed - np.sum(atoms["coefficient"] ** 2), spent + len(atoms)
            atoms["position"] += span.start - margin
            if len(atoms):
                yield atoms
        budget, energies = budget - spent if spent else 0, _energies(residual, spans)


def _energies(samples: Samples, spans: Sequence[slice]) -> Floats:
    return np.array([np.sum(np.square(samples[span], dtype=float)) for span in spans])


def _water_level(energies: Floats, sizes: Floats, target: float) -> float:
    """The power per sample to which the louder blocks must fall, so that the whole has the target's energy."""
    levels = np.sort(energies / sizes)
    order = np.argsort(energies / sizes)
    totals = np.cumsum(energies[order]) + levels * (sizes.sum() - np.cumsum(sizes[order]))
    return float(np.interp(target, np.r_[0, totals], np.r_[0, levels]))


@lru_cache(maxsize=2)
def _dictionary(length: int, scales: tuple[int, ...], margin: int) -> Dictionary:
    return Dictionary(length, scales, margin=margin)
