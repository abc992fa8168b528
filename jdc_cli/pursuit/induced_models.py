"""Priors that are the distribution of the atoms that Matching Pursuit finds in each class (Chaudhari, 6.2.3)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from jdc_cli.arrays import Floats, Ints
from jdc_cli.pursuit.atoms import ATOM, Atoms
from jdc_cli.pursuit.matching import take_best
from jdc_cli.pursuit.priors import spectrum_of
from jdc_cli.pursuit.race import Race, pre_emphasise
from jdc_cli.pursuit.search import start_searches

TRAINING_ATOMS = 5


@dataclass(frozen=True)
class InducedModels:
    race: Race
    spectra: Floats
    """Each prior across frequency, as (frames, classes, columns). It is constant within a frame."""

    @classmethod
    def learn(
        cls, race: Race, examples: Iterable[tuple[Floats, Ints]], classes: int, length: int, width: float
    ) -> Self:
        """From batches of recordings and their labels. A sound lasts `length` samples; `width` smooths in frequency."""
        dictionary, count = race.dictionary, max(1, length // race.frame)
        spectra = np.zeros((count, classes, len(dictionary.plane_frequencies)))
        for recordings, labels in examples:
            atoms = np.zeros((len(labels), count, TRAINING_ATOMS), ATOM)
            for recording, found in zip(recordings, atoms, strict=True):
                searches = start_searches(dictionary, _aligned_frames(race, recording, count))
                for search, in_frame in zip(searches, found, strict=True):
                    take_best(search, in_frame, np.inf, False)
            for frame, label in np.ndindex(count, classes):
                members = labels == label
                spectra[frame, label] += members.sum() * spectrum_of(dictionary, atoms[members, frame].ravel(), width)
        # The alignment is only good to about a frame.
        return cls(race, gaussian_filter1d(spectra, 1.0, axis=0))

    def run(self, signal: Floats, rng: np.random.Generator) -> Iterator[Atoms]:
        shape = (*self.spectra.shape, len(self.race.dictionary.plane_times))
        frames = _aligned_frames(self.race, signal, len(self.spectra))
        return self.race.run(frames, np.broadcast_to(self.spectra[..., None], shape), rng)


def _aligned_frames(race: Race, signal: Floats, count: int) -> Floats:
    """Frames around the centre of the energy that stands above the quietest part of the signal."""
    power = uniform_filter1d(np.square(signal, dtype=float), race.frame)
    excess = np.maximum(power - np.quantile(power, 0.25), 0)
    centre = round(excess @ np.arange(len(signal)) / excess.sum()) if excess.any() else len(signal) // 2
    return race.frames(pre_emphasise(signal), centre - count * race.frame // 2, count)
