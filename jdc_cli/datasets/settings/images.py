from typing import Any

from pydantic import Field, PositiveInt

from jdc_cli.datasets.settings import DatasetSettings
from jdc_cli.kinds import UserPath


class ImagesSettings(DatasetSettings):
    """Small grey images: the 8 × 8 handwritten digits that come with scikit-learn, or a folder of your own."""

    kind = "images"
    implementation = "jdc_cli.datasets.images:Images"

    path: UserPath | None = Field(None, description="A folder with a sub-folder of images per class. Default: digits.")
    size: int | None = Field(
        None, ge=2, le=1024, description="Resize to this many pixels a side. Default: as they are, if all alike."
    )
    train_per_class: int | None = Field(None, ge=2, description="Training images of each class. Default: 70% of it.")
    test_per_class: PositiveInt | None = Field(None, description="At most this many test images. Default: the rest.")

    def default_features(self) -> dict[str, Any]:
        return {"kind": "samples"}
