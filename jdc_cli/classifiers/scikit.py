"""Any scikit-learn classifier, trained on clean or on channel-augmented features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler
from sklearn.utils.discovery import all_estimators
from sklearn.utils.validation import has_fit_parameter

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.base import TunedClassifier, estimator
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.classifiers.tuning import Setting, grid_of
from jdc_cli.errors import InputError, suggest

# In units where the mean band energy is one, so that an empty band has a finite logarithm.
ENERGY_FLOOR = 1e-12


@cache
def _known_classifiers() -> dict[str, type]:
    return dict(all_estimators(type_filter="classifier"))


@dataclass
class EstimatorRule:
    logarithm: bool
    scaler: StandardScaler
    models: list[Any]
    used: Ints
    """The received features that the models know. Those trained on clean samples have never seen a channel's tail."""

    def scores(self, received: Floats) -> Floats:
        features = self.scaler.transform(_compressed(received[:, self.used], self.logarithm))
        return np.array([_scores_of(model, features) for model in self.models])


def _compressed(features: Floats, logarithm: bool) -> Floats:
    return np.log(features + ENERGY_FLOOR) if logarithm else features


def _scores_of(model: Any, features: Floats) -> Floats:
    if hasattr(model, "decision_function"):
        scores = model.decision_function(features)
        return scores if scores.ndim == 2 else np.stack([-scores, scores], axis=1)
    if hasattr(model, "predict_proba"):
        return model.predict_proba(features)
    return np.eye(len(model.classes_))[model.predict(features)]


@estimator
class SklearnClassifier(TunedClassifier):
    """`estimator` is an instance, or the name of a class in scikit-learn. Lists in `params` are cross-validated."""

    estimator: Any = "LogisticRegression"
    params: Mapping[str, Any] | None = None
    training: Literal["augmented", "clean"] = "augmented"
    log: bool = True

    def check(self) -> None:
        """Refuse an unknown estimator, parameter or value without fitting anything."""
        for setting in grid_of(self._candidates()):
            try:
                self._model(setting, seed=0)._validate_params()
            except (TypeError, ValueError) as error:
                raise InputError(f"classifier sklearn: {error}") from error

    def _candidates(self) -> Mapping[str, Any]:
        return self.params or {}

    def _model(self, setting: Setting, seed: int) -> Any:
        model = self.estimator
        if isinstance(model, str):
            package, _, name = model.rpartition(".")
            if name not in _known_classifiers() or package.partition(".")[0] not in ("", "sklearn"):
                raise InputError(
                    f"'{model}' is not a classifier of scikit-learn. {suggest(name, _known_classifiers())}"
                )
            model = _known_classifiers()[name]()
        known = model.get_params()
        if unknown := sorted(setting.keys() - known.keys()):
            raise InputError(f"{type(model).__name__} has no parameter '{unknown[0]}'. {suggest(unknown[0], known)}")
        seeded = {key: seed for key, value in known.items() if key.endswith("random_state") and value is None}
        return clone(model).set_params(**seeded | setting)

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        features, each = problem.clean, 1
        if self.training == "augmented":
            each = problem.propagation.examples
            features = problem.propagation.add_noise(problem.virtual_examples(each), problem.seeds.rng("noise"))
        logarithm = self.log and self.domain == "energies"
        scaler = StandardScaler()
        features = scaler.fit_transform(_compressed(features, logarithm))
        models = [self._model(setting, problem.seeds.integer("estimator")) for setting in path]
        for model in models:
            weighted = has_fit_parameter(model, "sample_weight") and not np.allclose(problem.weights, 1)
            extra = {"sample_weight": problem.weights.repeat(each)} if weighted else {}
            model.fit(features, problem.labels.repeat(each), **extra)
        used = np.arange(features.shape[1]) if self.training == "augmented" else problem.propagation.aligned()
        return EstimatorRule(logarithm, scaler, models, used)
