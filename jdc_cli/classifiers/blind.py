"""The matched filter, and the two classifiers that deconvolve blindly by the D-norm (Anderson, 1.2.1, 2.1 and 3.3)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from jdc_cli.arrays import Complexes, Floats, Ints, blocks, squared_magnitude
from jdc_cli.classifiers.base import ChannelClassifier, estimator
from jdc_cli.classifiers.moments import MomentClassifier, class_moments, pooled_moments
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.classifiers.tuning import Setting
from jdc_cli.compiled import compiled
from jdc_cli.errors import InputError
from jdc_cli.features.settings import Domain
from jdc_cli.propagation.convolve import convolve, full_shape

TINY = 1e-300
# Cabrelli's deconvolution treats this share of the estimated channel's mean power as the floor of its spectrum.
SPECTRAL_FLOOR = 1e-3


@dataclass
class MatchedRule:
    """The largest normalised absolute correlation with each class's mean, over all lags."""

    templates: Floats
    window: tuple[int, ...]

    def scores(self, received: Floats) -> Floats:
        lags = full_shape(self.templates.shape[1:], self.window)
        signals = _unit_rows(received).reshape(-1, *self.window)
        peaks = [np.abs(convolve(signals, np.flip(each), lags)).reshape(len(signals), -1) for each in self.templates]
        return np.max(peaks, axis=-1).T[None]


def _matched_rule(problem: Problem) -> MatchedRule:
    channel = problem.convolution
    return MatchedRule(_unit_rows(class_moments(problem).mean).reshape(-1, *channel.shape), channel.window)


def _unit_rows(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + TINY)


@estimator
class MatchedFilter(MomentClassifier):
    """Correlates the received signal with each class's mean, as though there were no multipath."""

    domain: Domain = "samples"

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        return _matched_rule(problem)


@dataclass
class CabrelliRule:
    denoiser: Floats
    taps: int
    matched: MatchedRule

    def scores(self, received: Floats) -> Floats:
        denoised = received @ self.denoiser
        channels = most_impulsive(denoised, self.taps)
        size = fft.next_fast_len(channels.shape[1], real=True)
        floors = SPECTRAL_FLOOR * np.sum(channels**2, axis=1, keepdims=True) + TINY
        signals = fft.irfft(fft.rfft(denoised, size) * _inverse(fft.rfft(channels, size), floors), size)
        # A blind estimate has an unknown delay, which a circular deconvolution wraps around.
        wrapped = np.concatenate([signals, signals[:, : self.matched.templates.shape[1] - 1]], axis=1)
        return MatchedRule(self.matched.templates, wrapped.shape[1:]).scores(wrapped)


@estimator
class Cabrelli(MomentClassifier):
    """Wiener denoising, minimum-entropy blind deconvolution, then the matched filter."""

    domain: Domain = "samples"

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        channel = problem.convolution
        if len(channel.shape) > 1:
            raise InputError("cabrelli deconvolves signals, not images. Use d-norm-1nn, or drop it.")
        mean, covariance = channel.propagate(pooled_moments(class_moments(problem), problem.priors))
        denoiser = np.eye(len(mean)) - np.linalg.solve(covariance + np.outer(mean, mean), channel.noise_covariance)
        return CabrelliRule(denoiser, channel.taps[0], _matched_rule(problem))


@compiled
def most_impulsive(signals: Floats, taps: int) -> Floats:
    """f * z for each signal z, where f is the filter of `taps` taps that gives it the largest D-norm (eq. 1.3).

    The best output is the projection of an impulse on the span of z's delays, at the place where it loses least.
    Their Gram matrix is Toeplitz, so a lattice filter's backward errors are an orthogonal basis of that span.
    """
    count, length = len(signals), signals.shape[1] + taps - 1
    outputs, basis, forward = np.zeros((count, length)), np.zeros((taps, length)), np.empty(length)
    for index in range(count):
        forward[:] = 0
        forward[: signals.shape[1]] = signals[index] / np.sqrt(np.sum(signals[index] ** 2) + TINY)
        basis[0], leverage = forward, forward**2
        for order in range(1, taps):
            before, after, reflection = basis[order - 1], basis[order], 0.0
            for n in range(length - 1):
                reflection += forward[n + 1] * before[n]
            scale = 1 / np.sqrt(max(1 - reflection**2, 1e-12))
            after[0] = -scale * reflection * forward[0]
            forward[0] *= scale
            for n in range(length - 1):
                after[n + 1] = scale * (before[n] - reflection * forward[n + 1])
                forward[n + 1] = scale * (forward[n + 1] - reflection * before[n])
            for n in range(length):
                leverage[n] += after[n] ** 2
        peak = np.argmax(leverage)
        for order in range(taps):
            weight = basis[order, peak]
            for n in range(length):
                outputs[index, n] += weight * basis[order, n]
    return outputs


@dataclass
class DNormRule:
    """Each class scores the largest D-norm among the channels that would turn its signals into the received one."""

    signals: Floats
    labels: Ints
    window: tuple[int, ...]
    noise_variance: float

    def scores(self, received: Floats) -> Floats:
        size = [fft.next_fast_len(length, real=True) for length in self.window]
        # Wiener's inverse, for a channel of unit energy and so a flat spectrum of one.
        inverses = _inverse(fft.rfftn(self.signals, size), self.noise_variance * received.shape[1])
        spectra = fft.rfftn(received.reshape(-1, 1, *self.window), size)
        norms = np.empty((len(received), len(inverses)))
        for block in blocks(len(received), 8 * inverses.size):
            channels = fft.irfftn(spectra[block] * inverses, size).reshape(*norms[block].shape, -1)
            peaks = np.maximum(channels.max(axis=-1), -channels.min(axis=-1))
            norms[block] = peaks / np.sqrt(np.vecdot(channels, channels) + TINY)
        return np.array([norms[:, self.labels == label].max(axis=1) for label in np.unique(self.labels)]).T[None]


@estimator
class DNorm1NN(ChannelClassifier):
    """The class of the training signal that explains the received one by the most impulsive channel."""

    domain: Domain = "samples"

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        channel = problem.convolution
        signals = problem.clean.reshape(-1, *channel.shape)
        return DNormRule(signals, problem.labels, channel.window, channel.noise_variance)


def _inverse(spectrum: Complexes, floor: Floats | float) -> Complexes:
    return spectrum.conj() / (squared_magnitude(spectrum) + floor)
