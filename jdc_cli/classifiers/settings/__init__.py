"""Settings of the classifiers. Every module here is imported, and each class that sets `kind` is registered."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field, PositiveFloat

from jdc_cli.errors import InputError
from jdc_cli.features.settings import Domain
from jdc_cli.kinds import Kind

View = Literal["features", "energies-and-total", "bins", "waveforms"]
"""What `X` and `channels` hold.

features: the config's features of the signals and of the responses.
energies-and-total: band energies, with each signal's total energy as a last column.
bins: complex DFT coefficients of the training signals; energies otherwise.
waveforms: signals and responses as they are, whatever the config's features.
"""
Metric = Literal["balanced_accuracy", "accuracy"]
Priors = Literal["uniform", "empirical"] | dict[str, PositiveFloat]
Search = Literal["halving", "exhaustive"]

FOLDS = 10


class ClassifierSettings(Kind):
    """Each field but `label` is a parameter of the estimator, under the same name."""

    section = "classifier"
    domains: ClassVar[tuple[Domain, ...]] = ("energies", "samples")
    """The features that it can use, unless its view is of waveforms."""
    remark: ClassVar[str] = ""
    """What a reader must know to judge its curve. Tables and plots show it."""

    is_limit: ClassVar[bool] = False
    """It is drawn as a bound on the others, and never ranked with them."""

    label: str | None = Field(None, min_length=1, description="Its name in tables and plots. Default: the kind.")

    @property
    def name(self) -> str:
        return self.label or self.kind

    def view(self) -> View:
        return "features"

    def oracle_facts(self) -> tuple[str, ...]:
        """Truths about the data that it is given, as keywords of `fit` and `predict`. The results name them."""
        return ()

    def check(self, classes: Sequence[str]) -> None:
        """Raise an InputError, before any long work, if these settings cannot serve a dataset with these classes."""

    def bytes_needed(self, signals: int, examples: int, features: int) -> int:
        """About how much memory a fit takes beyond its input, so that a hopeless one is refused at once."""
        return 0

    def build(self) -> Any:
        """A new estimator. The runner then sets `random_state`, `rate_hz` and the like, where it has them."""
        return self.load()(**{key: value for key, value in self if key != "label"})


class PriorSettings(ClassifierSettings):
    priors: Priors = Field(
        "uniform", description="Of the classes: `uniform`, `empirical`, or a number for each by name."
    )

    def check(self, classes: Sequence[str]) -> None:
        if isinstance(self.priors, dict) and set(self.priors) != set(classes):
            raise InputError(
                f"classifier {self.name}: priors must name each class, and no other: {', '.join(classes)}."
            )


class TunedSettings(PriorSettings):
    search: Search = Field("halving", description="`halving` drops hopeless settings early; `exhaustive` does not.")
    folds: int = Field(FOLDS, ge=2, description="Folds of the search. Fewer are used when the data are few.")
