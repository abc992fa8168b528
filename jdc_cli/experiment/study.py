"""A config with its dataset, channel and noise opened: all that a worker needs, wherever it runs."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

from scipy.fft import next_fast_len

from jdc_cli.channels.base import ChannelSource
from jdc_cli.channels.noise import NoiseSource
from jdc_cli.datasets.base import Dataset
from jdc_cli.errors import InputError
from jdc_cli.experiment.config import DEFAULT_SNRS_DB, Config
from jdc_cli.experiment.power import PowerMeter
from jdc_cli.kinds import Kind
from jdc_cli.propagation.convolve import full_shape
from jdc_cli.seeds import Seeds

LONGEST_WINDOW = 1 << 24


class Sources:
    """Opens each source once, however many variants name it."""

    def __init__(self) -> None:
        self._opened: dict[str, Any] = {}

    def open(self, settings: Kind, *arguments: Any) -> Any:
        key = repr((settings, arguments))
        if key not in self._opened:
            self._opened[key] = settings.open(*arguments)  # type: ignore[attr-defined]
        return self._opened[key]


@dataclass(eq=False)
class Study:
    config: Config
    dataset: Dataset
    channel: ChannelSource
    noise: NoiseSource
    window: tuple[int, ...]
    """The shape of a received signal."""

    @classmethod
    def open(cls, config: Config, sources: Sources | None = None) -> "Study":
        sources = sources or Sources()
        dataset = sources.open(config.dataset)
        channel = sources.open(config.channel, dataset.rate_hz)
        window = _window(config, dataset, _response_shape(config, dataset, channel))
        _check_band(config, dataset)
        for classifier in config.classifiers:
            classifier.check(dataset.classes)
        return cls(config, dataset, channel, sources.open(config.noise, dataset.rate_hz, window), window)

    @property
    def snrs_db(self) -> list[float | None]:
        """A single None where the data decide the SNR."""
        if self.config.snr_db:
            return list(self.config.snr_db)
        decided = self.config.source_level_db is not None or self.dataset.test_is_received
        return [None] if decided else list(DEFAULT_SNRS_DB)

    @property
    def draws(self) -> list[tuple[int, int]]:
        """Each repeat and fold."""
        return [(repeat, fold) for repeat in range(self.config.repeats) for fold in range(self.dataset.folds)]

    @property
    def synthetic(self) -> list[str]:
        adds_noise = not self.dataset.test_is_received or bool(self.config.snr_db)
        simulated = {
            "signals": self.dataset.synthetic,
            "channels": self.channel.synthetic,
            "noise": self.noise.synthetic and adds_noise,
        }
        return [part for part, is_simulated in simulated.items() if is_simulated]

    @property
    def notes(self) -> list[str]:
        return [*self.dataset.notes, *self.channel.notes, *self.noise.notes]

    @property
    def warnings(self) -> list[str]:
        return [*self.dataset.warnings, *self.channel.warnings, *self.noise.warnings]

    @cached_property
    def digests(self) -> dict[str, str]:
        return {"dataset": self.dataset.digest(), "channel": self.channel.digest(), "noise": self.noise.digest()}

    @cached_property
    def meter(self) -> PowerMeter:
        config = self.config
        return PowerMeter(
            self.channel,
            self.dataset.shape,
            self.window,
            self.dataset.rate_hz,
            config.snr_band_hz,
            Seeds(config.seed, "power"),
        )


def _response_shape(config: Config, dataset: Dataset, channel: ChannelSource) -> tuple[int, ...]:
    if prod(channel.shape) == 1:
        return (1,) * len(dataset.shape)
    if len(channel.shape) != len(dataset.shape):
        forms = {1: "signals", 2: "images"}
        raise InputError(
            f"channel: {config.channel.kind} acts on {forms[len(channel.shape)]}, but the dataset "
            f"{config.dataset.kind} holds {forms[len(dataset.shape)]}. Choose another channel."
        )
    return channel.shape


def _window(config: Config, dataset: Dataset, response: tuple[int, ...]) -> tuple[int, ...]:
    window = full_shape(dataset.shape, response)
    if config.window_s:
        if dataset.rate_hz is None or dataset.test_is_received:
            raise InputError("window_s: applies to sound that crosses a simulated channel. Remove it.")
        window = (round(config.window_s * dataset.rate_hz),)
        if window[0] < dataset.shape[0]:
            raise InputError(f"window_s: must cover a clean signal, {dataset.shape[0] / dataset.rate_hz:g} s.")
    elif dataset.window:
        window = (dataset.window,)
    elif dataset.rate_hz and config.features.domain == "energies":
        window = (next_fast_len(window[0], real=True),)
    if prod(window) > LONGEST_WINDOW:
        raise InputError(
            f"A received signal would have {prod(window):,} samples, and the limit is {LONGEST_WINDOW:,}. "
            "Lower dataset.rate_hz, dataset.duration_s or window_s."
        )
    return window


def _check_band(config: Config, dataset: Dataset) -> None:
    if config.source_level_db is not None and dataset.test_is_received:
        raise InputError("source_level_db: the level of real received recordings cannot be set. Remove it.")
    if not config.snr_band_hz:
        return
    if dataset.rate_hz is None:
        raise InputError("snr_band_hz: needs sound with a sample rate, which this dataset is not. Remove it.")
    if config.snr_band_hz[1] > dataset.rate_hz / 2:
        raise InputError(
            f"snr_band_hz: {config.snr_band_hz[1]:g} Hz is above the Nyquist frequency, {dataset.rate_hz / 2:g} Hz. "
            "Lower it, or raise dataset.rate_hz."
        )
