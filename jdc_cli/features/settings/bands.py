from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from jdc_cli.features.settings import FeatureSettings
from jdc_cli.kinds import OneOrMore


class SubbandEnergySettings(FeatureSettings):
    """The energy at a few frequencies, named or picked from the training data (Anderson 1.2.3)."""

    kind = "subband-energy"
    implementation = "jdc_cli.features.bands:subband_energies"

    frequencies_hz: OneOrMore[PositiveFloat] | None = Field(None, description="The frequencies.")
    peaks: PositiveInt | None = Field(
        None, description="Instead, this many of the highest peaks of each class's training spectrum. Default: 2."
    )
    bandwidth_hz: NonNegativeFloat = Field(0, description="Average the bins in this width. 0 takes the nearest bin.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.frequencies_hz and self.peaks:
            raise ValueError("give frequencies_hz or peaks, not both")
        return self


class FilterbankSettings(FeatureSettings):
    """The mean energy in each of a bank of adjoining bands."""

    kind = "filterbank"
    implementation = "jdc_cli.features.bands:filterbank"

    bands: int = Field(32, ge=1, le=1024, description="How many bands.")
    spacing: Literal["mel", "linear"] = Field("mel", description="`mel` or `linear`.")
    low_hz: NonNegativeFloat = Field(0, description="The lowest band's lower edge.")
    high_hz: PositiveFloat | None = Field(None, description="The highest band's upper edge. Default: Nyquist.")

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if self.high_hz and self.high_hz <= self.low_hz:
            raise ValueError("high_hz must be above low_hz")
        return self
