from typing import Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from jdc_cli.channels.settings import ChannelSettings


class ShallowWaterSettings(ChannelSettings):
    """Simulated: multipath in a flat sea, from a source at a random place to one receiver (Anderson 4.3)."""

    kind = "shallow-water"
    implementation = "jdc_cli.channels.shallow_water:ShallowWater"

    water_depth_m: float = Field(150, ge=1, description="Depth of the sea. Sources are uniform over it.")
    receiver_depth_m: PositiveFloat = Field(50, description="Depth of the receiver.")
    side_m: PositiveFloat = Field(
        2000, description="Sources are uniform over a square of this side about the receiver."
    )
    min_range_m: PositiveFloat = Field(50, description="No source is nearer than this, horizontally.")
    range_m: PositiveFloat | None = Field(None, description="Instead, every source is at this range. A list is swept.")
    wind_km_h: NonNegativeFloat = Field(15, description="Wind speed, which roughens the surface.")
    sound_speed_m_s: float = Field(1500, ge=100, description="In the water, at every depth.")
    bottom_speed_ratio: PositiveFloat = Field(1.337, description="Sound speed in the bottom over that in the water.")
    bottom_density_ratio: PositiveFloat = Field(2.492, description="Density of the bottom over that of the water.")
    bottom_loss: NonNegativeFloat = Field(0.017, description="Imaginary over real part of the bottom's wavenumber.")
    duration_s: PositiveFloat | None = Field(
        None, description="Length of a response. Default: room for all paths that the bottom traps, and 0.5 s or more."
    )

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.receiver_depth_m >= self.water_depth_m:
            raise ValueError("receiver_depth_m must be less than water_depth_m")
        if self.min_range_m > self.side_m / 2:
            raise ValueError("min_range_m must be at most half of side_m")
        return self
