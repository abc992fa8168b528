from typing import Literal, Self

from pydantic import Field, model_validator

from jdc_cli.datasets.settings.recordings import RecordedSettings
from jdc_cli.kinds import OneOrMore

SYNTHETIC_KEYS = ("voices", "vowels", "train", "test")


class VcvSettings(RecordedSettings):
    """Synthetic /b d g/ between two vowels (Chaudhari 5.4), or real words from `path`."""

    kind = "vcv"
    implementation = "jdc_cli.datasets.vcv:open_words"

    voices: OneOrMore[Literal["female", "male"]] = Field(("female", "male"), description="`female`, `male` or both.")
    vowels: OneOrMore[Literal["aa", "ih"]] = Field(("aa", "ih"), description="`aa`, `ih` or both.")
    train: int = Field(240, ge=6, le=10**5, description="Synthetic training words, a third of each consonant.")
    test: int = Field(240, ge=3, le=10**6, description="Synthetic test words in each repeat.")
    closure_tier: str | None = Field(
        None,
        description="The tier that marks each real word's closure, in a TextGrid named like its audio file. "
        "Default: closures are found from the dip in energy.",
    )

    @model_validator(mode="after")
    def _applicable(self) -> Self:
        for key, field in type(self).model_fields.items():
            if key != "path" and getattr(self, key) != field.default and (key in SYNTHETIC_KEYS) == bool(self.path):
                raise ValueError(f"{key} is for {'synthetic words, without' if self.path else 'real words, from'} path")
        return self
