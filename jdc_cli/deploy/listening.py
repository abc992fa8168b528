"""From a stretch of a recording to a verdict on each of its sounds."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Bools, Floats, blocks
from jdc_cli.deploy.detector import GATE, SOUND_FRAMES, Heard, presence
from jdc_cli.deploy.events import Hit
from jdc_cli.deploy.familiarity import sketch
from jdc_cli.deploy.intake import dropouts
from jdc_cli.deploy.judges import Judge
from jdc_cli.deploy.lookout import Lookout, is_background
from jdc_cli.deploy.noise import noise_like

# An event's box holds all but this share of its energy on either side.
OUTSIDE_BOX = 0.02


class _Part(NamedTuple):
    """A sound, or one step along a long one. All are frames."""

    own: slice
    seen: slice
    """As much of the sound as one window takes."""
    clear: slice
    """What the classifier hears of the recording. The rest of its window is filled with noise."""


class Listener(NamedTuple):
    """The part of a model that a worker needs."""

    judge: Judge
    lookout: Lookout
    classes: tuple[str, ...]
    rate_hz: float
    window: int
    step: int
    """Frames between the windows along a long sound."""

    def hits(self, samples: Floats, first_frame: int, wanted: slice, channel: int) -> list[Hit]:
        """Every sound that touches the `wanted` frames, however doubtful. The samples begin at `first_frame`."""
        detector, calls = self.lookout.detector, np.flatnonzero([not is_background(name) for name in self.classes])
        power, lost = detector.band_powers(samples), dropouts(samples, detector.shortest_silence, self.window)
        heard = detector.hear(power, detector.floor_despite(power, lost))
        parts = [
            part
            for part in self._parts(heard, first_frame)
            if part.own.stop + first_frame > wanted.start and part.own.start + first_frame < wanted.stop
        ]
        found = []
        for batch in (parts[rows] for rows in blocks(len(parts), self.window)):
            sounds = np.array([self._isolated(samples, lost, heard, part) for part in batch])
            chances = self.judge.probabilities(sounds, None)[:, calls] * self._belief(heard, batch)[:, None]
            for part, chance in zip(batch, chances, strict=True):
                times = np.array([part.own.start, part.own.stop]) + first_frame + 0.5
                start_s, end_s = (times * detector.hop / self.rate_hz).tolist()
                found.append(Hit(start_s, end_s, chance.tolist(), *self._measures(power, heard, part), channel))
        return found

    def _parts(self, heard: Heard, first_frame: int) -> Iterator[_Part]:
        """Steps are counted from the recording's start, so that every block cuts a long sound alike."""
        detector = self.lookout.detector
        sounds, half = detector.sounds(heard), detector.clip_frames // 2
        for index, sound in enumerate(sounds):
            is_near = index > 0 and sound.start - sounds[index - 1].stop < detector.window_frames
            clear = slice(
                max(sounds[index - 1].stop, sound.start - SOUND_FRAMES) if is_near else 0,
                sounds[index + 1].start if index + 1 < len(sounds) else len(heard.scores),
            )
            if sound.stop - sound.start <= detector.window_frames + SOUND_FRAMES:
                yield _Part(sound, sound, clear)
                continue
            inner = np.arange(sound.start + half, sound.stop - half)
            edges = [sound.start, *inner[(inner + first_frame) % self.step == 0].tolist(), sound.stop]
            for start, stop in pairwise(edges):
                centre = min(max((start + stop) // 2, sound.start + half), sound.stop - half)
                seen = slice(centre - half, centre + half + 1)  # A clip's length, with noise around it as in training.
                yield _Part(slice(start, stop), seen, seen)

    def _isolated(self, samples: Floats, lost: Bools, heard: Heard, part: _Part) -> Floats:
        """A window about the sound, with noise in place of its neighbours and of what the recording lacks."""
        detector, hop = self.lookout.detector, self.lookout.detector.hop
        time = np.arange(self.window) + ((part.seen.start + part.seen.stop + 1) * hop - self.window) // 2
        begin, end = part.clear.start * hop, min((part.clear.stop + 1) * hop, len(samples))
        kept, sound = (np.minimum(time - begin, end - time) / (hop / 2)).clip(0, 1), samples.take(time, mode="clip")
        kept[lost.take(time, mode="clip")] = 0
        if kept.min() == 1:
            return sound
        filling = noise_like(detector.spectrum(heard.floor[part.seen].mean(axis=0)), self.window)
        return (kept * sound + np.sqrt(1 - kept**2) * filling).astype(np.float32)

    def _belief(self, heard: Heard, parts: list[_Part]) -> Floats:
        """That each is more than noise, and like some class."""
        detector, familiarity = self.lookout
        scores = np.array([max(heard.scores[part.seen].max(), GATE) for part in parts])
        if familiarity is None:
            return presence(scores)
        sketches = np.array([sketch(heard, part.seen, detector.clip_frames) for part in parts])
        return presence(scores) * familiarity.of(sketches, scores)

    def _measures(self, power: Floats, heard: Heard, part: _Part) -> tuple[float, float, float]:
        """The SNR over a window, as in training, and the edges of the band that stands above the noise."""
        detector = self.lookout.detector
        centres = np.arange(len(detector.bank)) @ detector.bank
        widths, floor = np.gradient(centres), heard.floor[part.seen]
        energy = np.sum((power[part.seen] - floor) @ widths) / detector.window_frames
        snr_db = 10 * np.log10(max(energy / np.mean(floor @ widths), 1e-3))
        shares = np.cumsum(np.sum(heard.excess[part.seen] / floor, axis=0) * widths + 1e-30)
        low, high = np.searchsorted(shares, shares[-1] * np.array([OUTSIDE_BOX, 1 - OUTSIDE_BOX]))
        edges_hz = np.r_[0, centres, detector.hop] * self.rate_hz / detector.frame
        return float(snr_db), float(edges_hz[low]), float(edges_hz[high + 2])
