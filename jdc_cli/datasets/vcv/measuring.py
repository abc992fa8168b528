"""The closure and formants of a spoken word (Chaudhari, 5.1.1)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import solve_toeplitz
from scipy.ndimage import gaussian_filter1d

from jdc_cli.arrays import Floats, fit_length
from jdc_cli.formats.audio import resample
from jdc_cli.pursuit.formant_models import Word
from jdc_cli.pursuit.formant_paths import VOWEL_FORMANTS_HZ
from jdc_cli.pursuit.race import pre_emphasise

TO_S, FROM_S = 0.06, 0.085
"""How long the transitions are taken to be: about as long as the paths of Appendix A."""
VOWEL_S = 0.06
LPC_RATE_HZ, LPC_ORDER, LPC_FRAME, LPC_HOP = 10000, 12, 300, 50
LOWEST_FORMANT_HZ, WIDEST_FORMANT_HZ = 250, 500
NEUTRAL_HZ = (500.0, 1500.0)
"""F1 and F2 of a uniform tube, for a sound in which none are found."""
PITCHES_HZ, LOWEST_FEMALE_HZ = (60, 400), 160


def find_closure_s(sound: Floats, rate_hz: float) -> tuple[float, float]:
    """The start and end of the deepest dip in level that has a vowel on each side."""
    power = gaussian_filter1d(pre_emphasise(sound) ** 2, 0.004 * rate_hz)
    level_db = 10 * np.log10(np.maximum(power / power.max(), 1e-4))
    rim_db = np.minimum(np.maximum.accumulate(level_db), np.maximum.accumulate(level_db[::-1])[::-1])
    bottom = int(np.argmax(rim_db - level_db))
    loud = np.flatnonzero(level_db >= (rim_db[bottom] + level_db[bottom]) / 2)
    return loud[loud <= bottom].max() / rate_hz, loud[loud >= bottom].min() / rate_hz


def measure_word(sound: Floats, rate_hz: float, closure_s: tuple[float, float]) -> Word:
    """The pitch gives the voice, and the vowel is that voice's whose typical formants are nearest."""
    times_s = np.array([closure_s[0] - TO_S, *closure_s, closure_s[1] + FROM_S])
    centres_s, frames = _frames(sound, rate_hz)
    # The steady vowel on each side, or what is nearest to it in a word that has been trimmed.
    away_s = np.abs(centres_s - [[times_s[0] - VOWEL_S / 2], [times_s[3] + VOWEL_S / 2]])
    steady = frames[np.argsort(away_s, axis=1)[:, : round(VOWEL_S * LPC_RATE_HZ / LPC_HOP)].ravel()]
    found = _formants_hz(steady)
    found = found[np.isfinite(found).all(axis=1)]
    formants_hz = np.median(found, axis=0) if len(found) else np.array(NEUTRAL_HZ)
    # Formants cannot give the voice: they move as much with the accent, and with the consonant that is to be told.
    voice = "female" if _pitch_hz(frames) >= LOWEST_FEMALE_HZ else "male"
    contexts = [context for context in VOWEL_FORMANTS_HZ if context[0] == voice]
    nearest = min(contexts, key=lambda key: np.abs(np.log(formants_hz / VOWEL_FORMANTS_HZ[key][:2])).sum())
    return Word(nearest, formants_hz, times_s)


def lpc_tracks(sound: Floats, rate_hz: float) -> tuple[Floats, Floats]:
    """Times, and F1 and F2 at each in Hz. NaN where the all-pole model has no such resonance."""
    centres_s, frames = _frames(sound, rate_hz)
    return centres_s, _formants_hz(frames)


def _frames(sound: Floats, rate_hz: float) -> tuple[Floats, Floats]:
    slow = resample(np.asarray(sound, float), rate_hz, LPC_RATE_HZ)
    frames = sliding_window_view(fit_length(slow, max(len(slow), LPC_FRAME)), LPC_FRAME)[::LPC_HOP]
    return (np.arange(len(frames)) * LPC_HOP + LPC_FRAME / 2) / LPC_RATE_HZ, frames


def _autocorrelations(frames: Floats) -> Floats:
    return np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * LPC_FRAME)) ** 2)[:, :LPC_FRAME]


def _pitch_hz(frames: Floats) -> float:
    """The median over the frames within 10 dB of the loudest."""
    lags, (longest, shortest) = _autocorrelations(frames), LPC_RATE_HZ // np.array(PITCHES_HZ)
    loud = lags[lags[:, 0] >= lags[:, 0].max() / 10]
    return float(LPC_RATE_HZ / np.median(shortest + loud[:, shortest:longest].argmax(axis=1)))


def _formants_hz(frames: Floats) -> Floats:
    formants = np.full((len(frames), 2), np.nan)
    for row, lags in zip(formants, _autocorrelations(pre_emphasise(frames) * np.hamming(LPC_FRAME)), strict=True):
        if lags[0] > 0:
            roots = np.roots(np.r_[1, -solve_toeplitz(lags[:LPC_ORDER], lags[1 : LPC_ORDER + 1])])
            hz, widths_hz = np.angle(roots) * LPC_RATE_HZ / (2 * np.pi), -np.log(np.abs(roots)) * LPC_RATE_HZ / np.pi
            lowest = np.sort(hz[(hz > LOWEST_FORMANT_HZ) & (widths_hz < WIDEST_FORMANT_HZ)])[:2]
            row[: len(lowest)] = lowest
    return formants
