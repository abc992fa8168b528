from typing import Any, Literal

from pydantic import Field

from jdc_cli.datasets.settings import DatasetSettings


class GaussianSignalsSettings(DatasetSettings):
    """Synthetic: two Gaussian classes of 100 samples, about square and sine waves (Anderson, Table 3.1)."""

    kind = "gaussian-signals"
    implementation = "jdc_cli.datasets.gaussian_signals:GaussianSignals"

    means: Literal["close", "separated"] = Field(
        "close", description="`close`: a square and a sine wave. `separated`: square waves an octave apart."
    )
    train: int = Field(200, ge=4, le=10**6, description="Training signals, half of each class.")
    test: int = Field(1000, ge=2, le=10**7, description="Test signals in each repeat.")

    def default_features(self) -> dict[str, Any]:
        return {"kind": "samples"}
