"""Real Gabor atoms on a periodic signal: making, refining and removing them (Chaudhari, 5.2.3).

An atom is exp(-π t²/s²) cos(2π f t + φ), with t counted from its position, wrapped onto the period and
scaled to unit energy.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from jdc_cli.arrays import Floats
from jdc_cli.compiled import compiled

ATOM = np.dtype(
    [
        ("scale", np.float64),
        ("position", np.int64),
        ("frequency", np.float64),  # in cycles per sample
        ("phase", np.float64),
        ("coefficient", np.float64),
        ("waiting_time", np.float64),  # in draws from the prior; NaN without one
        ("distance", np.float64),  # from the prior's nearest peak, in columns of the plane
        ("fell_back", np.bool_),  # the prior found nothing in time
    ],
    align=True,
)
Atoms = NDArray[Any]

REACH = 2
"""Atoms are cut this many scales from their centre, where they have fallen by 109 dB."""
REFINEMENT_STEPS = 4
LANES = 16


def workspace(largest_scale: int) -> Floats:
    """Scratch rows for the functions here. Refinement may double a scale."""
    return np.empty((4, 4 * REACH * largest_scale + 2 * LANES))


def resynthesise(atoms: Atoms, length: int) -> Floats:
    """The sum of the atoms, each times its coefficient, on a period of `length` samples."""
    signal = np.zeros(length)
    _add_all(signal, atoms, workspace(int(atoms["scale"].max(initial=0)) + 1))
    return signal


@compiled
def remove(residual: Floats, atom: Any, work: Floats) -> float:
    """Subtract the projection on an atom, whose phase and coefficient are filled in. Returns its peak amplitude."""
    count = _load(residual, atom.scale, atom.position, atom.frequency, work)
    cosine, sine, samples = work[0], work[1], work[2]
    real = imaginary = 0.0
    for n in range(count):
        real += samples[n] * cosine[n]
        imaginary -= samples[n] * sine[n]
    atom.phase = np.arctan2(imaginary, real)
    norm = _shape(count, atom.phase, len(residual), work)
    if norm < 1e-6:
        atom.coefficient = 0.0
        return 0.0
    atom.coefficient = np.hypot(real, imaginary) / norm
    _add(residual, atom.position, count, -atom.coefficient / norm, work)
    return atom.coefficient / norm


@compiled
def refine(residual: Floats, atom: Any, work: Floats) -> None:
    """Move an atom off the lattice, toward a local maximum of its match with the residual.

    The residual times the atom's window and carrier is a complex Gaussian if the residual is itself an atom, so its
    mean and variance give that atom's parameters. The step is repeated while it gains.
    """
    scale, position, frequency = atom.scale, atom.position, atom.frequency
    start_scale, start_position, best = scale, position, 0.0
    for _ in range(REFINEMENT_STEPS):
        count = _load(residual, scale, position, frequency, work)
        total, mean, variance = _moments(count, work)
        norm = _shape(count, np.angle(total), len(residual), work)
        match = abs(total) / max(norm, 1e-6)
        if not match > best:
            return
        atom.scale, atom.position, atom.frequency = scale, position, frequency
        if match < 1.001 * best:
            return
        best = match
        width = (1 / (2 * np.pi * variance)).real if variance != 0 else 0.0
        narrowing = min(max(width - 1 / scale**2, 0.25 / start_scale**2), 4 / start_scale**2)
        both = narrowing + 1 / scale**2
        shift = position + mean.real * both / narrowing - start_position
        position = start_position + round(min(max(shift, -start_scale / 2), start_scale / 2))
        scale = min(max(narrowing**-0.5, 2.0), len(residual) / 2)
        # Close to 0 Hz or Nyquist an atom and its mirror image can cancel.
        if 0 < frequency < 0.5:
            frequency = min(max(frequency + mean.imag * both, 0.5 / scale), 0.5 - 0.5 / scale)


@compiled
def _moments(count: int, work: Floats) -> tuple[complex, complex, complex]:
    """The sum of the loaded samples times the conjugate atom, and that product's mean and variance in time."""
    cosine, sine, samples = work[0], work[1], work[2]
    real0 = real1 = real2 = imaginary0 = imaginary1 = imaginary2 = 0.0
    for n in range(count):
        time, real, imaginary = float(n - count // 2), samples[n] * cosine[n], -samples[n] * sine[n]
        real0, real1, real2 = real0 + real, real1 + real * time, real2 + real * time * time
        imaginary0 += imaginary
        imaginary1 += imaginary * time
        imaginary2 += imaginary * time * time
    total = complex(real0, imaginary0)
    if total == 0:
        return total, total, total
    mean = complex(real1, imaginary1) / total
    return total, mean, complex(real2, imaginary2) / total - mean * mean


@compiled
def _add_all(signal: Floats, atoms: Atoms, work: Floats) -> None:
    for atom in atoms:
        count = _oscillate(atom.scale, atom.frequency, work)
        norm = _shape(count, atom.phase, len(signal), work)
        if atom.coefficient:
            _add(signal, atom.position, count, atom.coefficient / norm, work)


@compiled
def _oscillate(scale: float, frequency: float, work: Floats) -> int:
    """Put the window times the cosine in row 0, and times the sine in row 1. Returns the number of samples."""
    half = int(REACH * scale)
    cosine, sine, ratio = work[0], work[1], work[3]
    # A Gaussian chirp obeys a second-order recurrence. Run LANES of them abreast, so that the loop is vectorised.
    curve, angle = np.pi / scale**2, 2 * np.pi * frequency
    value = np.exp(complex(-curve * half**2, -angle * half))
    step, bend = np.exp(complex(curve * (2 * half - 1), angle)), np.exp(-2 * curve)
    leap, leap_bend = np.exp(curve * LANES * (2 * half - LANES)), np.exp(-2 * curve * LANES)
    for n in range(LANES):
        cosine[n], sine[n], ratio[n] = value.real, value.imag, leap
        value, step, leap = value * step, step * bend, leap * leap_bend
    turn, shrink = np.exp(1j * angle * LANES), leap_bend**LANES
    for n in range(2 * half + 1 - LANES):
        real, imaginary, gain = cosine[n], sine[n], ratio[n]
        cosine[n + LANES] = gain * (real * turn.real - imaginary * turn.imag)
        sine[n + LANES] = gain * (real * turn.imag + imaginary * turn.real)
        ratio[n + LANES] = gain * shrink
    return 2 * half + 1


@compiled
def _load(signal: Floats, scale: float, position: int, frequency: float, work: Floats) -> int:
    """As `_oscillate`, with the samples under the atom in row 2."""
    count = _oscillate(scale, frequency, work)
    unwrap(signal, position - count // 2, work[2, :count])
    return count


@compiled
def unwrap(signal: Floats, start: int, out: Floats) -> None:
    """Copy samples of a periodic signal, from `start` on."""
    done, start = 0, start % len(signal)
    while done < len(out):
        source, target = signal[start:], out[done:]
        count = min(len(source), len(target))
        for n in range(count):
            target[n] = source[n]
        done, start = done + count, 0


@compiled
def _shape(count: int, phase: float, period: int, work: Floats) -> float:
    """Put the real atom, folded onto one period, in row 3. Returns its norm."""
    cosine, sine, shape = work[0], work[1], work[3]
    along, across = np.cos(phase), np.sin(phase)
    for n in range(count):
        shape[n] = along * cosine[n] - across * sine[n]
    for start in range(period, count, period):
        tail = shape[start:count]
        for n in range(min(period, len(tail))):
            shape[n] += tail[n]
    energy = 0.0
    for n in range(min(count, period)):
        energy += shape[n] * shape[n]
    return np.sqrt(energy)


@compiled
def _add(signal: Floats, position: int, count: int, amplitude: float, work: Floats) -> None:
    start = (position - count // 2) % len(signal)
    count = min(count, len(signal))
    before_end = min(count, len(signal) - start)
    target, shape, wrapped = signal[start:], work[3], work[3, before_end:]
    for n in range(before_end):
        target[n] += amplitude * shape[n]
    for n in range(count - before_end):
        signal[n] += amplitude * wrapped[n]
