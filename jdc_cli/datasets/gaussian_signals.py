"""Anderson's Gaussian signals (section 3.3.1 and Table 3.1)."""

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.datasets.base import Clips, Dataset, Split
from jdc_cli.datasets.settings.gaussian_signals import GaussianSignalsSettings
from jdc_cli.propagation.base import Gaussians
from jdc_cli.seeds import Seeds

LENGTH = 100


class GaussianSignals(Dataset):
    classes = ("class 1", "class 2")
    shape = (LENGTH,)
    synthetic = True

    def __init__(self, settings: GaussianSignalsSettings) -> None:
        self.settings = settings

    def moments(self) -> Gaussians:
        """The true mean and covariance of each class."""
        second = np.sign(_sine(6)) if self.settings.means == "separated" else _sine(3)
        lags = np.abs(np.subtract.outer(np.arange(LENGTH), np.arange(LENGTH)))
        smooth = np.exp([-lags / 20, -(lags**2) / 10])
        return Gaussians(np.array([np.sign(_sine(3)), second]) / 4, (np.eye(LENGTH) + smooth) / 100)

    def split(self, seeds: Seeds, fold: int) -> Split:
        train, test = self.settings.train, self.settings.test
        return Split(self.draw(train, seeds.rng("train")), self.draw(test, seeds.rng("test")))

    def draw(self, count: int, rng: np.random.Generator) -> Clips:
        labels, signals = np.arange(count) % 2, rng.standard_normal((count, LENGTH))
        for label, (mean, covariance) in enumerate(zip(*self.moments(), strict=True)):
            signals[label::2] = mean + signals[label::2] @ np.linalg.cholesky(covariance).T
        return Clips(labels, signals.__getitem__)


def _sine(cycles: int) -> Floats:
    """Rounded, so that its zero crossings have the sign zero on every machine."""
    return np.sin(2 * np.pi * cycles * np.arange(LENGTH) / LENGTH).round(12)
