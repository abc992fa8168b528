"""Fresh synthetic words for every repeat."""

from collections.abc import Sequence
from itertools import cycle, islice, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jdc_cli.datasets.base import Clips, Dataset, Split
from jdc_cli.datasets.settings.vcv import VcvSettings
from jdc_cli.datasets.vcv.synthesiser import LENGTH, RATE_HZ, Utterance, draw_utterance, synthesise
from jdc_cli.pursuit.formant_models import Word
from jdc_cli.pursuit.formant_paths import CONSONANTS
from jdc_cli.seeds import Seeds


class SyntheticWords(Dataset):
    classes = CONSONANTS
    shape = (LENGTH,)
    rate_hz = RATE_HZ
    synthetic = True

    def __init__(self, settings: VcvSettings) -> None:
        self.settings = settings

    def split(self, seeds: Seeds, fold: int) -> Split:
        train, test = self.settings.train, self.settings.test
        return Split(self.draw(train, seeds.rng("train")), self.draw(test, seeds.rng("test")))

    def draw(self, count: int, rng: np.random.Generator) -> Clips:
        kinds = cycle(product(self.settings.voices, self.settings.vowels, CONSONANTS))
        utterances = [draw_utterance(*kind, rng) for kind in islice(kinds, count)]
        return Clips(
            np.arange(count) % len(CONSONANTS),
            lambda rows: np.array([synthesise(utterance) for utterance in utterances[rows]]).reshape(-1, LENGTH),
            facts=as_facts([truth_about(utterance) for utterance in utterances]),
        )


def truth_about(utterance: Utterance) -> Word:
    return Word((utterance.voice, utterance.vowel), utterance.formants_hz[:2], utterance.boundaries_s[1:5])


def as_facts(words: Sequence[Word]) -> dict[str, NDArray[Any]]:
    return {name: np.array([getattr(word, name) for word in words]) for name in Word._fields}
