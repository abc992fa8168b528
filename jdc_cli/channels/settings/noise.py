from pydantic import Field, PositiveFloat

from jdc_cli.channels.settings import NoiseSettings
from jdc_cli.kinds import UserPath


class WhiteNoiseSettings(NoiseSettings):
    """Gaussian noise with the same power at every frequency."""

    kind = "white"
    implementation = "jdc_cli.channels.noise:WhiteNoise"


class ColouredNoiseSettings(NoiseSettings):
    """Gaussian noise whose power falls with frequency, as the sea's does."""

    kind = "coloured"
    implementation = "jdc_cli.channels.noise:ColouredNoise"

    exponent: float = Field(1, ge=-4, le=4, description="Power goes as 1/f to this power: 1 is pink, 2 is brown.")
    corner_hz: PositiveFloat = Field(20, description="Below this the spectrum is flat.")


class NoiseFilesSettings(NoiseSettings):
    """Your own noise recordings. Training and test take separate spans of them."""

    kind = "files"
    implementation = "jdc_cli.channels.recorded_noise:RecordedNoise"

    path: UserPath = Field(description="An audio file, or a folder of them.")
