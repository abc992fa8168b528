"""Settings of the features. Every module here is imported, and each class that sets `kind` is registered."""

from typing import TYPE_CHECKING, ClassVar, Literal

from jdc_cli.kinds import Kind

if TYPE_CHECKING:
    from jdc_cli.features.base import Features, Training

Domain = Literal["energies", "samples"]
"""What features are, and so how a channel acts on them: as a product, or as a convolution."""


class FeatureSettings(Kind):
    section = "features"
    domain: ClassVar[Domain] = "energies"

    def fit(self, training: "Training") -> "Features":
        return self.load()(self, training)
