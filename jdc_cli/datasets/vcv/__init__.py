"""Vowel-consonant-vowel words, synthetic or recorded, with the facts that formant priors need."""

from jdc_cli.datasets.base import Dataset
from jdc_cli.datasets.settings.vcv import VcvSettings
from jdc_cli.datasets.vcv.recorded import RecordedWords
from jdc_cli.datasets.vcv.synthetic import SyntheticWords


def open_words(settings: VcvSettings) -> Dataset:
    return RecordedWords(settings) if settings.path else SyntheticWords(settings)
