from typing import Annotated

from pydantic import Field, PositiveFloat

from jdc_cli.channels.settings import ChannelSettings
from jdc_cli.kinds import UserPath

Side = Annotated[float, Field(ge=1.5, le=1000)]


class BellhopSettings(ChannelSettings):
    """Simulated: your own Bellhop arrivals. Each pair of source and receiver is a response."""

    kind = "bellhop"
    implementation = "jdc_cli.channels.bellhop:Bellhop"

    path: UserPath = Field(description="An ASCII `.arr` file, or a folder of them.")
    range_m: PositiveFloat | None = Field(None, description="Use only the receivers at this range. A list is swept.")
    duration_s: PositiveFloat | None = Field(
        None,
        description="Drop what arrives later than this after the first arrival. Default: keep 99.9% of the energy.",
    )


class RoomSettings(ChannelSettings):
    """Simulated: a rectangular room, with one source and a recorder at random positions."""

    kind = "room"
    implementation = "jdc_cli.channels.room:Room"

    size_m: tuple[Side, Side, Side] = Field((8, 6, 4), description="Length, width and height.")
    reverberation_s: PositiveFloat = Field(0.5, description="Time to decay by 60 dB.")
    positions: int = Field(40, ge=2, le=10**4, description="Places of the recorder. Each is an example or is tested.")
    microphones: int = Field(1, ge=1, le=4, description="On the recorder, 10 cm apart. Each gives a response.")
    seed: int = Field(0, description="Decides the positions, which are the same in every repeat.")
