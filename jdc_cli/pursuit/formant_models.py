"""The thesis's models of /b d g/: formant paths into and out of a closure whose times are known (Chaudhari, 5.1.2)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.pursuit.atoms import Atoms
from jdc_cli.pursuit.formant_paths import CONSONANTS, DIRECTIONS, FORMANTS, LOWEST_HZ, displacement_hz
from jdc_cli.pursuit.priors import ridge
from jdc_cli.pursuit.race import Race, pre_emphasise

PARTS = tuple(f"{formant}-{direction}" for formant in FORMANTS for direction in DIRECTIONS)
"""In the order in which Tables 5.1 to 5.3 number them."""


class Word(NamedTuple):
    """What the models must be told about an utterance. The fields are the names of the oracle facts."""

    voice_and_vowel: tuple[str, str]
    vowel_formants_hz: Floats
    """F1 and F2."""
    transition_times_s: Floats
    """The end of the first vowel, the closure, the release, and the start of the second vowel."""


def path_hz(word: Word, consonant: str, formant: str, direction: str, times_s: Floats) -> Floats:
    """Where a model expects a formant at these times. NaN outside the transition."""
    start_s, end_s = _transition_s(word, direction)
    away_s = times_s - start_s if direction == "to" else end_s - times_s
    shift_hz = displacement_hz(*word.voice_and_vowel, consonant, formant, direction, away_s)
    path = np.maximum(word.vowel_formants_hz[FORMANTS.index(formant)] + shift_hz, LOWEST_HZ)
    return np.where((start_s <= times_s) & (times_s <= end_s), path, np.nan)


@dataclass(frozen=True)
class FormantModels:
    race: Race
    rate_hz: float
    width_hz: float
    consonants: tuple[str, ...] = CONSONANTS
    parts: tuple[str, ...] = PARTS

    def run(self, signal: Floats, word: Word, rng: np.random.Generator) -> Iterator[Atoms]:
        """The race of the consonants, frame by frame and part by part. It goes only as far as it is read."""
        race, emphasised = self.race, pre_emphasise(signal)
        for formant, direction in (part.split("-") for part in self.parts):
            start, end = np.rint(_transition_s(word, direction) * self.rate_hz).astype(int)
            count = max(1, round((end - start) / race.frame))
            # The paths differ most next to the closure, so the frames are laid out from there.
            first = end - count * race.frame if direction == "to" else start
            times_s = (first + race.frame * np.arange(count)[:, None] + race.dictionary.plane_times) / self.rate_hz
            paths = np.stack([path_hz(word, each, formant, direction, times_s) for each in self.consonants], axis=1)
            priors = ridge(race.dictionary, paths / self.rate_hz, self.width_hz / self.rate_hz)
            yield from race.run(race.frames(emphasised, first, count), priors, rng)


def _transition_s(word: Word, direction: str) -> Floats:
    return np.reshape(word.transition_times_s, (2, 2))[DIRECTIONS.index(direction)]
