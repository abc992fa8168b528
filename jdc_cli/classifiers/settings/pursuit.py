from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from jdc_cli.classifiers.settings import PriorSettings, View
from jdc_cli.errors import InputError
from jdc_cli.kinds import OneOrMore

Models = Literal["learned", "induced", "formants"]
Waiting = Literal["expected", "sampled"]
Measure = Literal["log-waiting", "discriminant", "waiting-per-energy", "waiting-per-atom", "distance"]
Part = Literal["F1-to", "F1-from", "F2-to", "F2-from"]
Seconds = Annotated[float, Field(gt=0, le=10)]

FORMANT_FACTS = ("voice_and_vowel", "vowel_formants_hz", "transition_times_s")
# What a key that is left out means. A key that is missing here does not apply to those models.
LEARNED: dict[str, Any] = {"beta": 0.003, "scales_s": None}
RACED: dict[str, Any] = {
    "beta": 0.01,
    "graded": True,
    "frame_s": 0.064,
    "scales_s": (0.008,),
    "atoms": 1,
    "waiting": "expected",
    "cap": 1000.0,
    "shared_path": True,
    "refine": False,
    "averaging_s": 0.0,
    "width_hz": 50.0,
    "measure": "log-waiting",
    "stop_lead": None,
}
DEFAULTS: dict[Models, dict[str, Any]] = {
    "learned": LEARNED,
    "induced": RACED | {"frame_s": 0.032},
    "formants": RACED | {"parts": ("F1-to", "F1-from", "F2-to", "F2-from")},
}
LITERAL: dict[str, Any] = {
    "beta": 0.4,
    "graded": False,
    "frame_s": 0.016,
    "scales_s": tuple(2**power / 16000 for power in range(1, 8)),
    "atoms": 20,
    "waiting": "sampled",
    "cap": 200.0,
    "shared_path": False,
    "refine": True,
    "measure": "discriminant",
}


class PursuitSettings(PriorSettings):
    """Probabilistic Pursuit: the class whose priors find matching Gabor atoms soonest (Chaudhari 5.3)."""

    kind = "pursuit"
    implementation = "jdc_cli.classifiers.pursuit:Pursuit"

    models: Models | None = Field(
        None,
        description="`learned` (the default) and `induced` come from training sounds. `formants` (the default if "
        "`literal`) needs dataset `vcv`. The defaults of the keys below depend on it: see docs/pursuit.md.",
    )
    literal: bool = Field(False, description="Take the thesis's method for every key that is left out.")
    beta: float | None = Field(None, gt=0, lt=1, description="A candidate must reach this share of the best match.")
    graded: bool | None = Field(None, description="Give each draw its own threshold, log-uniform from `beta` to 1.")
    frame_s: Seconds | None = Field(None, description="The length of a frame.")
    scales_s: OneOrMore[Seconds] | None = Field(None, description="The atoms' scales, each at most half a frame.")
    atoms: int | None = Field(None, ge=1, le=1000, description="The most atoms in a frame.")
    waiting: Waiting | None = Field(None, description="`sampled` draws each waiting time; `expected` takes its mean.")
    cap: float | None = Field(None, ge=1, description="The longest wait, in draws.")
    shared_path: bool | None = Field(None, description="Measure all classes on the residuals of one Matching Pursuit.")
    refine: bool | None = Field(None, description="Move each atom off the lattice, to a local best match.")
    averaging_s: float | None = Field(None, ge=0, description="Average matches over time, with this deviation.")
    width_hz: PositiveFloat | None = Field(None, description="A prior's standard deviation across frequency.")
    measure: Measure | None = Field(
        None,
        description="`log-waiting`; the thesis's `discriminant`; or one of its terms: `waiting-per-energy`, "
        "`waiting-per-atom`, `distance`.",
    )
    parts: OneOrMore[Part] | None = Field(
        None, description="Pool only these of `F1-to`, `F1-from`, `F2-to`, `F2-from`."
    )
    stop_lead: PositiveFloat | None = Field(None, description="Decide as soon as one class's score leads by this much.")

    @property
    def source(self) -> Models:
        return self.models or ("formants" if self.literal else "learned")

    def resolved(self) -> dict[str, Any]:
        """The value of each key that applies."""
        defaults = DEFAULTS[self.source] | (LITERAL if self.literal else {})
        return {key: value if getattr(self, key) is None else getattr(self, key) for key, value in defaults.items()}

    @model_validator(mode="after")
    def _applicable(self) -> Self:
        if self.literal and self.source == "learned":
            raise ValueError("literal needs models: formants or induced, since learned models are not the thesis's")
        for key in DEFAULTS["formants"]:
            if getattr(self, key) is not None and key not in DEFAULTS[self.source]:
                raise ValueError(f"{key} does not apply to {self.source} models. Remove it, or set models: formants")
        if self.priors != "uniform" and self.source != "learned":
            raise ValueError(f"priors does not apply to {self.source} models, whose scores are not probabilities")
        values = self.resolved()
        if "frame_s" in values and 2 * max(values["scales_s"]) > values["frame_s"]:
            raise ValueError(f"frame_s must be at least twice the largest of scales_s, {max(values['scales_s']):g} s")
        return self

    def view(self) -> View:
        return "waveforms"

    def oracle_facts(self) -> tuple[str, ...]:
        return FORMANT_FACTS if self.source == "formants" else ()

    def check(self, classes: Sequence[str]) -> None:
        super().check(classes)
        if self.source == "formants":
            consonants_of(classes)


def consonants_of(classes: Sequence[str]) -> tuple[str, ...]:
    """The voiced stop that each class's name holds, as `aba` holds b."""
    found = ["".join(stop for stop in "bdg" if stop in str(name).lower()) for name in classes]
    if any(len(stop) != 1 for stop in found) or len(set(found)) < len(found):
        raise InputError(
            "pursuit: formant models need classes that are named after b, d and g, such as aba, ada and aga. "
            "Choose those with dataset.classes, or set models: learned."
        )
    return tuple(found)
