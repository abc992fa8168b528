"""Settings of the classifiers. Every module here is imported, and each class that sets `kind` is registered."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from jdc_cli.kinds import Kind

View = Literal["features", "energies-and-total", "bins", "waveforms"]
"""What `X` and `channels` hold.

features: the config's features of the signals and of the responses.
energies-and-total: band energies, with each signal's total energy as a last column.
bins: complex DFT coefficients of the training signals; energies otherwise.
waveforms: signals and responses as they are, whatever the config's features.
"""
Domain = Literal["energies", "samples"]


class ClassifierSettings(Kind):
    """Each field but `label` is a parameter of the estimator, under the same name."""

    section = "classifier"
    domains: ClassVar[tuple[Domain, ...]] = ("energies", "samples")
    """The features that it can use, unless its view is of waveforms."""
    remark: ClassVar[str] = ""
    """What a reader must know to judge its curve. Tables and plots show it."""

    label: str | None = Field(None, min_length=1, description="Its name in tables and plots. Default: the kind.")

    @property
    def name(self) -> str:
        return self.label or self.kind

    def view(self) -> View:
        return "features"

    def oracle_facts(self) -> tuple[str, ...]:
        """Truths about the data that it is given, as keywords of `fit` and `predict`. The results name them."""
        return ()

    def build(self) -> Any:
        """A new estimator. The runner then sets `random_state`, `rate_hz` and the like, where it has them."""
        return self.load()(**{key: value for key, value in self if key != "label"})
