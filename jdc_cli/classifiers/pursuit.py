"""Chaudhari's minimum-time classification, with priors from formant paths or from training sounds."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from jdc_cli.arrays import Bools, Floats, Ints, digest
from jdc_cli.classifiers.base import estimator
from jdc_cli.classifiers.settings.pursuit import Measure, Models, Part, PursuitSettings, Waiting, consonants_of
from jdc_cli.classifiers.waveforms import Sounds, WaveformClassifier, checked_waveforms
from jdc_cli.errors import InputError
from jdc_cli.propagation.augment import Variation
from jdc_cli.pursuit.cells import Cells
from jdc_cli.pursuit.dictionary import ROWS_PER_SCALE, even_samples
from jdc_cli.pursuit.discriminant import tied_for_best
from jdc_cli.pursuit.formant_models import FormantModels, Word
from jdc_cli.pursuit.induced_models import InducedModels
from jdc_cli.pursuit.learned_models import LearnedModels
from jdc_cli.pursuit.probabilistic import Selection
from jdc_cli.pursuit.race import Race
from jdc_cli.seeds import Seeds

VARIATION = Variation(speed=0.05, stretch=0.1, colour_db=2.0)
RECORDINGS = {"learned": 8000, "induced": 1200}
RECORDINGS_PER_CLIP, RECORDINGS_AT_ONCE = 50, 16


@estimator
class Pursuit(WaveformClassifier):
    """The parameters are those of `PursuitSettings`. Formant models take the fields of `Word`, a row a signal."""

    models: Models | None = None
    literal: bool = False
    beta: float | None = None
    graded: bool | None = None
    frame_s: float | None = None
    scales_s: tuple[float, ...] | None = None
    atoms: int | None = None
    waiting: Waiting | None = None
    cap: float | None = None
    shared_path: bool | None = None
    refine: bool | None = None
    averaging_s: float | None = None
    width_hz: float | None = None
    measure: Measure | None = None
    parts: tuple[Part, ...] | None = None
    stop_lead: float | None = None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        channels: ArrayLike,
        noise_power: ArrayLike,
        groups: ArrayLike | None = None,
        noise_spectrum: ArrayLike | None = None,
        **facts: ArrayLike,
    ) -> Self:
        """As for every classifier of waveforms. No model learns from the training clips' facts."""
        if unknown := facts.keys() - set(Word._fields):
            raise TypeError(f"fit() got an unexpected keyword argument '{min(unknown)}'")
        return super().fit(
            X, y, channels=channels, noise_power=noise_power, groups=groups, noise_spectrum=noise_spectrum
        )

    def class_scores(self, X: ArrayLike, **facts: ArrayLike) -> Floats:
        check_is_fitted(self)
        received, models = checked_waveforms("X", X), self.models_
        if isinstance(models, LearnedModels):
            return models.scores(received)
        words, costs = _words(facts, len(received)) if isinstance(models, FormantModels) else [], []
        for row, signal in enumerate(received):
            rng = self._stream(signal, "race")
            frames = (
                models.run(signal, words[row], rng) if isinstance(models, FormantModels) else models.run(signal, rng)
            )
            costs.append(models.race.costs(models.race.until_clear(frames, self.stop_lead)))
        return -np.array(costs)

    def tied_classes(self, X: ArrayLike, margin: float = 0.0, **facts: ArrayLike) -> Bools:
        """(signals, classes): those whose score is within `margin` of the best, and so cannot be told apart (2.2.3)."""
        return tied_for_best(-self.class_scores(X, **facts), margin)

    def predict(
        self,
        X: ArrayLike,
        *,
        voice_and_vowel: ArrayLike = (),
        vowel_formants_hz: ArrayLike = (),
        transition_times_s: ArrayLike = (),
    ) -> NDArray[Any]:
        """Ties are broken at random, so that no class is favoured."""
        facts = dict(zip(Word._fields, (voice_and_vowel, vowel_formants_hz, transition_times_s), strict=True))
        tied = self.tied_classes(X, 0.0, **facts)
        best = tied.argmax(axis=1)
        for row in np.flatnonzero(tied.sum(axis=1) > 1):
            best[row] = self._stream(np.asarray(X)[row], "tie").choice(np.flatnonzero(tied[row]))
        return self.classes_[best]

    @available_if(lambda self: self._settings().source == "learned")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        return softmax(self.class_scores(X), axis=1)

    def _settings(self) -> PursuitSettings:
        return PursuitSettings(**{key: getattr(self, key) for key in PursuitSettings.model_fields if key != "label"})

    def _learn(self, sounds: Sounds) -> None:
        settings, length = self._settings(), sounds.augmenter.clean.shape[1]
        values, self.seed_ = settings.resolved(), sounds.seeds.integer("predict")
        self.models_: FormantModels | InducedModels | LearnedModels
        if settings.source == "formants":
            self.models_ = formant_models(settings, self.rate_hz, consonants_of(list(self.classes_)))
            return
        examples = _recordings(sounds, RECORDINGS[settings.source])
        if settings.source == "induced":
            race, width = _race(values, self.rate_hz), values["width_hz"] / self.rate_hz
            self.models_ = InducedModels.learn(race, examples, len(self.classes_), length, width)
        else:
            cells = Cells.for_clips(length, even_samples(values["scales_s"] or (), self.rate_hz), values["beta"])
            self.models_ = LearnedModels.learn(cells, examples, sounds.priors, sounds.seeds.rng("descent"))

    def _stream(self, signal: Floats, purpose: str) -> np.random.Generator:
        """Random numbers that depend on the signal, but not on its gain or on the others in its batch."""
        return Seeds(self.seed_).rng(purpose, digest(signal > 0))


def formant_models(settings: PursuitSettings, rate_hz: float, consonants: tuple[str, ...]) -> FormantModels:
    values = settings.resolved()
    return FormantModels(_race(values, rate_hz), rate_hz, values["width_hz"], consonants, values["parts"])


def _race(values: dict[str, Any], rate_hz: float) -> Race:
    scales = even_samples(values["scales_s"], rate_hz)
    selection = Selection(
        beta=float(values["beta"]),
        cap=float(values["cap"]),
        sampled=values["waiting"] == "sampled",
        graded=values["graded"],
        fall_back=False,
        refine=values["refine"],
        averaging=values["averaging_s"] * rate_hz * ROWS_PER_SCALE / scales[-1],
    )
    frame = max(round(values["frame_s"] * rate_hz), 2 * scales[-1])
    return Race(frame, scales, selection, values["atoms"], values["shared_path"], values["measure"])


def _recordings(sounds: Sounds, most: int) -> Iterator[tuple[Floats, Ints]]:
    """Batches of training clips, each through an example channel and in noise, with their labels."""
    augmenter, rng, count = sounds.augmenter, sounds.seeds.rng("augment"), len(sounds.labels)
    clips = np.resize(rng.permutation(count), max(count, min(most, RECORDINGS_PER_CLIP * count)))
    for batch in np.array_split(clips, -(-len(clips) // RECORDINGS_AT_ONCE)):
        channels = rng.integers(len(augmenter.channels), size=len(batch))
        yield augmenter.send(batch, channels, VARIATION, rng) + augmenter.noise(len(batch), rng), sounds.labels[batch]


def _words(facts: dict[str, ArrayLike], count: int) -> list[Word]:
    columns = [np.asarray(facts.get(name, ())) for name in Word._fields]
    if [column.shape for column in columns] != [(count, 2), (count, 2), (count, 4)]:
        raise InputError(
            f"Formant models need a row for each signal of {', '.join(Word._fields)}, with 2, 2 and 4 values. "
            "Dataset vcv has them; for other sounds use models: learned."
        )
    return [Word(*row) for row in zip(*columns, strict=True)]
