"""Settings of the datasets. Every module here is imported, and each class that sets `kind` is registered."""

from typing import TYPE_CHECKING, Any

from jdc_cli.kinds import Kind

if TYPE_CHECKING:
    from jdc_cli.datasets.base import Dataset


class DatasetSettings(Kind):
    section = "dataset"

    def default_features(self) -> dict[str, Any]:
        """The `features` section for a config that has none."""
        return {"kind": "filterbank"}

    def open(self) -> "Dataset":
        return self.load()(self)
