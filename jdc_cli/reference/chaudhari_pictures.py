"""Chaudhari's Figures 5-1 to 5-3, on a synthetic aagaa."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from jdc_cli.arrays import Floats
from jdc_cli.classifiers.pursuit import formant_models
from jdc_cli.classifiers.settings.pursuit import PursuitSettings
from jdc_cli.datasets.vcv.measuring import lpc_tracks
from jdc_cli.datasets.vcv.synthesiser import LENGTH, RATE_HZ, TIMES_S, draw_utterance, synthesise
from jdc_cli.datasets.vcv.synthetic import truth_about
from jdc_cli.pursuit.atoms import Atoms
from jdc_cli.pursuit.decomposition import Track
from jdc_cli.pursuit.formant_models import Word, path_hz
from jdc_cli.pursuit.formant_paths import DIRECTIONS, FORMANTS
from jdc_cli.pursuit.matching import matching_pursuit
from jdc_cli.pursuit.priors import ridge
from jdc_cli.pursuit.probabilistic import probabilistic_pursuit
from jdc_cli.pursuit.race import pre_emphasise
from jdc_cli.reference.exhibits import Exhibit
from jdc_cli.report import style
from jdc_cli.report.atoms_picture import draw_atoms, draw_spectrogram, draw_tracks, spectrogram_of
from jdc_cli.seeds import Seeds

CAPTIONS = (
    "The prior model of aagaa, over the word's LPC tracks. Between the transitions is the closure.",
    "The same word decomposed frame by frame, with no prior.",
    "The same decomposition with the model as its prior. The atoms gather along its paths.",
)
TOP_HZ = 4000


def draw_figures(folder: Path, made_by: str) -> list[Exhibit]:
    rng = Seeds("chaudhari").rng("figures")
    utterance = draw_utterance("female", "aa", "g", rng)
    signal, word = synthesise(utterance), truth_about(utterance)
    paths = _model_paths(word, *utterance.boundaries_s[[0, -1]])
    model = [Track(np.arange(float(LENGTH)), path) for path in paths]
    files = [f"chaudhari-figure-5-{number}.png" for number in (1, 2, 3)]
    with _over_spectrogram(signal, folder / files[0], "the model and the LPC tracks") as axes:
        times_s, formants_hz = lpc_tracks(signal, RATE_HZ)
        formants_hz[np.isnan(np.interp(times_s, TIMES_S, paths[0]))] = np.nan
        tracks = [Track(times_s * RATE_HZ, hz / RATE_HZ) for hz in formants_hz.T]
        draw_tracks(axes, model, RATE_HZ, "model", style.GREEN, 2.5)
        draw_tracks(axes, tracks, RATE_HZ, "LPC track", style.BLACK, 0.7)
    plain, guided = _decompositions(signal, paths, rng)
    with _over_spectrogram(signal, folder / files[1], "Matching Pursuit") as axes:
        draw_atoms(axes, plain, RATE_HZ)
    with _over_spectrogram(signal, folder / files[2], "Probabilistic Pursuit") as axes:
        draw_atoms(axes, guided, RATE_HZ)
        draw_tracks(axes, model, RATE_HZ, "model", style.GREEN, 0.9)
    return [
        Exhibit(f"Chaudhari, Figure 5-{number}", caption, [file], made_by, synthetic=True)
        for number, (caption, file) in enumerate(zip(CAPTIONS, files, strict=True), 1)
    ]


def _model_paths(word: Word, onset_s: float, offset_s: float) -> Floats:
    """F1 and F2 at each sample, in cycles per sample: steady in the vowels, and NaN in silence and in the closure."""
    leaving_s, *_, arriving_s = word.transition_times_s
    in_vowel = np.digitize(TIMES_S, [onset_s, leaving_s, arriving_s, offset_s]) % 2 == 1
    moving = [np.fmax(*(path_hz(word, "g", formant, each, TIMES_S) for each in DIRECTIONS)) for formant in FORMANTS]
    return np.where(in_vowel, word.vowel_formants_hz[:, None], moving) / RATE_HZ


def _decompositions(signal: Floats, paths: Floats, rng: np.random.Generator) -> tuple[Atoms, Atoms]:
    """Without the prior and with it, in the thesis's frames."""
    models = formant_models(PursuitSettings(literal=True), RATE_HZ, ("g",))
    race, dictionary, plain, guided = models.race, models.race.dictionary, [], []
    for index, frame in enumerate(race.frames(pre_emphasise(signal), 0, LENGTH // race.frame)):
        start = index * race.frame
        prior = ridge(dictionary, paths[:, start + dictionary.plane_times], models.width_hz / RATE_HZ).sum(axis=0)
        plain.append(matching_pursuit(dictionary, frame, max_atoms=race.atoms, refine=True)[0])
        guided.append(probabilistic_pursuit(dictionary, frame, prior, race.selection, rng, max_atoms=race.atoms)[0])
        plain[-1]["position"] += start
        guided[-1]["position"] += start
    return np.concatenate(plain), np.concatenate(guided)


@contextmanager
def _over_spectrogram(signal: Floats, path: Path, subject: str) -> Iterator[Axes]:
    with style.figure() as picture:
        axes = picture.subplots()
        draw_spectrogram(axes, spectrogram_of(pre_emphasise(signal), 96), LENGTH / RATE_HZ, RATE_HZ)
        yield axes
        axes.set(ylim=(0, TOP_HZ), title=f"aagaa (synthetic): {subject}")
        picture.legend(loc="outside lower center", ncols=2)
        style.save(picture, path)
