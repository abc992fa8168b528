"""Gabor atoms and Probabilistic Pursuit as the thesis writes them, sharing no code with jdc."""

import numpy as np


def complex_atom(length, scale, position, frequency):
    times = np.arange(length) - position + length * np.arange(-3, 4)[:, None]
    return np.sum(np.exp(-np.pi * (times / scale) ** 2 + 2j * np.pi * frequency * times), axis=0)


def real_atom(length, scale, position, frequency, phase=0.0):
    atom = (complex_atom(length, scale, position, frequency) * np.exp(1j * phase)).real
    return atom / np.linalg.norm(atom)


def match(signal, *atom):
    """The inner product with the real atom that has the phase of the complex one's (5.2.3)."""
    phase = np.angle(np.vdot(complex_atom(len(signal), *atom), signal))
    return signal @ real_atom(len(signal), *atom, phase)


def lattice(length, scales):
    return [(s, u, k / (2 * s)) for s in scales for u in range(0, length, s // 2) for k in range(s + 1)]


def plane(signal, scales, times):
    """At each frequency and time, the best match among the nearest atoms of each scale; and the best of all."""
    length, largest = len(signal), max(scales)
    matches = {atom: match(signal, *atom) for atom in lattice(length, scales)}

    def nearest(scale, time, column):
        position = min(int(2 * time / scale + 0.5) * scale // 2, length - scale // 2)
        return scale, position, int(column * scale / largest + 0.5) / (2 * scale)

    rows = [[max(matches[nearest(s, time, column)] for s in scales) for time in times] for column in range(largest + 1)]
    return np.array(rows), max(matches.values())


def draw_until_accepted(prior, accepted, rng):
    """The waiting time, and the flat index of the point that was found."""
    cumulative, wait = np.cumsum(prior) / prior.sum(), 1
    while not accepted.flat[point := cumulative.searchsorted(rng.random())]:
        wait += 1
    return wait, point
