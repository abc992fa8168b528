"""Settings of channels and noise. Every module here is imported, and each class that sets `kind` is registered."""

from typing import TYPE_CHECKING

from pydantic import Field, PositiveInt

from jdc_cli.kinds import Kind

if TYPE_CHECKING:
    from jdc_cli.channels.base import ChannelSource
    from jdc_cli.channels.noise import NoiseSource


class ChannelSettings(Kind):
    section = "channel"

    examples: PositiveInt | None = Field(
        None, description="Responses that the classifiers see: 20, or half of a smaller set. The rest are for testing."
    )
    normalize: bool = Field(False, description="Scale each response to unit energy, so that far is not quieter.")
    probe_snr_db: float | None = Field(
        None, ge=-100, le=300, description="Show the classifiers examples estimated from chirps recorded at this SNR."
    )

    def open(self, rate_hz: float | None) -> "ChannelSource":
        return self.load()(self, rate_hz)


class NoiseSettings(Kind):
    section = "noise"

    estimate: bool = Field(
        False, description="Give the classifiers a noise power estimated from noisy recordings, not the true one."
    )
    level_db: float | None = Field(
        None, ge=-300, le=300, description="dB re 1 µPa. With `source_level_db` it replaces `snr_db`."
    )

    def open(self, rate_hz: float | None, window: tuple[int, ...]) -> "NoiseSource":
        return self.load()(self, rate_hz, window)
