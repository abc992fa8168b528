"""The typed config of one experiment."""

from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, InstanceOf, NonNegativeFloat, PositiveFloat, model_validator

from jdc_cli.channels.settings import ChannelSettings, NoiseSettings
from jdc_cli.classifiers.settings import ClassifierSettings, Metric
from jdc_cli.datasets.settings import DatasetSettings
from jdc_cli.features.settings import FeatureSettings
from jdc_cli.kinds import Kind, Settings

DEFAULT_SNRS_DB = (-10.0, -5.0, 0.0, 5.0, 10.0)
DEFAULT_CLASSIFIERS = ["joint-bayes", "joint-qda", "local-joint-qda", "sklearn", "agnostic-svm"]
MOST_SNRS, HIGHEST_DB = 1000, 300


def _snr_points(spec: Any) -> list[float]:
    """In rising order, from a number, `start:stop:step`, a comma list, a mapping, or a list of those."""
    if isinstance(spec, list | tuple):
        return sorted({point for item in spec for point in _snr_points(item)})
    if isinstance(spec, dict):
        if set(spec) != {"start", "stop", "step"}:
            raise ValueError("as a mapping it takes start, stop and step, and nothing else")
        spec = "{start}:{stop}:{step}".format_map(spec)
    text = str(spec).replace("−", "-").replace("–", "-")
    if "," in text:
        return _snr_points(text.strip("[]").split(","))
    try:
        # Decimals make 0:0.3:0.1 end at exactly 0.3.
        numbers = [Decimal(part) for part in text.split(":")]
        start, stop, step = (numbers[0], numbers[0], Decimal(1)) if len(numbers) == 1 else numbers
    except (InvalidOperation, ValueError):
        raise ValueError(f"'{spec}' is not a number, a list or start:stop:step, such as -10:10:2") from None
    if not all(number.is_finite() and number.copy_abs() <= HIGHEST_DB for number in numbers):
        raise ValueError(f"'{spec}' must lie within ±{HIGHEST_DB} dB")
    if step == 0 or (stop - start) * step < 0:
        raise ValueError(f"in '{spec}' the step does not lead from start to stop. The order is start:stop:step")
    if abs(stop - start) >= MOST_SNRS * abs(step):
        raise ValueError(f"'{spec}' has more than {MOST_SNRS} points. Use a larger step")
    return sorted(float(start + index * step) + 0.0 for index in range(int((stop - start) / step) + 1))


SnrPoints = Annotated[tuple[float, ...], BeforeValidator(_snr_points), Field(min_length=1)]


class Config(Settings):
    name: str = Field(description="Names the results folder. Default: the file's stem.")
    seed: int = Field(0, description="Every random draw follows from it.")
    repeats: int = Field(
        5, ge=1, le=10**6, description="Independent draws of training set, example channels, test set and noise."
    )
    dataset: InstanceOf[DatasetSettings] = Field(description="The clean, labelled signals.")
    channel: InstanceOf[ChannelSettings] = Field(description="What the test signals cross.")
    features: InstanceOf[FeatureSettings] = Field(description="What the classifiers see. Each dataset has a default.")
    noise: InstanceOf[NoiseSettings] = Field(description="What is added. Default: `white`.")
    snr_db: SnrPoints | None = Field(
        None, description="A number, a list, `-10:10:2` or `{start, stop, step}`, stop included. Default: `-10:10:5`."
    )
    snr_band_hz: tuple[NonNegativeFloat, PositiveFloat] | None = Field(
        None, description="`[LOW, HIGH]`: measure SNR, source level and noise level in this band alone."
    )
    source_level_db: float | None = Field(
        None,
        ge=-HIGHEST_DB,
        le=HIGHEST_DB,
        description="dB re 1 µPa at 1 m. With `noise.level_db` it replaces `snr_db`.",
    )
    window_s: PositiveFloat | None = Field(
        None, description="Time observed per received signal. Default: the dataset's, or room for the whole tail."
    )
    metric: Metric = Field(
        "balanced_accuracy", description="`balanced_accuracy` or `accuracy`. It drives tuning, tests and plots."
    )
    usable_accuracy: float = Field(0.8, gt=0, le=1, description="The summary says where each classifier crosses this.")
    classifiers: tuple[InstanceOf[ClassifierSettings], ...] = Field(
        min_length=1, description=f"Default: those of `{'`, `'.join(DEFAULT_CLASSIFIERS)}` that suit the features."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = [classifier.name for classifier in self.classifiers]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"classifiers: two are called '{twice}'. Give each a label of its own")
        for classifier in self.classifiers:
            domains = ("energies",) if classifier.view() == "bins" else classifier.domains
            if classifier.view() != "waveforms" and self.features.domain not in domains:
                raise ValueError(
                    f"classifiers: {classifier.name} works on {' or '.join(domains)}, but features: "
                    f"{self.features.kind} gives {self.features.domain}. Change the features or drop the classifier"
                )
        if self.snr_band_hz and self.snr_band_hz[0] >= self.snr_band_hz[1]:
            raise ValueError("snr_band_hz: give the lower edge first")
        if (self.source_level_db is None) != (self.noise.level_db is None):
            raise ValueError("source_level_db and noise.level_db go together. Give both, or use snr_db")
        if self.source_level_db is not None and (self.snr_db or self.channel.normalize):
            raise ValueError("source_level_db lets the channel's loss set the SNR. Remove snr_db and channel.normalize")
        return self

    def as_config(self) -> dict[str, Any]:
        """The mapping that gives this config again."""
        return {key: _plain(value) for key, value in self if value is not None}


def _plain(value: Any) -> Any:
    if isinstance(value, Kind):
        return value.as_config()
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
