"""The training side of a trial. Nothing of the test side is passed in, so no classifier can learn from it."""

import inspect
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, blocks
from jdc_cli.classifiers.settings import ClassifierSettings, View
from jdc_cli.datasets.base import Clips
from jdc_cli.errors import InputError
from jdc_cli.experiment.oracles import EXPERIMENT_FACTS, clip_facts, experiment_fact
from jdc_cli.experiment.plugins import PluginSettings
from jdc_cli.experiment.power import PROBES
from jdc_cli.experiment.study import Study
from jdc_cli.features.bands import Bands
from jdc_cli.features.base import Features, Training
from jdc_cli.features.noise_floor import noise_variance
from jdc_cli.propagation.convolve import convolve
from jdc_cli.seeds import Seeds

# A run warns when the window keeps less of the received energy, or an arrivals file's octaves less of the signals'.
LEAST_IN_WINDOW, LEAST_NEAR_FREQUENCY = 0.9, 0.01


class Inputs(NamedTuple):
    clean: Any
    channels: Floats
    noise_power: Floats | float
    """For noise of unit variance."""


class Lesson:
    """Clean training clips and example channels, in each view that a classifier may ask for."""

    def __init__(self, study: Study, clips: Clips, examples: Floats, seeds: Seeds) -> None:
        self.study, self.clips, self.examples, self.seeds = study, clips, as_responses(examples, study), seeds
        self.training = Training(self.signals, clips.labels, study.dataset.rate_hz, study.window)
        self._inputs: dict[View, Inputs] = {}
        self._facts: dict[str, Any] = {}
        self._estimates: dict[float, float] = {}

    def signals(self) -> Iterator[Floats]:
        for block in blocks(len(self.clips), prod(self.study.window)):
            yield np.asarray(self.clips.read(block), dtype=float)

    @cached_property
    def features(self) -> Features:
        return self.study.config.features.fit(self.training)

    def teach(self, settings: ClassifierSettings, variance: Floats | float) -> Any:
        """A fitted estimator, for noise of this variance per sample. Waveform methods take several variances too."""
        view, config = settings.view(), self.study.config
        known: dict[str, Any] = {
            "random_state": self.seeds.integer("classifier"),
            "rate_hz": self.study.dataset.rate_hz,
            "metric": config.metric,
        }
        if view != "waveforms":
            known |= {"domain": config.features.domain} | self.features.parameters()
        estimator = _built(settings, known)
        clean, channels, unit_noise = self.inputs(view)
        gains_per_signal = view != "waveforms" and config.features.domain == "energies" and channels.ndim == 3
        if gains_per_signal and not getattr(estimator, "takes_gains_per_signal", False):
            channels = channels.mean(axis=0)
        optional = {"groups": self.clips.groups, "noise_spectrum": self.study.noise.spectrum()}
        extras = deepcopy(named_by(estimator.fit, optional)) | self.facts(settings)
        labels = np.array(self.study.dataset.classes)[self.clips.labels]
        # Copies, since an estimator that changed its input would change the next one's results.
        estimator.fit(clean.copy(), labels, channels=channels.copy(), noise_power=unit_noise * variance, **extras)
        return estimator

    def facts(self, settings: ClassifierSettings) -> dict[str, Any]:
        names = settings.oracle_facts()
        whole = [name for name in names if name in EXPERIMENT_FACTS]
        self._facts |= {name: experiment_fact(name, self) for name in whole if name not in self._facts}
        return {name: self._facts[name] for name in whole} | clip_facts(names, self.clips)

    def inputs(self, view: View) -> Inputs:
        if view not in self._inputs:
            self._inputs[view] = self._prepare(view)
        return self._inputs[view]

    def _prepare(self, view: View) -> Inputs:
        if view == "waveforms":
            return Inputs(self._of_each_signal(lambda signals: signals), self.examples, 1.0)
        features = self.features
        if view == "features":
            channels = features.of_channels(self.examples, self.training)
            unit_noise = features.of_noise(self.study.noise.spectrum())
            return Inputs(self._of_each_signal(features.of_signals), channels, unit_noise)
        plain = self.inputs("features")
        if view == "bins":
            assert isinstance(features, Bands)
            return plain._replace(clean=self._of_each_signal(features.coefficients))
        return plain._replace(clean=np.column_stack([plain.clean, self._of_each_signal(lambda x: np.vecdot(x, x))]))

    def _of_each_signal(self, function: Callable[[Floats], Any]) -> Any:
        return np.concatenate([function(signals) for signals in self.signals()])

    def noise_variance(self, snr_db: float | None) -> float:
        """Per sample. One variance serves all test signals, since one for each would tell its energy."""
        study, config = self.study, self.study.config
        if snr_db is None:
            assert config.source_level_db is not None and config.noise.level_db is not None
            power = study.meter.clean_energy(self._spectrum) / prod(study.dataset.shape)
            snr_db = config.source_level_db - config.noise.level_db
        else:
            power = self.received_power
        return power / 10 ** (snr_db / 10) / study.meter.noise_power(study.noise.spectrum())

    def estimated_variance(self, variance: float) -> float:
        """What section 6.4's estimate makes of that noise, in training signals that crossed the example channels."""
        if variance not in self._estimates:
            responses = self.examples[np.arange(len(self._probes)) % len(self.examples)]
            noise = self.study.noise.draw(len(responses), self.seeds.rng("noise estimate"), "train")
            recordings = convolve(self._probes, responses, self.study.window) + np.sqrt(variance) * noise
            self._estimates[variance] = float(np.median(noise_variance(recordings, self.study.noise.spectrum())))
        return self._estimates[variance]

    @cached_property
    def received_power(self) -> float:
        """The mean power per sample, over the window, of the training signals after the random channel."""
        meter = self.study.meter
        power = meter.received_energy(self._spectrum) * self._share_in_window / prod(self.study.window)
        if not power > 0 or not meter.noise_power(self.study.noise.spectrum()) > 0:
            raise InputError("No signal reaches the window in the band of the SNR. Widen window_s or snr_band_hz.")
        return power

    @property
    def warnings(self) -> list[str]:
        found = []
        if self._share_in_window < LEAST_IN_WINDOW:
            lost = round(1 - self._share_in_window, 1)
            found.append(
                f"The window cuts off about {lost:.0%} of the received energy. A longer window_s would keep it."
            )
        frequency_hz = getattr(self.study.channel, "frequency_hz", None)
        if frequency_hz and self.study.meter.share_near(frequency_hz, self._spectrum) < LEAST_NEAR_FREQUENCY:
            found.append(
                f"The arrivals were computed at {frequency_hz:g} Hz, outside the signals' band. "
                "Run Bellhop at a frequency that the signals have."
            )
        return found

    @cached_property
    def _spectrum(self) -> Floats:
        return self.study.meter.mean_spectrum(self.signals())

    @cached_property
    def _share_in_window(self) -> float:
        return self.study.meter.share_in_window(self._probes)

    @cached_property
    def _probes(self) -> Floats:
        """A few training signals from all over the set."""
        count = next(blocks(min(PROBES, len(self.clips)), prod(self.study.window) // 4)).stop
        rows = np.linspace(0, len(self.clips) - 1, count).astype(int)
        return np.concatenate([self.clips.read(slice(row, row + 1)) for row in rows], dtype=float)


def _built(settings: ClassifierSettings, known: dict[str, Any]) -> Any:
    if isinstance(settings, PluginSettings):
        return settings.build(**known)
    estimator = settings.build()
    for name in named_by(type(estimator), known).keys() - type(settings).model_fields.keys():
        setattr(estimator, name, known[name])
    return estimator


def as_responses(responses: Floats, study: Study) -> Floats:
    """A response of one sample serves images as well as signals."""
    return responses.reshape(*responses.shape, *[1] * (len(study.window) + 1 - responses.ndim))


def named_by(function: Callable[..., Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """The keywords that a function names."""
    names = inspect.signature(function).parameters
    return {name: value for name, value in keywords.items() if name in names}
