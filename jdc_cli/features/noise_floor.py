"""The noise level of a recording, from its spectrum (Anderson, section 6.4)."""

import numpy as np
from scipy import fft

from jdc_cli.arrays import Floats, squared_magnitude


def noise_variance(recordings: Floats, spectrum: Floats | float = 1.0) -> Floats:
    """Per recording, for noise with this relative spectrum under a signal that fills fewer than half of the bins.

    A bin of noise has an exponential energy, whose median is ln 2 times its mean.
    """
    whitened = squared_magnitude(fft.rfft(recordings)) / np.maximum(spectrum, 1e-12)
    return np.median(whitened, axis=-1) / np.log(2) / recordings.shape[-1]
