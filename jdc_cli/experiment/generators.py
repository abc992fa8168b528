"""The ceiling's oracle: a large fresh draw from the simulation's own generators, as a histogram of band energies."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from scipy.ndimage import gaussian_filter

from jdc_cli.arrays import Floats, Ints, blocks, squared_magnitude
from jdc_cli.channels.base import ChannelSource
from jdc_cli.classifiers.ceiling import NoiselessLaw
from jdc_cli.datasets.narrowband import Narrowband
from jdc_cli.errors import InputError
from jdc_cli.experiment.lesson import Lesson
from jdc_cli.features.bands import Bands
from jdc_cli.seeds import Seeds

SIGNALS, CHANNELS = 8192, 16384
# Each run of this many channels meets a run of this many signals.
CHANNELS_AT_ONCE, SIGNALS_AT_ONCE = 128, 512
LEVELS, MOST_BANDS = 384, 2
RAREST = 1e-4
"""The share of the deepest fades that is lumped into the lowest level."""
BLURS = (0, 0.5, 1, 2, 3)
"""Widths, in levels, by which the histogram may be smoothed."""


def generators(lesson: Lesson) -> Callable[[], NoiselessLaw]:
    """Refuses at once what has no computable limit. The costly draw waits until a worker asks for it."""
    study, bands = lesson.study, lesson.features
    if not isinstance(study.dataset, Narrowband):
        raise _refusal(f"the signals' true generator, and {study.config.dataset.kind} has none", "dataset narrowband")
    if study.channel.size is not None:
        raise _refusal(f"the channels' true generator, and {study.config.channel.kind} is a finite set", "a simulator")
    if not study.noise.synthetic or study.config.noise.estimate:
        raise _refusal("Gaussian noise of known power", "white or coloured noise without noise.estimate")
    assert isinstance(bands, Bands)
    if len(bands.counts) > MOST_BANDS:
        raise _refusal(
            f"at most {MOST_BANDS} bands, since no affordable draw gives a true limit on {len(bands.counts)}",
            "subband-energy with one or two frequencies",
        )
    spans = tuple(zip(bands.starts.tolist(), bands.stops.tolist(), strict=True))
    return partial(noiseless_law, study.dataset, study.channel, spans, bands.window, study.config.seed)


@lru_cache(maxsize=16)
def noiseless_law(
    dataset: Narrowband, channel: ChannelSource, spans: tuple[tuple[int, int], ...], window: int, seed: int
) -> NoiselessLaw:
    """It depends on no repeat, SNR or worker, so each process draws it once."""
    starts, stops = np.array(spans).T
    bands, seeds = Bands(starts, stops, window, dataset.rate_hz), Seeds(seed, "ceiling")
    clips, rng = dataset.draw(SIGNALS, seeds.rng("signals")), seeds.rng("channels")
    spectra = np.concatenate([_per_bin(bands, clips.read(rows)) for rows in blocks(SIGNALS, window)])
    energies, labels = [], []
    for run in range(CHANNELS // CHANNELS_AT_ONCE):
        rows = (run * SIGNALS_AT_ONCE + np.arange(SIGNALS_AT_ONCE)) % SIGNALS
        gains = _per_bin(bands, channel.draw(CHANNELS_AT_ONCE, rng))
        energies.append(_paired(bands, spectra[rows], gains).astype(np.float32))
        labels.append(clips.labels[rows].repeat(CHANNELS_AT_ONCE).astype(np.int8))
    return _histogram(dataset.classes, np.log(np.maximum(np.concatenate(energies), 1e-37)), np.concatenate(labels))


def _histogram(classes: tuple[str, ...], logs: Floats, labels: Ints) -> NoiselessLaw:
    low, high = np.quantile(logs[::7], RAREST, axis=0), logs.max(axis=0) + 0.1
    shape = (len(classes), *[LEVELS] * logs.shape[1])
    cells = np.rint((logs - low) / (high - low) * (LEVELS - 1)).clip(0).astype(np.int16)
    flat = np.ravel_multi_index((labels, *cells.T), shape)
    # The halves share no channel, so one can judge how much smoothing the other needs.
    first, second = (np.bincount(half, minlength=np.prod(shape)).reshape(shape) for half in np.array_split(flat, 2))
    blur = max(BLURS, key=lambda width: np.sum(second * np.log(_blurred(first, width) + 0.1)))
    probabilities = (_blurred(first + second, blur).T / np.bincount(labels)).T
    return NoiselessLaw(classes, np.linspace(low, high, LEVELS, dtype=float), probabilities)


def _blurred(counts: Ints, width: float) -> Floats:
    return gaussian_filter(counts.astype(float), width, axes=range(1, counts.ndim))


def _per_bin(bands: Bands, signals: Floats) -> Floats:
    return squared_magnitude(bands.coefficients(signals))


def _paired(bands: Bands, spectra: Floats, gains: Floats) -> Floats:
    """(signals × channels, bands): the product is exact bin by bin, so it comes before the mean over a band."""
    per_band = zip(*(np.split(each, np.cumsum(bands.counts)[:-1], axis=1) for each in (spectra, gains)), strict=True)
    return np.column_stack([(x @ h.T).ravel() for x, h in per_band]) / bands.counts


def _refusal(need: str, remedy: str) -> InputError:
    return InputError(f"needs {need}. Remove it from classifiers, or use {remedy}.")
