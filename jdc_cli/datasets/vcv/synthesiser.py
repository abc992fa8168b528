"""A cascade formant synthesiser of /b d g/ between two vowels.

Published accuracies rest on these constants, which were fixed before any classifier was tuned. A test pins the output.
"""

from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.compiled import compiled
from jdc_cli.pursuit.formant_paths import DIRECTIONS, FORMANTS, LOWEST_HZ, VOWEL_FORMANTS_HZ, displacement_hz

RATE_HZ = 16000
LENGTH = 8000
PITCH_HZ = {"female": 230.0, "male": 125.0}
UPPER_FORMANTS_HZ = {"female": (4100.0, 4900.0), "male": (3400.0, 4200.0)}
BANDWIDTHS_HZ = (80.0, 100.0, 150.0, 250.0, 300.0)
F3_SHIFT_HZ = {"b": -200.0, "d": 150.0, "g": -250.0}
BURST_S = {"b": 0.006, "d": 0.010, "g": 0.018}
# Silence, vowel, transition, closure, transition, vowel. No duration depends on the consonant, so times tell nothing.
SHORTEST_S = (0.02, 0.07, 0.05, 0.06, 0.07, 0.06)
LONGEST_S = (0.05, 0.11, 0.07, 0.09, 0.10, 0.08)
OPEN_QUOTIENT = 0.6
TIMES_S = np.arange(LENGTH) / RATE_HZ


class Utterance(NamedTuple):
    """All that is drawn at random about one word, but for its noise."""

    voice: str
    vowel: str
    consonant: str
    boundaries_s: Floats
    """Onset, end of the first vowel, closure, release, start of the second vowel, offset."""
    formants_hz: Floats
    """F1 to F5 in the vowel."""
    seed: int


def draw_utterance(voice: str, vowel: str, consonant: str, rng: np.random.Generator) -> Utterance:
    typical = np.array(VOWEL_FORMANTS_HZ[voice, vowel] + UPPER_FORMANTS_HZ[voice])
    formants = typical * rng.lognormal(0, 0.03) * rng.lognormal(0, 0.03, len(typical))
    boundaries = np.cumsum(rng.uniform(SHORTEST_S, LONGEST_S))
    return Utterance(voice, vowel, consonant, boundaries, formants, int(rng.integers(2**63)))


def synthesise(word: Utterance) -> Floats:
    """The word's waveform, with unit mean power."""
    rng = np.random.default_rng(word.seed)
    onset, _, closure, release, _, offset = word.boundaries_s
    tracks = _formant_tracks(word, rng)
    source = _glottal_source(PITCH_HZ[word.voice], rng)
    open_tract = np.interp(
        TIMES_S,
        [onset, onset + 0.02, closure - 0.012, closure, release, release + 0.012, offset - 0.03, offset],
        [0, 1, 1, 0, 0, 1, 1, 0],
    )
    voiced = source
    for track, bandwidth in zip(tracks, np.multiply(BANDWIDTHS_HZ, rng.lognormal(0, 0.15, 5)), strict=True):
        voiced = _resonate(voiced, track, bandwidth)
    voiced *= open_tract / np.sqrt(np.sum((voiced * open_tract) ** 2) / np.sum(open_tract**2))

    closed_tract = (1 - open_tract) * ((closure - 0.012 < TIMES_S) & (release + 0.012 > TIMES_S))
    voice_bar = closed_tract * _at_level(_resonate(source, np.full(LENGTH, LOWEST_HZ), 120.0), rng.normal(-22, 3))
    signal = voiced + voice_bar + _burst(word, tracks[1, round(release * RATE_HZ)], rng)
    return _at_level(signal + _at_level(rng.standard_normal(LENGTH), -60), 0)


def _formant_tracks(word: Utterance, rng: np.random.Generator) -> Floats:
    """(5, samples) in Hz. Each transition of F1 and F2 is the thesis's, with its own extent and pace."""
    _, leaving, closure, release, arriving, _ = word.boundaries_s
    away_s = {"to": np.minimum(TIMES_S, closure) - leaving, "from": arriving - np.maximum(TIMES_S, release)}
    second_half = np.interp(TIMES_S, [closure, release], [0, 1])
    tracks = np.repeat(word.formants_hz[:, None], LENGTH, axis=1)
    for track, formant in zip(tracks, FORMANTS, strict=False):
        for direction, share in zip(DIRECTIONS, (1 - second_half, second_half), strict=True):
            extent, pace = rng.lognormal(0, [0.15, 0.1])
            path = displacement_hz(word.voice, word.vowel, word.consonant, formant, direction, pace * away_s[direction])
            track += share * extent * path
    tracks[2] += (
        F3_SHIFT_HZ[word.consonant]
        * rng.lognormal(0, 0.3)
        * np.interp(TIMES_S, [leaving, closure, release, arriving], [0, 1, 1, 0])
    )
    tracks[0] = np.maximum(tracks[0], LOWEST_HZ)
    for upper in range(1, len(tracks)):
        tracks[upper] = np.maximum(tracks[upper], tracks[upper - 1] + 150)
    return tracks


def _glottal_source(typical_pitch_hz: float, rng: np.random.Generator) -> Floats:
    """The derivative of a cubic flow pulse, with a falling, wavering pitch, shimmer and a little breath."""
    knots_s = np.linspace(0, TIMES_S[-1], 26)
    contour = np.linspace(1.06, 0.94, len(knots_s)) * rng.lognormal(0, 0.01, len(knots_s))
    pitch_hz = typical_pitch_hz * rng.lognormal(0, 0.08) * np.interp(TIMES_S, knots_s, contour)
    opened = (rng.random() + np.cumsum(pitch_hz) / RATE_HZ) % 1 / OPEN_QUOTIENT
    pulses = np.where(opened < 1, 2 * opened - 3 * opened**2, 0)
    shimmer = np.interp(TIMES_S, knots_s, rng.lognormal(0, 0.05, len(knots_s)))
    return shimmer * pulses + 0.01 * rng.standard_normal(LENGTH)


def _burst(word: Utterance, f2_hz: float, rng: np.random.Generator) -> Floats:
    """Noise at the release: low and diffuse for /b/, high for /d/, compact and near F2 for /g/."""
    centre_hz, bandwidth_hz = {
        "b": (900.0, 2000.0),
        "d": (word.formants_hz[3] * 1.05, 1500.0),
        "g": (f2_hz * 1.1, 400.0),
    }[word.consonant]
    noise = _resonate(rng.standard_normal(LENGTH), np.full(LENGTH, centre_hz * rng.lognormal(0, 0.08)), bandwidth_hz)
    since_s = TIMES_S - word.boundaries_s[3]
    decay = (since_s >= 0) * np.exp(-np.abs(since_s) / (BURST_S[word.consonant] * rng.lognormal(0, 0.2)))
    return decay * _at_level(noise, rng.normal(-15, 3))


def _at_level(signal: Floats, level_db: float) -> Floats:
    return signal * (10 ** (level_db / 20) / np.sqrt(np.mean(signal**2)))


@compiled
def _resonate(signal: Floats, centre_hz: Floats, bandwidth_hz: float) -> Floats:
    """A two-pole resonator with a moving centre and unit gain at 0 Hz."""
    radius = np.exp(-np.pi * bandwidth_hz / RATE_HZ)
    output = np.empty_like(signal)
    last = before_last = feedback = 0.0
    for n in range(len(signal)):
        if n == 0 or centre_hz[n] != centre_hz[n - 1]:
            feedback = 2 * radius * np.cos(2 * np.pi * centre_hz[n] / RATE_HZ)
        output[n] = (1 - feedback + radius**2) * signal[n] + feedback * last - radius**2 * before_last
        before_last, last = last, output[n]
    return output
