"""Telling sounds that are unlike every class, whatever the classifier would call them."""

from typing import NamedTuple, Self

import numpy as np
from scipy import fft
from scipy.special import expit

from jdc_cli.arrays import Floats, Ints
from jdc_cli.deploy.detector import Heard
from jdc_cli.deploy.noise import on_bins

STEPS, NEIGHBOURS = 16, 3
# A sketch shows what is within this share of the sound's peak.
DEPTH = 0.01
# This share of held-out sounds passes each test of familiarity.
ACCEPTED = 0.99
# This share of the bursts swell and fade at random, as crackle and gusts do.
RAGGED = 0.5


class Familiarity(NamedTuple):
    """Two tests, set by held-out sounds as loud: is a sound near the training sounds, and nearer than to bursts?"""

    calls: Floats
    bursts: Floats
    """Sketches of the training sounds, and of bursts of noise, which stand for wind, rain and knocks."""
    log_scores: Floats
    """Of a faint sound and of a loud one."""
    limits: Floats
    """(tests, 2): the strangeness that held-out sounds, so faint and so loud, seldom exceed."""
    softness: Floats

    @classmethod
    def learned(cls, calls: Floats, scores: Floats, folds: Ints, bursts: Floats) -> Self:
        strangeness, loudness = np.zeros((2, len(calls))), np.log(scores)
        for fold in np.unique(folds):
            strangeness[:, folds == fold] = _strangeness(calls[folds == fold], calls[folds != fold], bursts)
        ends = np.quantile(loudness, [0.02, 0.8])
        design = np.array([np.interp(loudness, ends, weights) for weights in np.eye(2)])
        trends = np.linalg.lstsq(design.T, strangeness.T)[0].T
        residuals = strangeness - trends @ design
        limits = trends + np.quantile(residuals, ACCEPTED, axis=1, keepdims=True)
        return cls(calls, bursts, ends, limits, residuals.std(axis=1, keepdims=True) / 4 + 0.01)

    def of(self, sketches: Floats, scores: Floats) -> Floats:
        limits = np.array([np.interp(np.log(scores), self.log_scores, each) for each in self.limits])
        return expit((limits - _strangeness(sketches, self.calls, self.bursts)) / self.softness).min(axis=0)


def sketch(heard: Heard, frames: slice, clip_frames: int) -> Floats:
    """A coarse spectrogram of one sound, without its noise, level or delay, as a unit vector."""
    excess = heard.excess[frames]
    shades = np.log1p(excess / (DEPTH * excess.max() + 1e-300))
    time, weights = np.arange(len(shades)), shades.sum(axis=1) + 1e-9
    steps = (time - np.average(time, weights=weights)) * STEPS / clip_frames + (STEPS - 1) / 2
    picture = np.maximum(1 - np.abs(steps.clip(0, STEPS - 1) - np.arange(STEPS)[:, None]), 0) @ shades
    return (picture.ravel() / (np.linalg.norm(picture) + 1e-9)).astype(np.float32)


def noise_burst(length: int, rng: np.random.Generator) -> Floats:
    """Of unit energy, with a random tilt, duration and attack."""
    pitch = np.log1p(np.linspace(0, 30, length // 2 + 1))
    colour = np.exp(rng.uniform(-1.2, 0.4) * pitch + rng.normal(0, 0.3) * np.cos(2 * pitch + rng.uniform(0, 7)))
    time = np.minimum(np.arange(1, length + 1) / (length * np.exp(rng.uniform(-3.5, 0))), 1)
    envelope = np.sin(np.pi * time ** rng.uniform(0.1, 1.2)) ** 2
    if rng.random() < RAGGED:
        swells = rng.standard_normal(rng.integers(4, 40))
        envelope = np.sqrt(envelope) * np.exp(on_bins(swells, length))
    burst = fft.irfft(fft.rfft(rng.standard_normal(length)) * colour, length) * (envelope + 1e-6)
    return (burst / np.linalg.norm(burst)).astype(np.float32)


def _strangeness(sketches: Floats, calls: Floats, bursts: Floats) -> Floats:
    to_calls, to_bursts = (_log_distances(sketches, known) for known in (calls, bursts))
    return np.array([to_calls, to_calls - to_bursts])


def _log_distances(sketches: Floats, known: Floats) -> Floats:
    nearest = np.partition(1 - sketches @ known.T, NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
    return np.log(nearest.mean(axis=1) + 0.02)
