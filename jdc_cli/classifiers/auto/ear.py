"""From recordings to spectrograms in units of the noise, made to look as those of the training examples do."""

from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from jdc_cli.arrays import Complexes, Floats
from jdc_cli.classifiers.auto.floor import noise_floor
from jdc_cli.features.spectrogram import power_spectrogram, short_time_spectra, triangular_bands
from jdc_cli.propagation.augment import Augmenter, Variation

FRAME_S, FRAME_SAMPLES = 0.064, 256
OVERLAP = 4
BANDS = 96
PILOTS = 64
# A floor's colour is ignored up to the first of these multiples of its usual error, and believed from the second.
SAME_COLOUR, OTHER_COLOUR = 4, 6
# A power, in units of the noise, that noise seldom keeps up for several frames.
SURELY_SOUND = 3.5
# Of bands where the sounds have nothing. Where they are strongest it is one more.
LEAST_DENSITY = 0.5
# The bands begin where the sounds first reach this share of their strongest.
FAINTEST = 0.1


class Ear(NamedTuple):
    frame: int
    frames: int
    """In the spectrogram of a training example."""
    longest: int
    """Samples in the longest clip."""
    colour: Floats
    """The relative power of the training noise in each bin."""
    wobble: Floats
    """The rms error, in nepers, of that colour when it is estimated from one training example."""
    bank: Floats
    """(bins, bands)."""
    loudest: float = np.inf
    """The level that training examples seldom exceed."""

    @property
    def hop(self) -> int:
        return self.frame // OVERLAP

    def hear_examples(self, recordings: Floats) -> Complexes:
        """(recordings, frames, bins) in which noise has unit power, for recordings made by the augmenter."""
        spectra = self._whitened(recordings)
        spectra *= np.median(noise_floor(_power(spectra), lines=False), axis=2, keepdims=True) ** -0.5
        return spectra

    def hear(self, recordings: Floats, noise: Floats | None) -> Complexes:
        """The same for recordings of any gain, length, SNR and colour of noise."""
        peaks = np.abs(recordings).max(axis=1, keepdims=True).astype(float)
        peaks[peaks == 0] = 1
        spectra = self._whitened(recordings / peaks)
        power = _power(spectra)
        if noise is None:
            # A tone that outlasts every clip cannot be the sound.
            floor = noise_floor(power, lines=recordings.shape[1] > 1.2 * self.longest)
        else:
            unit = float(np.abs(noise).max())
            floor = noise_floor(_power(self._whitened(noise[None] / unit)), lines=True, quiet_share=1)
            floor = (floor * np.clip(unit / peaks[..., None], 1e-8, 1e8) ** 2).astype(np.float32)
        colour = _colour(floor)
        surprise = np.abs(colour / self.wobble).max(axis=2, keepdims=True)
        floor /= np.exp(colour * np.clip((OTHER_COLOUR - surprise) / (OTHER_COLOUR - SAME_COLOUR), 0, 1))
        return self._as_trained(self._around_the_sound(spectra / np.sqrt(floor), power / floor), floor)

    def _whitened(self, recordings: Floats) -> Complexes:
        return short_time_spectra(recordings, self.frame, self.hop) * self.colour**-0.5

    def _around_the_sound(self, spectra: Complexes, snr: Floats) -> Complexes:
        """As many frames as in training: the loudest stretch of a longer recording, or a shorter one and silence."""
        spare = spectra.shape[1] - self.frames
        if spare <= 0:
            return np.pad(spectra, [(0, 0), (-spare // 2, -spare - (-spare // 2)), (0, 0)])
        loudness = np.square(np.maximum(np.log1p(snr @ self.bank) - 1, 0)).mean(axis=2)
        centres = gaussian_filter1d(loudness, self.frames / 4, mode="constant").argmax(axis=1)
        starts = np.clip(centres - self.frames // 2, 0, spare)
        return spectra[np.arange(len(spectra))[:, None], starts[:, None] + np.arange(self.frames)]

    def _as_trained(self, spectra: Complexes, floor: Floats) -> Complexes:
        """Undo the colour that whitening gave the sound, and add noise where there is less than in training."""
        colour = np.log(floor)
        gain = np.exp(colour - np.median(colour @ self.bank, axis=2, keepdims=True))
        power = _power(spectra)
        smooth = uniform_filter1d(power, 2 * OVERLAP - 1, axis=1)
        sound = np.maximum(smooth - SURELY_SOUND, 0) / np.maximum(smooth, SURELY_SOUND)
        gain /= np.maximum(1, level(power * (1 + (gain - 1) * sound)) / self.loudest)[:, None, None]
        kept = np.minimum(gain, 1) * spectra.any(axis=2, keepdims=True)
        hiss = np.random.default_rng(0).standard_normal(self.frame + self.hop * (self.frames - 1))
        mixed = np.sqrt(kept) * spectra + np.sqrt(1 - kept) * short_time_spectra(hiss, self.frame, self.hop)
        # Where there is more noise than in training, only what stands clear of it can be restored.
        return mixed * np.sqrt(1 + np.maximum(gain - 1, 0) * sound)


def level(snr: Floats) -> Floats:
    """The mean power of each spectrogram's loudest frame."""
    return snr.mean(axis=2).max(axis=1)


def tune_ear(augmenter: Augmenter, rate_hz: float, rng: np.random.Generator) -> Ear:
    """Frames that suit the rate and the window, and bands that crowd where the sounds stand above the noise."""
    window = augmenter.window
    wanted = min(max(FRAME_S * rate_hz, FRAME_SAMPLES, window / 100), window / 16)
    frame = 2 * OVERLAP * fft.next_fast_len(max(2, round(wanted / (2 * OVERLAP))), real=True)
    clips, channels = (rng.integers(len(rows), size=PILOTS) for rows in (augmenter.clean, augmenter.channels))
    pilots, noise = augmenter.send(clips, channels, Variation(), rng), augmenter.noise(PILOTS, rng)
    pilots, noise = pilots / noise.std(), noise / noise.std()
    colour = power_spectrogram(noise, frame, frame).mean(axis=(0, 1))
    colour += 1e-6 * colour.max()
    snr, heard = (power_spectrogram(sounds, frame, frame // OVERLAP) / colour for sounds in (pilots, pilots + noise))
    wobble = np.sqrt(np.square(_colour(noise_floor(heard, lines=False))).mean(axis=(0, 1))) + 0.01
    longest = int(np.flatnonzero(augmenter.clean.any(axis=0))[-1]) + 1
    return Ear(frame, snr.shape[1], longest, colour, wobble, _bank(snr, rate_hz))


def _bank(snr: Floats, rate_hz: float) -> Floats:
    peaks, bins = uniform_filter1d(snr, 2 * OVERLAP, axis=1).max(axis=1), snr.shape[2]
    above = gaussian_filter1d(np.log1p(peaks / SURELY_SOUND).mean(axis=0), bins / 50) + 1e-9
    mel = 1 / (np.linspace(0, rate_hz / 2, bins) + min(700, rate_hz / 11))
    position, lowest = np.cumsum(mel * (LEAST_DENSITY + above / above.max())), np.argmax(above > FAINTEST * above.max())
    corners = np.interp(np.linspace(position[lowest], position[-1], BANDS + 2), position, np.arange(bins))
    return triangular_bands(corners, bins)


def _colour(floor: Floats) -> Floats:
    return np.log(floor / np.median(floor, axis=2, keepdims=True))


def _power(spectra: Complexes) -> Floats:
    return np.square(np.abs(spectra))
