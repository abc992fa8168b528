from typing import Any, Literal

from pydantic import Field

from jdc_cli.datasets.settings import DatasetSettings

RATE_HZ = 4000.0


class NarrowbandSettings(DatasetSettings):
    """Synthetic: two classes of transients with two resonances of random damping (Anderson 4.3)."""

    kind = "narrowband"
    implementation = "jdc_cli.datasets.narrowband:Narrowband"

    difficulty: Literal["easy", "medium", "hard"] = Field("hard", description="`easy`, `medium` or `hard`.")
    train: int = Field(200, ge=4, le=10**6, description="Training signals, half of each class.")
    test: int = Field(1800, ge=2, le=10**7, description="Test signals in each repeat.")
    poles_hz: tuple[float, float] = Field((40, 400), description="The two resonances, which are the default features.")

    def default_features(self) -> dict[str, Any]:
        return {"kind": "subband-energy", "frequencies_hz": list(self.poles_hz)}
