"""Anderson's narrowband signals (section 4.3 and Table 4.1)."""

import numpy as np
from scipy import fft

from jdc_cli.arrays import Complexes, Floats, Ints
from jdc_cli.datasets.base import Clips, Dataset, Split
from jdc_cli.datasets.settings.narrowband import RATE_HZ, NarrowbandSettings
from jdc_cli.errors import InputError
from jdc_cli.seeds import Seeds

LENGTH = 5000
# The radii of the two poles are Gaussian, with these moments for class 1 and class 2.
MEAN_RADII = {
    "easy": [[0.965, 0.875], [0.875, 0.948]],
    "medium": [[0.945, 0.875], [0.879, 0.948]],
    "hard": [[0.945, 0.905], [0.909, 0.948]],
}
RADIUS_COVARIANCES = np.array([[[1.00e-6, 0.99e-6], [0.99e-6, 9.00e-6]], [[6.00e-4, -0.80e-4], [-0.80e-4, 1.00e-4]]])


class Narrowband(Dataset):
    classes = ("class 1", "class 2")
    shape = (LENGTH,)
    rate_hz = RATE_HZ
    window = LENGTH
    synthetic = True

    def __init__(self, settings: NarrowbandSettings) -> None:
        if not all(0 < pole < RATE_HZ / 2 for pole in settings.poles_hz):
            raise InputError(f"dataset.poles_hz: must lie between 0 and the Nyquist frequency, {RATE_HZ / 2:g} Hz.")
        self.settings = settings

    def split(self, seeds: Seeds, fold: int) -> Split:
        return Split(
            self.draw(self.settings.train, seeds.rng("train")), self.draw(self.settings.test, seeds.rng("test"))
        )

    def draw(self, count: int, rng: np.random.Generator) -> Clips:
        labels = np.arange(count) % 2
        radii = self.radii(labels, rng)
        return Clips(labels, lambda rows: fft.irfft(self.spectra(radii[rows]), LENGTH))

    def radii(self, labels: Ints, rng: np.random.Generator) -> Floats:
        """(signals, 2). A draw that would make the signal grow is drawn again."""
        means, factors = np.array(MEAN_RADII[self.settings.difficulty]), np.linalg.cholesky(RADIUS_COVARIANCES)
        radii = np.ones((len(labels), 2))
        while (unstable := radii.max(axis=1) >= 1).any():
            standard = rng.standard_normal((np.count_nonzero(unstable), 2))
            radii[unstable] = means[labels[unstable]] + np.matvec(factors[labels[unstable]], standard)
        return radii

    def spectra(self, radii: Floats) -> Complexes:
        """(z − 1)(z + 1) over two conjugate pairs of poles, at the DFT's points on the unit circle."""
        z = np.exp(2j * np.pi * fft.rfftfreq(LENGTH))
        cosines = np.cos(2 * np.pi * np.array(self.settings.poles_hz) / RATE_HZ)
        first, second = (
            z * z - 2 * cosine * r * z + r * r for r, cosine in zip(radii.T[..., None], cosines, strict=True)
        )
        return (z * z - 1) / (first * second)
