"""Two players' concert F on trumpet and cornet, after the description in Anderson's section 6.4.

The numbers are set from that description and frozen: none may be changed to favour a classifier.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.datasets.base import Dataset
from jdc_cli.datasets.clip_set import Clip
from jdc_cli.datasets.recordings import Recordings
from jdc_cli.datasets.settings.theses import TrumpetSettings
from jdc_cli.datasets.synthesised import Synthesised, fade, wander
from jdc_cli.seeds import Seeds

RATE_HZ, DURATION_S, CONCERT_F_HZ = 8000.0, 1.0, 349.23
TIME = np.arange(round(RATE_HZ * DURATION_S)) / RATE_HZ
HARMONICS = np.arange(1, 11)
# Standard deviations between takes, and between the two microphones of one take.
PITCH_CENTS, TILT_DB_PER_OCTAVE, HARMONIC_DB, MICROPHONE_DB = 3.0, 1.0, 1.5, 0.5
BREATH_DB = -45.0


class Player(NamedTuple):
    sharp_cents: float
    wander_cents: float
    tilt_db_per_octave: float


PLAYERS = {"matt": Player(2, 2, 1), "ed": Player(-2, 4, -1)}
# Harmonics rise up to the bell's cut-off and fall beyond it. The cornet's conical bore makes it the mellower.
CUT_OFFS_HZ = {"trumpet": 1300.0, "cornet": 1000.0}


def open_trumpet(settings: TrumpetSettings) -> Dataset:
    if settings.path:
        return Recordings(settings)
    seeds = Seeds(settings.seed, "trumpet")
    clips = (
        Clip(twin, f"{player}-{horn}", f"{player} {horn} {take}")
        for player, horn, take in product(PLAYERS, CUT_OFFS_HZ, range(settings.takes))
        for twin in stereo_note(PLAYERS[player], CUT_OFFS_HZ[horn], seeds.rng(player, horn, take))
    )
    return Synthesised(settings, clips, RATE_HZ, DURATION_S)


def stereo_note(player: Player, cut_off_hz: float, rng: np.random.Generator) -> Floats:
    """(2, samples): one take, as two microphones hear it."""
    cents = rng.normal(player.sharp_cents, PITCH_CENTS) + player.wander_cents * wander(TIME, 0.08, rng)
    phase = 2 * np.pi * np.cumsum(CONCERT_F_HZ * 2 ** (cents / 1200)) / RATE_HZ
    above_cut_off = HARMONICS * CONCERT_F_HZ / cut_off_hz
    levels_db = 10 * np.log10(above_cut_off / (1 + above_cut_off**6)) + rng.normal(0, HARMONIC_DB, len(HARMONICS))
    levels_db += rng.normal(player.tilt_db_per_octave, TILT_DB_PER_OCTAVE) * np.log2(HARMONICS)
    amplitudes = 10 ** (rng.normal(levels_db, MICROPHONE_DB, (2, len(HARMONICS))) / 20)
    twins = amplitudes @ np.sin(np.outer(HARMONICS, phase) + rng.uniform(0, 2 * np.pi, (len(HARMONICS), 1)))
    twins += twins.std() * 10 ** (BREATH_DB / 20) * rng.standard_normal(twins.shape)
    return twins * fade(TIME, 0, DURATION_S, 0.03)
