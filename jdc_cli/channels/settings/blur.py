from pydantic import Field

from jdc_cli.channels.settings import ChannelSettings


class BlurSettings(ChannelSettings):
    """Simulated, for images: straight motion or defocus, of random extent (Anderson 5.1.3)."""

    kind = "blur"
    implementation = "jdc_cli.channels.blur:Blur"

    extent: int = Field(5, ge=2, le=63, description="The longest streak and the widest disc, in pixels.")
    motion_share: float = Field(0.5, ge=0, le=1, description="The share of motion blurs. The rest are out of focus.")
