from pydantic import Field

from jdc_cli.channels.settings import ChannelSettings
from jdc_cli.kinds import UserPath


class FilesSettings(ChannelSettings):
    """Your own impulse responses, in audio or SOFA files. Each channel of a file is a response."""

    kind = "files"
    implementation = "jdc_cli.channels.files:ResponseFiles"

    path: UserPath = Field(description="A file, or a folder of them.")
    align: bool = Field(True, description="Remove each response's leading delay.")


class NoChannelSettings(ChannelSettings):
    """No channel: the signals only get noise."""

    kind = "none"
    implementation = "jdc_cli.channels.none:NoChannel"
