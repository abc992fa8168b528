"""Energies in bands of the window's DFT: at chosen frequencies, or in a bank that covers the spectrum."""

from typing import Any

import numpy as np
from scipy import fft

from jdc_cli.arrays import Complexes, Floats, Ints, squared_magnitude
from jdc_cli.errors import InputError
from jdc_cli.features.base import Features, Training
from jdc_cli.features.settings.bands import FilterbankSettings, SubbandEnergySettings

# Peaks of one class are at least this share of the Nyquist frequency apart.
PEAK_SEPARATION = 0.02


class Bands(Features):
    """Each feature is the mean of |DFT|² over a run of bins. The transform is unnormalised, so energies multiply."""

    def __init__(self, starts: Ints, stops: Ints, window: int, rate_hz: float) -> None:
        self.starts, self.stops, self.window, self.rate_hz = starts, stops, window, rate_hz
        self.counts = stops - starts
        self._bins = np.concatenate([np.arange(start, stop) for start, stop in zip(starts, stops, strict=True)])
        self._offsets = np.cumsum(self.counts) - self.counts

    @property
    def centres_hz(self) -> Floats:
        return (self.starts + self.stops - 1) / 2 * self.rate_hz / self.window

    def coefficients(self, signals: Floats) -> Complexes:
        """The DFT at every bin that a band uses."""
        return fft.rfft(np.asarray(signals, dtype=float), self.window)[..., self._bins]

    def of_signals(self, signals: Floats) -> Floats:
        return self._band_means(squared_magnitude(self.coefficients(signals)))

    def of_channels(self, responses: Floats, training: Training) -> Floats:
        """(examples, bands) for single bins. Otherwise (signals, examples, bands), weighted by each signal's spectrum.

        A tone meets the channel at its own frequency, so it fades far more than the band's average does.
        """
        gains = squared_magnitude(self.coefficients(responses))
        if self.counts.max() == 1:
            return gains
        return np.concatenate([self._weighted_gains(gains, signals) for signals in training.signals()])

    def of_noise(self, spectrum: Floats) -> Floats:
        return self.window * self._band_means(spectrum[self._bins])

    def mixture(self, noiseless: Floats, noise: Floats) -> Floats:
        signal, added = self.coefficients(noiseless), self.coefficients(noise)
        cross = 2 * (signal.real * added.real + signal.imag * added.imag)
        return self._band_means(np.array([squared_magnitude(signal), cross, squared_magnitude(added)]))

    def parameters(self) -> dict[str, Any]:
        return {"bins_per_band": self.counts}

    def names(self) -> list[str]:
        return [f"{centre:.5g} Hz" for centre in self.centres_hz]

    def _band_means(self, per_bin: Floats) -> Floats:
        return np.add.reduceat(per_bin, self._offsets, axis=-1) / self.counts

    def _weighted_gains(self, gains: Floats, signals: Floats) -> Floats:
        weights = squared_magnitude(self.coefficients(signals))
        weights += 1e-20 * weights.max() + 1e-200  # An empty band weighs its bins equally.
        per_band = zip(*(np.split(array, self._offsets[1:], axis=1) for array in (weights, gains)), strict=True)
        return np.stack([weight @ gain.T / weight.sum(axis=1, keepdims=True) for weight, gain in per_band], axis=-1)


def subband_energies(settings: SubbandEnergySettings, training: Training) -> Bands:
    window, rate_hz = _sound(settings.kind, training)
    if settings.frequencies_hz is None:
        centres = _class_peaks(training, window, settings.peaks or 2)
    else:
        _check_below_nyquist("frequencies_hz", max(settings.frequencies_hz), rate_hz, may_equal=False)
        centres = np.rint(np.array(settings.frequencies_hz) * window / rate_hz).astype(int).clip(1, _last_bin(window))
        if len(set(centres)) < len(centres):
            raise InputError(
                f"features.frequencies_hz: two of them share a DFT bin, and bins are {rate_hz / window:.3g} Hz apart. "
                "Drop one, or lengthen window_s."
            )
    reach = int(settings.bandwidth_hz / 2 * window / rate_hz)
    starts, stops = np.maximum(centres - reach, 1), np.minimum(centres + reach, _last_bin(window)) + 1
    # Bands that shared bins would share noise, so neighbours meet halfway.
    order = np.argsort(centres)
    halfway = (centres[order[:-1]] + centres[order[1:]]) // 2 + 1
    starts[order[1:]] = np.maximum(starts[order[1:]], halfway)
    stops[order[:-1]] = np.minimum(stops[order[:-1]], halfway)
    return Bands(starts, stops, window, rate_hz)


def filterbank(settings: FilterbankSettings, training: Training) -> Bands:
    window, rate_hz = _sound(settings.kind, training)
    low_hz, high_hz = settings.low_hz, settings.high_hz or rate_hz / 2
    _check_below_nyquist("low_hz", low_hz, rate_hz, may_equal=False)
    _check_below_nyquist("high_hz", high_hz, rate_hz, may_equal=True)
    if settings.spacing == "mel":
        edges_hz = 700 * np.expm1(np.linspace(np.log1p(low_hz / 700), np.log1p(high_hz / 700), settings.bands + 1))
    else:
        edges_hz = np.linspace(low_hz, high_hz, settings.bands + 1)
    edges = np.rint(edges_hz * window / rate_hz).astype(int).clip(1, _last_bin(window) + 1)
    if np.any(np.diff(edges) < 1):
        raise InputError(
            f"features.bands: {settings.bands} bands are too narrow for DFT bins {rate_hz / window:.3g} Hz apart. "
            "Use fewer bands, a wider range or a longer window_s."
        )
    return Bands(edges[:-1], edges[1:], window, rate_hz)


def _class_peaks(training: Training, window: int, count: int) -> Ints:
    """The bins of the highest peaks in each class's mean amplitude spectrum (Anderson, section 6.3)."""
    from scipy.ndimage import gaussian_filter1d
    from scipy.signal import find_peaks

    is_class, seen = np.eye(training.labels.max() + 1)[training.labels], 0
    spectra = np.zeros((is_class.shape[1], _last_bin(window) + 1))
    for signals in training.signals():
        spectra += is_class[seen : seen + len(signals)].T @ np.abs(fft.rfft(signals, window)[:, : spectra.shape[1]])
        seen += len(signals)
    separation = max(1, round(PEAK_SEPARATION * window / 2))
    bins = []
    for spectrum in spectra:
        # Smoothing keeps the ripples of one broad peak from counting as several.
        smooth = gaussian_filter1d(spectrum, separation / 8)
        peaks = find_peaks(smooth, distance=separation)[0]
        for peak in peaks[np.argsort(-smooth[peaks])[:count]]:
            start = max(1, peak - separation // 4)
            bins.append(start + spectrum[start : peak + separation // 4 + 1].argmax())
    if not bins:
        raise InputError("features.peaks: the training spectra have no peaks. Give frequencies_hz, or use filterbank.")
    return np.array(list(dict.fromkeys(bins)))


def _last_bin(window: int) -> int:
    """Bins 0 and Nyquist are real, so their noise is not the proper complex noise that the formulas assume."""
    return (window - 1) // 2


def _sound(kind: str, training: Training) -> tuple[int, float]:
    if training.rate_hz is None or len(training.window) != 1:
        raise InputError(f"features: {kind} needs sound with a sample rate, which this dataset is not. Use samples.")
    return training.window[0], training.rate_hz


def _check_below_nyquist(key: str, frequency_hz: float, rate_hz: float, *, may_equal: bool) -> None:
    if frequency_hz > rate_hz / 2 or (frequency_hz == rate_hz / 2 and not may_equal):
        raise InputError(
            f"features.{key}: {frequency_hz:g} Hz is not below the Nyquist frequency, {rate_hz / 2:g} Hz. "
            "Lower it, or raise dataset.rate_hz."
        )
