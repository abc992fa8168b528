"""Counterparts of Chaudhari's Figures 5-1 to 5-3 and Tables 5.1 to 5.6, and the claims of section 5.5.1."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import stdtrit

from jdc_cli.arrays import Floats
from jdc_cli.classifiers.pursuit import formant_models
from jdc_cli.classifiers.settings.pursuit import PursuitSettings, consonants_of
from jdc_cli.datasets.base import Dataset
from jdc_cli.datasets.settings.vcv import VcvSettings
from jdc_cli.errors import InputError
from jdc_cli.experiment.loading import load_experiment
from jdc_cli.formats.tables import write_csv
from jdc_cli.pursuit.discriminant import frame_vectors, measures, verdicts
from jdc_cli.pursuit.formant_models import PARTS, FormantModels, Word
from jdc_cli.reference.chaudhari_pictures import draw_figures
from jdc_cli.reference.exhibits import Claim, Exhibit
from jdc_cli.report.statistics import LEVEL, Estimate
from jdc_cli.seeds import Seeds

HEADINGS = ("ϱ1/(1+ϱN)", "ϱ2/(1+ϱN)", "ϱ3/(1+ϱN)", "ϱ")
# Tables 5.4 to 5.6, in their order, on the thesis's own recordings.
PUBLISHED = {("female", "aa"): (83, 75, 33, 83), ("female", "ih"): (75, 58, 25, 67), ("male", "aa"): (83, 67, 50, 83)}
MADE_BY = "jdc_cli.reference.chaudhari"
WORDS, QUICK_WORDS = 1200, 60

Verdicts = np.ndarray
"""`1`, `0` or `i`, as (words, parts, measures)."""


def draw(folder: Path, quick: bool) -> list[Exhibit]:
    dataset = VcvSettings(train=QUICK_WORDS if quick else WORDS).open()
    return draw_figures(folder, MADE_BY) + _tables(dataset, folder, Seeds("chaudhari"))


def write_tables(config: str | Path, folder: str | Path) -> list[Path]:
    """Tables in the form of 5.1 to 5.6, for the clean words of a config whose dataset is `vcv`."""
    settings = load_experiment(str(config)).variants[0].config
    if not isinstance(settings.dataset, VcvSettings):
        raise InputError(f"{config}: these tables need formant paths, which only dataset vcv has. Set its kind to vcv.")
    exhibits = _tables(settings.dataset.open(), Path(folder), Seeds(settings.seed))
    return [Path(folder) / name for exhibit in exhibits for name in exhibit.files]


def _tables(dataset: Dataset, folder: Path, seeds: Seeds) -> list[Exhibit]:
    assert dataset.rate_hz
    clips, consonants = dataset.training_set(seeds), consonants_of(dataset.classes)
    words = [Word(*row) for row in zip(*(clips.facts[name] for name in Word._fields), strict=True)]
    signals, rng = clips.read(slice(None)), seeds.rng("draws")
    literal, ours = (
        _judge(formant_models(settings, dataset.rate_hz, consonants), signals, words, clips.labels, rng)
        for settings in (PursuitSettings(literal=True), PursuitSettings(models="formants", measure="discriminant"))
    )
    contexts = np.array([" ".join(word.voice_and_vowel) for word in words])
    decisions, percentages = [], []
    for index, (voice, vowel) in enumerate([*PUBLISHED, ("male", "ih")]):
        members = np.flatnonzero(contexts == f"{voice} {vowel}")
        if not len(members):
            continue
        about, numbered = f"{voice.capitalize()} voice, in /{vowel}/.", index < len(PUBLISHED)
        firsts = members[np.unique(clips.labels[members], return_index=True)[1]]
        rows = [
            [f"{consonants[clips.labels[word]]}{part + 1}", PARTS[part], *literal[word, part]]
            for word in firsts
            for part in range(len(PARTS))
        ]
        write_csv(folder / (name := f"chaudhari-decisions-{voice}-{vowel}.csv"), ["model", "part", *HEADINGS], rows)
        caption = f"{about} The literal method on one clean word of each consonant: 1 is right, 0 wrong, i a tie."
        title = f"Chaudhari, Table 5.{index + 1}" if numbered else "As Chaudhari's Table 5.3, for the fourth context"
        decisions.append(Exhibit(title, caption, [name], MADE_BY, dataset.synthetic))

        rows = [
            [f"literal method, those {len(firsts)} words", *_percentages(literal[firsts], with_interval=False)],
            [f"literal method, {len(members)} words", *_percentages(literal[members])],
            [f"jdc's settings, {len(members)} words", *_percentages(ours[members])],
        ]
        if numbered:
            rows.append(["published, on other recordings", *PUBLISHED[voice, vowel]])
        write_csv(folder / (name := f"chaudhari-percentages-{voice}-{vowel}.csv"), ["% correct", *HEADINGS], rows)
        caption = f"{about} Decisions per formant and transition, with 95% intervals. A tie counts as wrong."
        title = f"Chaudhari, Table 5.{index + 4}" if numbered else "As Chaudhari's Table 5.6, for the fourth context"
        percentages.append(Exhibit(title, caption, [name], MADE_BY, dataset.synthetic))
    percentages[0] = percentages[0]._replace(claims=_claims(literal))
    return decisions + percentages


def _judge(
    models: FormantModels, signals: Floats, words: list[Word], labels: np.ndarray, rng: np.random.Generator
) -> Verdicts:
    def judge(part: str, signal: Floats, word: Word, label: int) -> np.ndarray:
        atoms = np.array(list(replace(models, parts=(part,)).run(signal, word, rng)))
        return verdicts(measures(frame_vectors(atoms).sum(axis=0)).T, label)

    return np.array([[judge(part, *case) for part in PARTS] for case in zip(signals, words, labels, strict=True)])


def _right(judged: Verdicts) -> Floats:
    """Each word's share of right decisions, as (measures, words). Words are independent, and their parts are not."""
    return np.mean(judged == "1", axis=1).T


def _mean(values: Floats) -> Estimate:
    mean, count = float(values.mean()), len(values)
    # One word all wrong and one all right join the spread, or a few words that agree would look certain.
    spread = np.append(values, [0, 1]).std(ddof=1)
    margin = float(stdtrit(count - 1, 1 - LEVEL / 2) * spread / np.sqrt(count)) if count > 1 else np.inf
    return Estimate(mean, mean - margin, mean + margin)


def _percentages(judged: Verdicts, *, with_interval: bool = True) -> list[str]:
    estimates = 100 * np.clip([_mean(values) for values in _right(judged)], 0, 1)
    return [f"{value:.0f}" + f" ({low:.0f} to {high:.0f})" * with_interval for value, low, high in estimates]


def _claims(literal: Verdicts) -> tuple[Claim, ...]:
    per_energy, per_atom, distance, combined = _right(literal)
    source, words = "Chaudhari 5.5.1", f"literal method, all {len(literal):,} words"
    least_published = min(row[0] for row in PUBLISHED.values()) / 100
    return (
        Claim(
            source,
            "Waiting times classify better than distances in parameter space",
            f"mean accuracy of ϱ1 and ϱ2 minus that of ϱ3; {words}",
            _mean((per_energy + per_atom) / 2 - distance),
        ),
        Claim(
            source,
            "The discriminant tells /b/, /d/ and /g/ apart better than chance",
            f"accuracy of ϱ; {words}",
            _mean(combined),
            least=1 / 3,
        ),
        Claim(
            source,
            f"Waiting times give very good results: {least_published:.0%} or more in each table",
            f"accuracy of ϱ1; {words}",
            _mean(per_energy),
            least=least_published,
        ),
    )
