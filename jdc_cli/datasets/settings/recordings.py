from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from jdc_cli.datasets.settings import DatasetSettings
from jdc_cli.kinds import OneOrMore, UserPath


class ClipSetSettings(DatasetSettings):
    """Keys of every finite set of clips."""

    classes: OneOrMore[str] | None = Field(None, description="Use only these classes.")
    min_per_class: PositiveInt = Field(1, description="Leave out the classes with fewer clips than this.")
    split: Literal["random", "leave-one-group-out"] = Field(
        "random",
        description="`random` deals whole groups anew in each repeat; `leave-one-group-out` tests each in turn.",
    )
    test_fraction: float = Field(0.3, gt=0, lt=1, description="The share of each class that a random split tests.")
    train_per_class: int | None = Field(
        None, ge=2, description="Instead, train on this many clips of each class, as nearly as whole groups allow."
    )
    receptions: int = Field(1, ge=1, le=10**4, description="Send each test clip through this many channels per repeat.")
    normalize: bool = Field(True, description="Scale clips to equal power, so that a recorder's gain tells nothing.")


class RecordedSettings(ClipSetSettings):
    """Keys of every set that can be read from files."""

    path: UserPath | None = Field(None, description="Real recordings in place of the synthesiser, as for `recordings`.")
    annotations: UserPath | None = Field(
        None, description="A Raven, Audacity or Praat file, or a folder of them. `path` is then their audio."
    )
    label_column: str | None = Field(None, description="The column, or TextGrid tier, that holds the labels.")
    group_by: str | None = Field(
        None,
        description="What stays on one side of a split: `recording`, `clip` or a column's name. "
        "Default: a manifest's `group`, or else the recording.",
    )
    rate_hz: float | None = Field(
        None, ge=1, le=10**7, description="Resample to this. Default: the files' lowest rate."
    )
    duration_s: PositiveFloat | None = Field(
        None, description="Longer clips keep their loudest stretch, and shorter ones are padded. Default: fits most."
    )
    audio_channel: PositiveInt | None = Field(
        None, description="Which channel to read, from 1. Default: a Raven table's, or the first of the strongest."
    )
    background: bool | None = Field(
        None, description="Add a class `background`, cut from between the annotations. Default: only in `jdc fit`."
    )
    test_path: UserPath | None = Field(
        None, description="Real received recordings to test on, laid out like `path`. No test channel is simulated."
    )
    test_annotations: UserPath | None = Field(None, description="The annotations of `test_path`.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for key, needed in (("annotations", "path"), ("test_path", "path"), ("test_annotations", "test_path")):
            if getattr(self, key) and not getattr(self, needed):
                raise ValueError(f"{key} needs {needed} as well")
        return self


class RecordingsSettings(RecordedSettings):
    """Your own clean recordings: class folders, a manifest, or long files with Raven, Audacity or Praat labels."""

    kind = "recordings"
    implementation = "jdc_cli.datasets.recordings:Recordings"

    path: UserPath = Field(
        description="A folder with a sub-folder per class, a manifest (`path,label`), or the audio of `annotations`."
    )
