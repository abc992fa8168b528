"""Finding sounds that stand above a changing noise floor. It is cheap, and spares the classifier all the rest."""

from math import ceil
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import grey_opening, maximum_filter1d, uniform_filter1d

from jdc_cli.arrays import Bools, Floats
from jdc_cli.deploy.intake import runs
from jdc_cli.deploy.noise import frame_for
from jdc_cli.features.spectrogram import power_spectrogram, triangular_bands

MOST_BANDS = 32
SOUND_FRAMES, FLOOR_FRAMES, SHORTEST_PAUSE = 5, 9, 3
# What lasts longer than this many windows, without a pause, is noise.
FLOOR_WINDOWS = 7
SURVEYED_FRAMES = 6000
# Real noise wavers by about this much, in nepers of power, on top of what Gaussian noise does.
WAVERING = 0.15
# Scores at which a sound begins and ends, at which it is worth classifying, and at which it is as likely as not.
EDGE, GATE, EVEN = 2.0, 10.0, 20.0
# A sound ends where it has fallen to this share of its peak, however quiet the noise.
TAIL = 0.01


class Heard(NamedTuple):
    excess: Floats
    """(frames, bands): the power that is surely not noise."""
    floor: Floats
    scores: Floats
    """(frames,): how far the bands stand above the floor."""


class Detector(NamedTuple):
    frame: int
    bank: Floats
    """(bins, bands)."""
    clip_frames: int
    window_frames: int
    bias: Floats
    spread: Floats
    """In each band of steady noise: its power over the floor's, and the deviation of its log power."""
    pause: int = SHORTEST_PAUSE
    """The longest silence, in frames, within one training sound."""

    @classmethod
    def tuned(cls, clip: int, window: int) -> Self:
        frame = frame_for(clip)
        hop, count = frame // 2, min(MOST_BANDS, frame // 8)
        bank = triangular_bands(hop * np.expm1(np.linspace(0, np.log(7), count + 2)) / 6, hop + 1)
        plain = cls(frame, bank, ceil(clip / hop), ceil(window / hop), np.ones(count), np.ones(count))
        rng, size = np.random.default_rng(0), 100
        pieces = (rng.standard_normal((size + 1) * hop, dtype=np.float32) for _ in range(SURVEYED_FRAMES // size))
        power = np.concatenate([plain.band_powers(piece) for piece in pieces])
        spread = np.hypot(np.log(uniform_filter1d(power, SOUND_FRAMES, axis=0)).std(axis=0), WAVERING)
        return plain._replace(bias=1 / plain.floor_of(power).mean(axis=0), spread=spread)

    @property
    def hop(self) -> int:
        return self.frame // 2

    @property
    def shortest_silence(self) -> int:
        """Fewer zeros than this in a row hardly weaken a frame."""
        return self.hop // 2

    @property
    def reach(self) -> int:
        """The frames to either side that have a part in finding a sound."""
        return (FLOOR_WINDOWS + 2) * self.window_frames + FLOOR_FRAMES

    def band_powers(self, samples: Floats) -> Floats:
        return (power_spectrogram(samples, self.frame, self.hop) @ self.bank).astype(float)

    def floor_of(self, power: Floats) -> Floats:
        """An opening takes away every bump shorter than itself, and follows steps and slopes without lag."""
        smooth, span = uniform_filter1d(power, FLOOR_FRAMES, axis=0), FLOOR_WINDOWS * self.window_frames | 1
        least = 1e-8 * maximum_filter1d(smooth.max(axis=1), span)[:, None] + 1e-30
        return np.maximum(grey_opening(smooth, (span, 1)) * self.bias, least)

    def floor_despite(self, power: Floats, lost: Bools) -> Floats:
        """From the frames that have no `lost` sample, since the floor would otherwise sink into every dropout."""
        hops = np.flatnonzero(lost) // self.hop
        whole = ~np.isin(np.arange(len(power)), [hops - 1, hops])
        if not whole.any():
            return self.floor_of(power)
        return self.floor_of(power[whole])[np.maximum(np.cumsum(whole) - 1, 0)]

    def hear(self, power: Floats, floor: Floats) -> Heard:
        smooth = np.maximum(uniform_filter1d(power, SOUND_FRAMES, axis=0), floor)
        above = np.maximum(np.log(smooth / floor) / self.spread - 1.5, 0)
        return Heard(np.maximum(smooth - floor * np.exp(1.5 * self.spread), 0), floor, np.vecdot(above, above))

    def sounds(self, heard: Heard) -> list[slice]:
        """The frames of each sound, with the parts of one that pauses joined."""
        loudness = np.sum(heard.excess / heard.floor, axis=1)
        active = (heard.scores > EDGE) & (loudness > TAIL * maximum_filter1d(loudness, self.clip_frames | 1))
        found: list[slice] = []
        for start, stop in runs(active).tolist():
            if heard.scores[start:stop].max() < GATE:
                continue
            may_pause = bool(found) and stop - found[-1].start <= self.window_frames
            if found and start - found[-1].stop <= (self.pause if may_pause else SHORTEST_PAUSE):
                start = found.pop().start
            found.append(slice(start, stop))
        return found

    def spectrum(self, floor: Floats) -> Floats:
        """In each bin, from the power in each band."""
        bins = np.arange(len(self.bank))
        return np.exp(np.interp(bins, bins @ self.bank, np.log(floor)))


def presence(scores: Floats) -> Floats:
    """The belief that sounds with these peak scores are more than noise."""
    return 1 / (1 + (EVEN / scores) ** 4)
