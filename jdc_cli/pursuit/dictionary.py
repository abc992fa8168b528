"""The sampled, periodised, multi-scale Gabor dictionary, and its inner products with a signal (Chaudhari, 5.2.3)."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.fft import rfft

from jdc_cli.arrays import Complexes, Floats, Ints
from jdc_cli.compiled import compiled
from jdc_cli.errors import InputError
from jdc_cli.pursuit.atoms import REACH, unwrap
from jdc_cli.pursuit.tree import level_starts

BLOCK = np.dtype(
    [
        ("scale", np.int64),
        ("first", np.int64),  # the first position
        ("hop", np.int64),
        ("positions", np.int64),
        ("frequencies", np.int64),  # evenly spaced from 0 to Nyquist
        ("offset", np.int64),  # of the scale's first atom among all atoms
        ("gain", np.float64),  # makes a coefficient's magnitude the inner product with a real unit atom
        ("by_frequency", np.bool_),  # stored as (frequencies, positions), not (positions, frequencies)
    ],
    align=True,
)
ROWS_PER_SCALE = 8
"""Rows of the time-frequency plane in the width of the largest scale."""


class Dictionary:
    """Atoms of each scale s, at positions s/2 apart and frequencies 1/(2s) apart, on a period of `length` samples.

    No atom is centred within `margin` samples of either end.
    """

    def __init__(self, length: int, scales: Sequence[int], *, margin: int = 0) -> None:
        self.length, self.scales, self.margin = length, tuple(sorted(set(scales))), margin
        for scale in self.scales:
            if scale < 2 or scale % 2 or 2 * scale > length:
                raise InputError(
                    f"scales: {scale} does not fit a frame of {length} samples. "
                    f"Use even numbers of samples from 2 to half the frame."
                )
        self.blocks = np.zeros(len(self.scales), BLOCK).view(np.recarray)
        self.size = 0
        for index, scale in enumerate(self.scales):
            hop = scale // 2
            positions, frequencies = -(-(length - 2 * margin) // hop), scale + 1
            gain = np.sqrt(2 / np.sum(_window(scale) ** 2))
            # An atom touches a long run of positions at smaller scales, and of frequencies at larger ones.
            by_frequency = 4 * scale < self.scales[-1]
            self.blocks[index] = scale, margin, hop, positions, frequencies, self.size, gain, by_frequency
            self.size += positions * frequencies
        self.tree_levels = level_starts(self.size)
        self.row_step = max(1, self.scales[-1] // ROWS_PER_SCALE)

    def transform(self, signals: Floats, index: int) -> Complexes:
        """Inner products of (count, length) signals with one scale's atoms, as (count, positions, frequencies).

        Phases are measured at each atom's position.
        """
        block = self.blocks[index]
        window = (block.gain * _window(block.scale)[:-1]).astype(np.float32)
        folded = np.zeros((len(signals), block.positions, 2 * (block.frequencies - 1)), np.float32)
        _fold(signals, window, block.first, block.hop, folded)
        return rfft(folded)

    @cached_property
    def mirror_overlap(self) -> Floats:
        """Each complex atom's inner product with its conjugate. It sets the real atom's norm near 0 and Nyquist."""
        overlap = np.empty(self.size, np.float32)
        for block in self.blocks:
            weights = _window(block.scale) ** 2
            doubled = np.arange(len(weights)) - len(weights) // 2
            cycle = block.frequencies - 1
            spectrum = np.fft.fft(np.bincount(doubled % cycle, weights, cycle)).real / weights.sum()
            # Short of 1, so that a coefficient left imaginary by rounding divides by no zero.
            self.view(overlap, block)[:] = np.minimum(np.append(spectrum, spectrum[0]), 0.999999)
        return overlap

    @staticmethod
    def view(values: np.ndarray, block: np.record) -> np.ndarray:
        """One scale's part of a (..., atoms) array, as (..., positions, frequencies)."""
        part = values[..., block.offset : block.offset + block.positions * block.frequencies]
        if block.by_frequency:
            return part.reshape(*values.shape[:-1], block.frequencies, block.positions).swapaxes(-1, -2)
        return part.reshape(*values.shape[:-1], block.positions, block.frequencies)

    @cached_property
    def plane_times(self) -> Ints:
        """The rows of the time-frequency plane on which priors are given, counted from the margin."""
        return np.arange(0, self.length - 2 * self.margin, self.row_step)

    @cached_property
    def plane_frequencies(self) -> Floats:
        """Its columns, in cycles per sample."""
        return np.linspace(0, 0.5, self.blocks[-1].frequencies)

    @cached_property
    def plane_atoms(self) -> Ints:
        """The atom of each scale that is nearest to each point of the plane, as (scales, columns, rows)."""
        nearest = []
        for block in self.blocks:
            positions = np.minimum((self.plane_times + block.hop // 2) // block.hop, block.positions - 1)
            frequencies = np.floor(2 * self.plane_frequencies * (block.frequencies - 1) + 0.5).astype(int)
            nearest.append(self.view(np.arange(self.size), block)[np.ix_(positions, frequencies)].T)
        return np.ascontiguousarray(nearest, np.uint32)


def dyadic_scales(smallest: int, largest: int) -> tuple[int, ...]:
    return tuple(smallest << step for step in range((largest // smallest).bit_length()))


def even_samples(durations_s: Sequence[float], rate_hz: float) -> tuple[int, ...]:
    """The nearest scales that a dictionary can have, in rising order."""
    return tuple(sorted({2 * max(1, round(each * rate_hz / 2)) for each in durations_s}))


@compiled
def locate(blocks: np.ndarray, index: int) -> tuple[float, int, float]:
    """The scale, position and frequency of the atom with this index."""
    which = len(blocks) - 1
    while blocks[which].offset > index:
        which -= 1
    block = blocks[which]
    if block.by_frequency:
        frequency, position = divmod(index - block.offset, block.positions)
    else:
        position, frequency = divmod(index - block.offset, block.frequencies)
    return float(block.scale), block.first + position * block.hop, frequency / (2 * (block.frequencies - 1))


def _window(scale: int) -> Floats:
    return np.exp(-np.pi * (np.arange(-REACH * scale, REACH * scale + 1) / scale) ** 2)


@compiled
def _fold(signals: Floats, window: Floats, first: int, hop: int, folded: Floats) -> None:
    """Add the windowed samples around each position onto one period of the transform, with the centre at index 0."""
    half, positions, size = len(window) // 2, folded.shape[1], folded.shape[2]
    samples = np.empty((positions - 1) * hop + 2 * half, np.float32)
    for signal in range(len(signals)):
        unwrap(signals[signal], first - half, samples)
        for position in range(positions):
            start = np.uint64(position * hop)
            for n in range(half):
                early = np.uint64(n)
                folded[signal, position, np.uint64(size - half + n)] = window[early] * samples[start + early]
            for n in range(half):
                late = np.uint64(half + n)
                folded[signal, position, n] += window[late] * samples[start + late]
