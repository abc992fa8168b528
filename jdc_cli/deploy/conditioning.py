"""Making a recording of any length, delay, gain and noise look like the received signals of an experiment."""

from typing import NamedTuple, Self

import numpy as np
from scipy import fft
from scipy.special import softmax

from jdc_cli.arrays import Floats, blocks
from jdc_cli.deploy.noise import frame_for, noise_like, noise_spectrum, on_bins
from jdc_cli.deploy.recipe import Recipe
from jdc_cli.propagation.convolve import convolve

MOST_SNRS, PROBES = 7, 200
# Mean waveforms are worth matching when they keep this share of the received energy.
COHERENT = 0.3
# Estimates of the same noise differ by about this much, in nepers of power: in colour, and in level.
COLOUR_ERROR, LEVEL_ERROR = 0.4, 0.15


class Conditioner(NamedTuple):
    frame: int
    envelope: Floats
    """The power of the received training signals at each sample of the window."""
    templates: list[Floats]
    """For a classifier of samples, which needs the delay exactly: the classes' mean waveforms, if they have any."""
    colour: Floats
    """Of the training noise, in each bin of the window."""
    variances: Floats
    """Of the noise, under each hypothesis about the SNR."""
    levels: Floats
    spreads: Floats
    """Under each, the mean and deviation of the log of a recording's power over its noise's."""

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        window, clip, rng = recipe.description.window, recipe.clips.shape[1], recipe.seeds.rng("probes")
        clips, channels = (rng.integers(len(rows), size=PROBES) for rows in (recipe.clips, recipe.channels))
        envelope, powers = np.zeros(window), np.zeros(PROBES)
        for block in blocks(PROBES, window):
            power = convolve(recipe.clips[clips[block]], recipe.channels[channels[block]], (window,)) ** 2
            envelope, powers[block] = envelope + power.sum(axis=0), power.mean(axis=1)
        if recipe.classifier.view() == "waveforms":  # These learn from delayed sounds.
            envelope = np.roll(envelope, (window - clip) // 2)
        variances = np.unique(np.maximum(recipe.description.noise_variances, 1e-12 * powers.mean()))
        variances = variances[np.unique(np.linspace(0, len(variances) - 1, MOST_SNRS).round().astype(int))]
        levels = np.log1p(powers / variances[:, None])
        colour = np.maximum(recipe.noise_spectrum, 1e-12)
        spreads = np.hypot(levels.std(axis=1), LEVEL_ERROR)
        templates = _templates(recipe, powers.mean() * window)
        return cls(frame_for(clip), envelope, templates, colour, variances, levels.mean(axis=1), spreads)

    def conditioned(self, recording: Floats, noise: Floats | None) -> Floats:
        """The window that holds the sound, in noise of the training colour and of unit variance."""
        floor, window = noise_spectrum(recording, self.frame, noise), len(self.envelope)
        sound = self._window(recording.astype(float), floor)
        floor = on_bins(floor, len(self.colour))
        ratio = np.log(floor / self.colour)
        level = np.median(ratio)
        floor = self.colour * np.exp(ratio - np.clip(ratio - level, -COLOUR_ERROR, COLOUR_ERROR))
        # A recording cleaner than any in training gets more noise. Where it has too much, it is turned down.
        cleanest = np.expm1(self.levels[0] + self.spreads[0])
        variance = max(np.exp(level), (np.mean(sound**2) - floor.mean()) / cleanest)
        wanted = variance * self.colour
        kept = fft.irfft(fft.rfft(sound) * np.sqrt(np.minimum(wanted / floor, 1)), window)
        return (kept + noise_like(np.maximum(wanted - floor, 0), window, seed=1)) / np.sqrt(variance)

    def beliefs(self, conditioned: Floats) -> Floats:
        """(recordings, hypotheses): how probable each SNR is. Given the noise, an SNR also fixes the gain."""
        level = np.log(np.mean(conditioned**2, axis=1, keepdims=True))
        return softmax(-np.square((level - self.levels) / self.spreads) / 2 - np.log(self.spreads), axis=1)

    def _window(self, recording: Floats, floor: Floats) -> Floats:
        """Where the recording best follows the training signals. What it lacks is filled with noise."""
        window = len(self.envelope)
        pairs = [(recording, each) for each in self.templates] or [(recording**2 - floor.mean(), self.envelope)]
        match = np.max([convolve(ours, known[::-1], (len(recording) + window - 1,)) for ours, known in pairs], axis=0)
        start = int(match.argmax()) - (window - 1)
        sound, part = noise_like(floor, window), recording[max(start, 0) : start + window]
        sound[max(-start, 0) :][: len(part)] = part
        return sound


def _templates(recipe: Recipe, energy: float) -> list[Floats]:
    if recipe.classifier.view() == "waveforms" or recipe.config.features.domain != "samples":
        return []
    means = np.array([recipe.clips[recipe.labels == label].mean(axis=0) for label in np.unique(recipe.labels)])
    received = convolve(means, recipe.channels.mean(axis=0), (recipe.description.window,))
    sizes = np.linalg.norm(received, axis=1, keepdims=True)
    return list(received / sizes) if sizes.min() ** 2 > COHERENT * energy else []
