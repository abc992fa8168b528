"""End notes of two bowhead whales' songs, after the description in Anderson's section 6.3.

The numbers are set from that description and frozen: none may be changed to favour a classifier.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from jdc_cli.arrays import Floats
from jdc_cli.datasets.base import Dataset
from jdc_cli.datasets.clip_set import Clip
from jdc_cli.datasets.recordings import Recordings
from jdc_cli.datasets.settings.theses import BowheadSettings
from jdc_cli.datasets.synthesised import Synthesised, fade, wander
from jdc_cli.seeds import Seeds

RATE_HZ, DURATION_S = 4000.0, 1.5
TIME = np.arange(round(RATE_HZ * DURATION_S)) / RATE_HZ
SEAL_BAND_HZ = (1200.0, 800.0)
# Levels of the interference, relative to the note.
SEAL_DB, BANG_DB, ICE_DB = -12.0, -18.0, -20.0


class Whale(NamedTuple):
    notes: int
    pitches_hz: tuple[float, float]
    """A note holds the first, glides, and holds the second."""
    pitch_spread: float
    """Relative, between notes. Within a note the pitch wanders by half as much."""
    swell_db: float
    harmonic_db: float
    """Of each harmonic, relative to the one below."""


WHALES = {"whale-1": Whale(15, (163, 258), 0.01, 2, -18), "whale-2": Whale(9, (588, 207), 0.025, 4, -9)}


def open_bowhead(settings: BowheadSettings) -> Dataset:
    if settings.path:
        return Recordings(settings)
    seeds = Seeds(settings.seed, "bowhead")
    clips = (
        Clip(end_note(whale, seeds.rng(label, number)), label, f"{label} {number}")
        for label, whale in WHALES.items()
        for number in range(whale.notes)
    )
    return Synthesised(settings, clips, RATE_HZ, DURATION_S)


def end_note(whale: Whale, rng: np.random.Generator) -> Floats:
    start_s, length_s = rng.uniform(0.05, 0.15), rng.uniform(1.0, 1.3)
    first, second = whale.pitches_hz * (1 + whale.pitch_spread * rng.standard_normal(2))
    held = np.where(start_s + length_s * rng.uniform(0.5, 0.6) > TIME, first, second)
    pitch = gaussian_filter1d(held, 0.04 * RATE_HZ) * (1 + whale.pitch_spread / 2 * wander(TIME, 0.05, rng))
    phase = 2 * np.pi * np.cumsum(pitch) / RATE_HZ
    note = sum(
        10 ** (k * whale.harmonic_db / 20) * np.sin((k + 1) * phase + rng.uniform(0, 2 * np.pi)) for k in range(3)
    )
    note = note * fade(TIME, start_s, start_s + length_s, 0.08) * 10 ** (whale.swell_db * wander(TIME, 0.1, rng) / 20)
    return _at_level(note, 0) + _interference(rng)


def _interference(rng: np.random.Generator) -> Floats:
    """Sea ice in every clip; a bearded seal's falling trill in half of them; a banging cable in a third."""
    sound = _at_level(np.convolve(rng.standard_normal(len(TIME)), 0.7 ** np.arange(20), "same"), ICE_DB)
    if rng.random() < 1 / 2:
        start_s = rng.uniform(0, 0.5)
        pitch = np.interp(TIME, [start_s, start_s + 1], SEAL_BAND_HZ) + 25 * np.sin(2 * np.pi * 12 * TIME)
        trill = np.sin(2 * np.pi * np.cumsum(pitch) / RATE_HZ) * fade(TIME, start_s, start_s + 1, 0.1)
        sound += _at_level(trill, SEAL_DB)
    if rng.random() < 1 / 3:
        since_s = TIME - rng.uniform(0, DURATION_S - 0.1)
        sound += _at_level((since_s > 0) * np.exp(-np.abs(since_s) / 0.01) * rng.standard_normal(len(TIME)), BANG_DB)
    return sound


def _at_level(sound: Floats, level_db: float) -> Floats:
    return sound / sound.std() * 10 ** (level_db / 20)
