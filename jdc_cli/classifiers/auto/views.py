"""Vectors that each describe one side of a sound, and ignore the others."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import fft

from jdc_cli.arrays import Floats
from jdc_cli.classifiers.auto.event import Events, compress, halve, merge
from jdc_cli.features.spectrogram import triangular_bands


def spectrum(events: Events) -> list[Floats]:
    """The mean and the peak of each band: timbre, whatever the order of things."""
    levels = compress(events.bands)
    return [events.mean(levels), halve(levels).max(axis=1)]


def shape(events: Events) -> list[Floats]:
    """The coarse spectrogram, stretched to one length. Most of each band's mean goes, and the channel's colour too."""
    parts = events.parts(8) @ compress(merge(events.bands, 24))
    return [parts - 0.8 * parts.mean(axis=1, keepdims=True)]


def picture(events: Events) -> list[Floats]:
    """The coarse spectrogram around the sound's centre, at its own speed."""
    return [events.around_centre(10, events.snr.shape[1] / 28) @ compress(merge(events.bands, 24))]


def pitch(events: Events) -> list[Floats]:
    """How well combs of harmonics fit the start, the middle and the end."""
    fits = np.square(np.maximum(np.log(1 + halve(events.snr) / 2) @ _combs(events.snr.shape[2]), 0))
    fits /= fits.sum(axis=2, keepdims=True) + 20
    return [np.sqrt(merge(halve(events.parts(3).swapaxes(1, 2)).swapaxes(1, 2) @ fits, 48))]


def contours(events: Events) -> list[Floats]:
    """Glide, swell, flux, loudness, brightness and sharpness over time, and their rhythms. Pitch plays no part."""
    tracks = _tracks(events)
    ripples = ((tracks - events.mean(tracks)) * events.presence[..., None])[..., [0, 2, 6]]
    size = max(128, ripples.shape[1])
    rhythms = np.square(np.abs(fft.rfft(ripples.swapaxes(1, 2), size))) / events.presence.sum(axis=1)[:, None, None]
    rhythms = rhythms @ triangular_bands(np.geomspace(1, size // 2, 10), size // 2 + 1)
    return [events.parts(10) @ tracks, events.from_onset(13) @ tracks, 0.3 * np.log(rhythms + 1e-3)]


def texture(events: Events) -> list[Floats]:
    """The strength of rises, falls, ridges and slopes at three scales of time and of frequency, pooled coarsely."""
    parts, pooled = events.parts(4), []
    for bands in (48, 24, 12):
        levels = compress(merge(events.bands, bands))
        for step in (1, 2, 4):
            padded = levels[:, np.clip(np.arange(-step, levels.shape[1] + step), 0, levels.shape[1] - 1)]
            before, after = padded[:, : -2 * step], padded[:, 2 * step :]
            change, smooth = after - before, (before + after + 2 * levels) / 4
            slope, twist = smooth @ _differences(bands), change @ _differences(bands)
            maps = (np.abs(change), change, np.abs(levels - smooth), np.abs(twist), np.abs(slope), change * slope)
            moved, net, bent, twisted, ridged, glide = (merge(parts @ values, 3) for values in maps)
            pooled += [moved + net, moved - net, 4 * bent, 2 * twisted, 2 * ridged, 4 * glide / (ridged + 0.3)]
            levels = smooth
    return pooled


VIEWS: dict[str, Callable[[Events], list[Floats]]] = {
    view.__name__: view for view in (spectrum, shape, picture, pitch, contours, texture)
}


def describe(events: Events) -> dict[str, Floats]:
    return {
        name: np.hstack([piece.reshape(len(piece), -1) for piece in view(events)], dtype=np.float32)
        for name, view in VIEWS.items()
    }


def _tracks(events: Events) -> Floats:
    """(recordings, frames, 8), each scaled to vary by about one."""
    amplitude = np.sqrt(np.maximum(events.snr - 1.5, 0))
    frequency = np.linspace(0, 1, amplitude.shape[2], dtype=np.float32)
    previous = amplitude[:, np.maximum(np.arange(amplitude.shape[1]) - 1, 0)]
    both, change = amplitude + previous, amplitude - previous
    slope = (both[..., 2:] - both[..., :-2]) / 2
    stretch = slope * frequency[1:-1]
    # The terms added to each divisor are about what noise alone gives, so tracks rest at zero in noise.
    bins, squares = len(frequency), np.square(amplitude)
    joint, energy = np.vecdot(both, both) + 0.4 * bins, squares.sum(axis=2) + 0.08 * bins
    # The least-squares stretch of the frequency axis from one frame to the next, as in optical flow.
    glide = np.vecdot(change[..., 1:-1], stretch) / (np.vecdot(stretch, stretch) + 0.08 * bins)
    glide, swell = np.arcsinh(10 * glide) / 2, 4 * np.vecdot(change, both) / joint
    flux, sharpness = 4 * np.sqrt(np.vecdot(change, change) / joint), 2 * np.sqrt(np.vecdot(slope, slope) / joint)
    loudness, centroid = 2 * np.sqrt(energy / energy.max(axis=1, keepdims=True)), squares @ frequency / energy
    brightness = 4 * loudness * (centroid - events.mean(centroid[..., None])[..., 0])
    return np.stack([glide, np.abs(glide), swell, np.abs(swell), flux, loudness, brightness, sharpness], axis=2)


@cache
def _combs(bins: int) -> Floats:
    """(bins, 96) for fundamentals from the least that a frame resolves to a quarter of the spectrum."""
    fundamentals = np.geomspace(4, max(8, bins / 4), 96)
    harmonic = np.arange(bins)[:, None] / fundamentals
    combs = np.cos(2 * np.pi * harmonic) * (harmonic > 0.7) * np.exp(-harmonic / 8)
    combs -= np.abs(combs) * combs.sum(axis=0) / np.abs(combs).sum(axis=0)
    return (combs / np.linalg.norm(combs, axis=0)).astype(np.float32)


@cache
def _differences(bands: int) -> Floats:
    """A product with this is quicker than a difference along a short last axis."""
    identity = np.eye(bands, dtype=np.float32)
    return np.diff(identity, append=identity[:, -1:])
