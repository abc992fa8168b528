from typing import Any

from pydantic import Field

from jdc_cli.datasets.settings.recordings import RecordedSettings

SEED = "Decides the synthetic set, which is the same in every repeat."


class BowheadSettings(RecordedSettings):
    """Synthetic, unless given a path: 15 and 9 end notes of two bowhead whales (Anderson 6.3)."""

    kind = "bowhead"
    implementation = "jdc_cli.datasets.bowhead:open_bowhead"

    seed: int = Field(0, description=SEED)

    def default_features(self) -> dict[str, Any]:
        return {"kind": "subband-energy", "peaks": 2}


class TrumpetSettings(RecordedSettings):
    """Synthetic, unless given a path: two players' concert F on trumpet and cornet (Anderson 6.4)."""

    kind = "trumpet"
    implementation = "jdc_cli.datasets.trumpet:open_trumpet"

    takes: int = Field(10, ge=2, le=1000, description="Synthetic notes per class. Each is a group of two stereo twins.")
    seed: int = Field(0, description=SEED)

    def default_features(self) -> dict[str, Any]:
        return {"kind": "subband-energy", "frequencies_hz": [349, 698, 1048, 1397, 1746, 347, 351]}
