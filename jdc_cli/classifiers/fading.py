"""A distribution of channels, fitted to a few examples: log gain = mean + shared gain + smooth colouring + fading."""

from typing import NamedTuple

import numpy as np
from scipy import special

from jdc_cli.arrays import Floats
from jdc_cli.classifiers.chi_square import log_energies

# Variances of a band's log gain: under Rayleigh fading, and the least that is assumed.
RAYLEIGH, LEAST_FADING = np.pi**2 / 6, 0.01
# An exact null in one example would otherwise outweigh all the others.
DEEPEST_FADE = 12.0
BANDS_PER_COSINE, MOST_COSINES = 4, 8
PRIOR_EXAMPLES = 2
ITERATIONS = 30
# The shared gain is summed over these nodes, in deviations. Part of its deviation stays Gaussian, to fill the gaps.
GAIN_NODES = np.linspace(-3, 3.75, 10)
BETWEEN_NODES = 0.4


class ChannelLaw(NamedTuple):
    """All in natural logs of energy."""

    centres: Floats
    """(values, bands): the mean log gain at each value that the shared gain takes."""
    weights: Floats
    """Their probabilities."""
    colouring: Floats
    """A covariance between bands."""
    fading: Floats
    """The variance of each band's own log-gamma fading."""

    @property
    def covariance(self) -> Floats:
        return np.cov(self.centres.T, aweights=self.weights, bias=True) + self.colouring + np.diag(self.fading)


def fit_channel_law(gains: Floats) -> ChannelLaw:
    """From energy gains (signals or 1, examples, bands)."""
    logs = log_energies(gains)
    logs = np.maximum(logs, np.median(logs, axis=(0, 1)) - DEEPEST_FADE)
    examples, bands = logs.shape[1:]
    mean = logs.mean(axis=(0, 1))
    centred = (logs - mean).reshape(-1, bands)
    # One example shows no variation, but its roughness from band to band tells how much to expect.
    roughness = min(np.sum(np.diff(logs) ** 2) / (2 * len(centred) * max(bands - 1, 1)), RAYLEIGH) + LEAST_FADING
    cosines = _cosines(bands)
    prior = roughness * (np.eye(bands) + cosines / (1 + np.arange(cosines.shape[1])) ** 2 @ cosines.T)
    scatter = examples * centred.T @ centred / len(centred)
    smooth, fading = _separate((scatter + PRIOR_EXAMPLES * prior) / (examples - 1 + PRIOR_EXAMPLES), cosines, examples)

    slopes = cosines @ smooth[:, 0] * np.sqrt((1 - BETWEEN_NODES**2) / smooth[0, 0])
    colouring = cosines @ smooth @ cosines.T - np.outer(slopes, slopes)
    shared = (logs - mean).mean(axis=0) @ (1 / fading)
    return ChannelLaw(
        _shrunk(mean, cosines, fading / examples) + GAIN_NODES[:, None] * slopes,
        _node_weights(shared),
        colouring * (1 + 1 / examples),
        fading * (1 + 1 / examples),
    )


def fading_cdf(offsets: Floats, variance: float) -> Floats:
    """Of the log of a gamma variable, centred, whose shape nearly gives this variance. It is stretched for the rest."""
    shape = max(1 / variance + 0.45, 1)
    scale = np.sqrt(special.polygamma(1, shape) / variance)
    return special.gammainc(shape, np.exp(np.minimum(offsets * scale + special.digamma(shape), 50)))


def _cosines(bands: int) -> Floats:
    """(bands, orders). The first is flat: the shared gain."""
    orders = np.arange(1 + min(bands // BANDS_PER_COSINE, MOST_COSINES))
    return np.cos(np.pi * np.outer(np.arange(bands) + 0.5, orders) / bands)


def _separate(covariance: Floats, cosines: Floats, examples: int) -> tuple[Floats, Floats]:
    """Factor analysis with known loadings, by EM: the covariance of the cosines' weights, and what each band adds."""
    fading = np.diag(covariance) / 2
    smooth = fading.mean() * np.eye(cosines.shape[1])
    for _ in range(ITERATIONS):
        doubt = np.linalg.inv(np.linalg.inv(smooth) + cosines.T / fading @ cosines)
        project = doubt @ cosines.T / fading
        across = project @ covariance
        smooth = doubt + across @ project.T
        fading = np.diag(covariance) + np.sum((cosines @ smooth - 2 * across.T) * cosines, axis=1)
        fading = np.maximum(fading, LEAST_FADING)
        fading *= (np.exp(np.log(fading).mean()) / fading) ** (PRIOR_EXAMPLES / (examples + PRIOR_EXAMPLES))
    return smooth, fading


def _shrunk(mean: Floats, cosines: Floats, doubt: Floats) -> Floats:
    """The mean log gain, without as much of its ripple as the fading of so few examples explains (James–Stein)."""
    scaled = cosines / np.sqrt(doubt)[:, None]
    ripple = mean - cosines @ np.linalg.lstsq(scaled, mean / np.sqrt(doubt))[0]
    expected, seen = len(mean) - cosines.shape[1], np.sum(ripple**2 / doubt)
    return mean - ripple * (expected / seen if seen > expected else 1)


def _node_weights(shared: Floats) -> Floats:
    """A kernel estimate from the examples' shared gains, standardised, which keeps the skew that spreading gives."""
    width = min(1.2 * len(shared) ** -0.2, 1) if shared.std() > 1e-6 else 1
    centres = np.sqrt(1 - width**2) * shared / max(shared.std(), 1e-6)
    weights = np.exp(-(((GAIN_NODES[:, None] - centres) / width) ** 2) / 2).mean(axis=1) + 0.001
    return weights / weights.sum()
