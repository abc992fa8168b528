"""A model: its recipe, which every release can refit, and what this release fitted from it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from jdc_cli.arrays import Floats, digest
from jdc_cli.classifiers.waveforms import checked_waveforms
from jdc_cli.deploy.archive import Arrays, blaming_damage, is_model, read_archive, write_archive
from jdc_cli.deploy.destinations import check_replaceable
from jdc_cli.deploy.intake import taken_in
from jdc_cli.deploy.judges import AdaptedJudge, Judge, train_judge
from jdc_cli.deploy.lookout import Lookout, is_background, train_lookout
from jdc_cli.deploy.preparing import whole_lesson
from jdc_cli.deploy.recipe import ARRAYS, Description, Recipe
from jdc_cli.deploy.state import ForeignStateError, decode, encode
from jdc_cli.errors import InputError
from jdc_cli.experiment.fingerprint import classifier_key, code_digest, computing_code, hashed, versions
from jdc_cli.experiment.loading import ConfigSource, overrides_of
from jdc_cli.experiment.plugins import load_plugins


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    recipe: Recipe
    judge: Judge
    lookout: Lookout

    @classmethod
    def fitted(cls, recipe: Recipe) -> "Model":
        return cls(recipe, train_judge(recipe), train_lookout(recipe))

    @property
    def classes(self) -> tuple[str, ...]:
        return self.recipe.description.classes

    @property
    def calls(self) -> list[str]:
        """The classes that a scan reports."""
        return [name for name in self.classes if not is_background(name)]

    @property
    def rate_hz(self) -> float:
        return self.recipe.description.rate_hz

    def predict_proba(self, sound: ArrayLike, rate_hz: float, noise: ArrayLike | None = None) -> Floats:
        """The probability of each of `classes` for one sound. `noise` is noise alone, at the same rate and gain."""
        if not 0 < rate_hz < np.inf:
            raise InputError(f"rate_hz is {rate_hz}. Give the sound's samples per second.")
        quiet = None if noise is None else self.prepared("noise", noise, rate_hz)
        return self.judge.probabilities(self.prepared("sound", sound, rate_hz)[None], quiet)[0]

    def predict(self, sound: ArrayLike, rate_hz: float, noise: ArrayLike | None = None) -> str:
        return self.classes[self.predict_proba(sound, rate_hz, noise).argmax()]

    def save(self, path: str | Path) -> None:
        check_destination(Path(path))
        arrays: Arrays = {name: getattr(self.recipe, name) for name in ARRAYS}
        fitted = {"code": _code(self.recipe), "lookout": encode(self.lookout, arrays)}
        try:
            fitted["judge"] = encode(self.judge, more := dict(arrays))
            arrays = more
        except ForeignStateError:
            if isinstance(self.judge, AdaptedJudge):
                fitted["calibration"] = encode(self.judge.calibration, arrays)
        document = {"versions": versions(), "recipe": self.recipe.description.model_dump(mode="json"), "fitted": fitted}
        write_archive(Path(path), document, arrays)

    def key(self) -> str:
        """Whatever could change a verdict changes this."""
        data = digest(*(getattr(self.recipe, name) for name in ARRAYS))
        return hashed(self.recipe.description.model_dump(mode="json"), data, _code(self.recipe))

    def __repr__(self) -> str:
        return f"<Model {self.recipe.classifier.name} at {self.rate_hz:g} Hz: {', '.join(self.classes)}>"

    def prepared(self, name: str, values: ArrayLike, rate_hz: float) -> Floats:
        """A clip as the judge takes it: at the model's rate, without its offset or the zeros that pad it."""
        samples = np.asarray(values, dtype=float)
        if samples.ndim != 1:
            raise InputError(f"{name} has the shape {samples.shape}. Give the samples of one channel.")
        checked_waveforms(name, samples[None])
        sound = np.trim_zeros(taken_in(samples, rate_hz, self.rate_hz, self.lookout.detector.shortest_silence))
        if not np.ptp(samples) or not sound.size:
            raise InputError(f"{name}: is silent throughout. Give a recording of something.")
        return sound


def fit_model(
    config: ConfigSource,
    *,
    classifier: str | None = None,
    set: Mapping[str, Any] | Iterable[str] = (),
    plugins: Iterable[str | Path] = (),
) -> Model:
    """`jdc fit`, without the saving. The arguments are as for `run_experiment`."""
    load_plugins(plugins)
    return Model.fitted(Recipe.of(whole_lesson(config, overrides_of(set), classifier)))


def load_model(
    path: str | Path, *, plugins: Iterable[str | Path] = (), tell: Callable[[str], None] = lambda text: None
) -> Model:
    """Nothing is unpickled. What other code fitted is fitted again from the recipe, after a word to `tell`."""
    path = Path(path)
    load_plugins(plugins)
    document, arrays = read_archive(path)
    with blaming_damage(path):
        recipe = Recipe(Description.model_validate(document["recipe"]), *(arrays[name] for name in ARRAYS))
        if not recipe.is_consistent():
            raise ValueError("its arrays do not fit together")
        _check_settings(path, recipe)
        is_current = document["fitted"]["code"] == _code(recipe)
        fitted = {name: decode(state, arrays) for name, state in document["fitted"].items() if is_current}
        if is_current and not (
            isinstance(fitted["lookout"], Lookout) and isinstance(fitted.get("judge"), Judge | None)
        ):
            raise ValueError("its fitted parts are mixed up")
    if not is_current:
        tell(
            f"{path} was fitted by another version of jdc, its libraries or its plug-in, so it is being fitted again "
            f"from the data in it. To do that only once, run: jdc fit {path} --model NEW_FILE"
        )
        return Model.fitted(recipe)
    return Model(recipe, fitted.get("judge") or train_judge(recipe, fitted.get("calibration")), fitted["lookout"])


def check_destination(path: Path) -> None:
    check_replaceable(path, is_model, "a jdc model")


def _check_settings(path: Path, recipe: Recipe) -> None:
    try:
        recipe.classifier.check(recipe.description.classes)
    except InputError as error:
        raise InputError(f"{path}: {error} If it was fitted with --plugin, give that again.") from error


def _code(recipe: Recipe) -> str:
    return hashed(computing_code(), code_digest([Path(__file__).parent]), versions(), classifier_key(recipe.classifier))
