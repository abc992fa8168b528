"""Vectors that each describe one side of a sound, and ignore the others."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.auto.event import Events, compress, halve, merge
from jdc_cli.features.spectrogram import triangular_bands


def spectrum(events: Events) -> list[Floats]:
    """The mean and the peak of each band: timbre, whatever the order of things."""
    levels, strength = compress(events.fine_bands), halve(events.strength)[:, None]
    return [strength @ levels / strength.sum(axis=2, keepdims=True), levels.max(axis=1)]


def balance(events: Events) -> list[Floats]:
    """How the sound's power is shared among a few wide bands, whatever its SNR. It is all that a hiss has."""
    weights = uniform_filter1d(events.presence, 5)[:, None]
    excess = np.maximum(merge(weights @ events.bands / weights.sum(axis=2, keepdims=True), 16) - 1, 0)
    return [np.log(excess / (excess.mean(axis=2, keepdims=True) + 0.01) + 0.1)]


def contours(events: Events) -> list[Floats]:
    """Glide, swell, flux, loudness, brightness and sharpness over time, and their rhythms. Pitch plays no part."""
    tracks = _tracks(events)
    rhythms = 0.3 * np.log(_rhythms(events, tracks[..., [0, 2, 6]]) + 1e-3)
    return [events.parts(10) @ tracks, events.from_onset(13) @ tracks, rhythms]


def phase(events: Events) -> list[Floats]:
    """How steady the partials are, and which way they bend. Phase shows changes of pitch far smaller than a bin."""
    phasors, clear = events.spectra * (1 / (events.amplitudes + 1e-6)), np.maximum(events.amplitudes - 1.2, 0)
    advances = phasors[:, 1:] * phasors[:, :-1].conj()
    # A steady tone advances by the same angle at every hop, and so does not turn.
    turns = advances[:, 1:] * advances[:, :-1].conj()
    weights = np.minimum(np.minimum(clear[:, 2:], clear[:, :-2]), clear[:, 1:-1])
    steady, bent, bank = weights * turns.real, weights * turns.imag, merge(events.bank, 8)
    net, totals = bent @ bank, weights @ bank + 0.1
    by_band = [
        events.parts(4)[..., 1:-1] @ (sums / totals) for sums in (steady @ bank, net, abs(net), abs(bent) @ bank)
    ]
    overall = np.stack([bent.sum(axis=2), steady.sum(axis=2)], axis=2) / (weights.sum(axis=2, keepdims=True) + 5)
    overall = np.pad(overall, [(0, 0), (1, 1), (0, 0)])
    return [*by_band, events.from_onset(10) @ overall, 0.1 * np.log(_rhythms(events, overall) + 1e-4)]


def texture(events: Events) -> list[Floats]:
    """The strength of rises, falls, ridges and slopes at three scales of time and of frequency, pooled coarsely."""
    parts, pooled = events.parts(4), []
    for bands in (48, 24, 12):
        levels = compress(merge(events.bands, bands))
        for step in (1, 2, 4):
            before, after = levels[:, _neighbours(levels, -step)], levels[:, _neighbours(levels, step)]
            change, smooth = after - before, (before + after + 2 * levels) / 4
            slope, twist = smooth @ _differences(bands), change @ _differences(bands)
            maps = (np.abs(change), change, np.abs(levels - smooth), np.abs(twist), np.abs(slope), change * slope)
            moved, net, bent, twisted, ridged, glide = (merge(parts @ values, 3) for values in maps)
            pooled += [moved + net, moved - net, 4 * bent, 2 * twisted, 2 * ridged, 4 * glide / (ridged + 0.3)]
            levels = smooth
    return pooled


def coupling(events: Events) -> list[Floats]:
    """Which bands rise and fall together, and which lead: correlations, which a channel's colour hardly changes."""
    levels = compress(merge(halve(events.bands), 12))
    slopes = levels[:, _neighbours(levels, 1)] - levels[:, _neighbours(levels, -1)]
    bends = slopes[:, _neighbours(levels, 1)] - slopes[:, _neighbours(levels, -1)]
    tracks, weights = np.concatenate([levels, slopes, bends], axis=2), halve(events.presence[..., None])
    weights = weights / weights.sum(axis=1, keepdims=True)
    tracks = (tracks - weights.swapaxes(1, 2) @ tracks) * np.sqrt(weights)
    tracks /= np.sqrt(np.square(tracks).sum(axis=1, keepdims=True) + 0.1)
    return [(tracks.swapaxes(1, 2) @ tracks)[:, *np.triu_indices(tracks.shape[2])]]


VIEWS: dict[str, Callable[[Events], list[Floats]]] = {
    view.__name__: view for view in (spectrum, balance, contours, phase, texture, coupling)
}


def describe(events: Events) -> dict[str, Floats]:
    return {
        name: np.hstack([piece.reshape(len(piece), -1) for piece in view(events)], dtype=np.float32)
        for name, view in VIEWS.items()
    }


def _rhythms(events: Events, tracks: Floats) -> Floats:
    """The power of each track's ripples, in bands of rate."""
    ripples, size = (tracks - events.mean(tracks)) * events.presence[..., None], max(128, tracks.shape[1])
    power = np.square(np.abs(fft.rfft(ripples.swapaxes(1, 2), size))) / events.presence.sum(axis=1)[:, None, None]
    return power @ triangular_bands(np.geomspace(1, size // 2, 11), size // 2 + 1)


def _neighbours(frames: Floats, step: int) -> Ints:
    """The index of the frame that is `step` after each, or of the nearest one."""
    return np.clip(np.arange(frames.shape[1]) + step, 0, frames.shape[1] - 1)


def _tracks(events: Events) -> Floats:
    """(recordings, frames, 8), each scaled to vary by about one."""
    amplitude = np.sqrt(np.maximum(events.snr - 1.5, 0))
    frequency = np.linspace(0, 1, amplitude.shape[2], dtype=np.float32)
    previous = amplitude[:, _neighbours(amplitude, -1)]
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
def _differences(bands: int) -> Floats:
    """A product with this is quicker than a difference along a short last axis."""
    identity = np.eye(bands, dtype=np.float32)
    return np.diff(identity, append=identity[:, -1:])
