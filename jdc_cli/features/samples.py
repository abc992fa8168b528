"""The samples themselves, in their own shape, on which a channel acts by convolution."""

from typing import Any

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.features.base import Features, Training
from jdc_cli.features.settings.samples import SamplesSettings
from jdc_cli.propagation.convolution import check_size


class Samples(Features):
    def __init__(self, settings: SamplesSettings, training: Training) -> None:
        check_size(training.window)
        self.window = training.window

    def of_signals(self, signals: Floats) -> Floats:
        return np.asarray(signals, dtype=float)

    def of_channels(self, responses: Floats, training: Training) -> Floats:
        return responses

    def of_noise(self, spectrum: Floats) -> Floats | float:
        return spectrum if np.ptp(spectrum) else float(spectrum.flat[0])

    def mixture(self, noiseless: Floats, noise: Floats) -> Floats:
        return np.array([noiseless, noise], dtype=float)

    def parameters(self) -> dict[str, Any]:
        return {"window": self.window[0]} if len(self.window) == 1 else {}
