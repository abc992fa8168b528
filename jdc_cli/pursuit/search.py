"""A residual and its inner products with a dictionary, kept in step as atoms are removed.

The inner product of two Gaussian atoms has a closed form, so removing one, on the lattice or off it, changes only a
small patch of each scale, and needs no transform. The patches are cut off, and held in single precision. That affects
only which atom comes next: each atom's coefficient is measured on the residual itself.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, Ints
from jdc_cli.compiled import compiled
from jdc_cli.pursuit import atoms, tree
from jdc_cli.pursuit.dictionary import BLOCK, Dictionary, locate

PATCH_CUTOFF = 1e-3
"""Two unit atoms with a smaller inner product are taken to be orthogonal."""
TRUSTED_FALL = 1e-4
"""Once the best match's energy has fallen by this factor, the cut-offs matter, and it is time to transform again."""


class Search(NamedTuple):
    residual: Floats
    real: Floats
    imaginary: Floats
    energies: Floats
    """What each real atom would remove, followed by the tree's bounds."""
    tree: Ints
    """The same memory."""
    tree_levels: Ints
    mirror_overlap: Floats
    blocks: np.ndarray
    atom_work: Floats
    patch_work: Floats


def start_searches(dictionary: Dictionary, residuals: Floats) -> Iterator[Search]:
    """A search for each row, which it will change in place. Rows should be near unit power, for single precision."""
    real, imaginary = np.empty((2, len(residuals), dictionary.size), np.float32)
    for index, block in enumerate(dictionary.blocks):
        products = dictionary.transform(residuals, index)
        dictionary.view(real, block)[:] = products.real
        dictionary.view(imaginary, block)[:] = products.imag
    energies = np.zeros((len(residuals), dictionary.tree_levels[-1]), np.float32)
    longest_run = max(dictionary.blocks[-1].frequencies, dictionary.blocks[0].positions)
    common = (
        dictionary.tree_levels,
        dictionary.mirror_overlap,
        dictionary.blocks.view(BLOCK, np.ndarray),
        atoms.workspace(dictionary.scales[-1]),
        np.empty((4, longest_run), np.float32),
    )
    for row, residual in enumerate(residuals):
        search = Search(residual, real[row], imaginary[row], energies[row], energies[row].view(np.int32), *common)
        _rank(search)
        yield search


def copy_of(search: Search) -> Search:
    """A search that can go its own way from here."""
    residual, real, imaginary, energies = (values.copy() for values in search[:4])
    return Search(residual, real, imaginary, energies, energies.view(np.int32), *search[5:])


@compiled
def take(search: Search, index: int, refine: bool, atom: Any) -> None:
    """Remove the atom with this index, or a better one near it, and describe it in `atom`."""
    atom.scale, atom.position, atom.frequency = locate(search.blocks, index)
    if refine:
        atoms.refine(search.residual, atom, search.atom_work)
    amplitude = atoms.remove(search.residual, atom, search.atom_work)
    weight = amplitude / 2 * np.exp(1j * atom.phase)
    period = len(search.residual)
    for block in search.blocks:
        spread = np.sqrt(atom.scale**2 + block.scale**2)
        width = atom.scale * block.scale / spread
        radius = np.sqrt(np.log(np.sqrt(2 * width / spread) / PATCH_CUTOFF) / np.pi)
        reach, band, spacing = radius * spread, radius / width, 0.5 / (block.frequencies - 1)
        time_curve, frequency_curve = np.pi / spread**2, np.pi * width**2
        coupling = 2 * np.pi * (block.scale / spread) ** 2
        # A real, sampled, periodic atom is a sum of images: mirrored in frequency, and repeated along both axes.
        for image in range(-1, 3):
            for sign in (1, -1):
                centre = image + sign * atom.frequency
                low, bins = _span(centre, band, spacing, block.frequencies)
                if bins <= 0:
                    continue
                gain = block.gain * width * (weight if sign == 1 else np.conj(weight))
                across = (low * spacing - centre, spacing, bins, frequency_curve, 0.0)
                for lap in range(-2, 3):
                    position = atom.position + lap * period - block.first
                    early, hops = _span(position, reach, block.hop, block.positions)
                    if hops <= 0:
                        continue
                    along = (
                        float(early * block.hop - position),
                        float(block.hop),
                        hops,
                        time_curve,
                        2 * np.pi * centre,
                    )
                    if block.by_frequency:
                        start = block.offset + low * block.positions + early
                        _subtract_patch(search, start, block.positions, gain, coupling, along, across)
                    else:
                        start = block.offset + early * block.frequencies + low
                        _subtract_patch(search, start, block.frequencies, gain, coupling, across, along)
    atom.position %= period


@compiled
def _span(centre: float, reach: float, step: float, count: int) -> tuple[int, int]:
    """The first of the points 0, step, ... within reach of the centre, and how many there are."""
    first = max(0, int(np.ceil((centre - reach) / step)))
    return first, min(count - 1, int(np.floor((centre + reach) / step))) - first + 1


Axis = tuple[float, float, int, float, float]
"""First coordinate, step, count, the Gaussian's curvature, and the phase's slope."""


@compiled
def _subtract_patch(
    search: Search, start: int, stride: int, gain: complex, coupling: float, inner: Axis, outer: Axis
) -> None:
    """Subtract gain × exp(-a x² - b y² + i(α x + β y + coupling x y)) from a rectangle of inner products."""
    x, dx, columns, a, alpha = inner
    y, dy, rows, b, beta = outer
    real, imaginary, energies, overlap = search.real, search.imaginary, search.energies, search.mirror_overlap
    work, keys, levels = search.patch_work, search.tree, search.tree_levels

    value = gain * np.exp(complex(-a * x * x, alpha * x + beta * y + coupling * x * y))
    step, bend = np.exp(complex(-a * dx * (2 * x + dx), dx * (alpha + coupling * y))), np.exp(-2 * a * dx * dx)
    turn, twist = np.exp(1j * dy * (beta + coupling * x)), np.exp(1j * coupling * dx * dy)
    for column in range(columns):
        work[0, column], work[1, column], work[2, column], work[3, column] = (
            value.real,
            value.imag,
            turn.real,
            turn.imag,
        )
        value, step, turn = value * step, step * bend, turn * twist

    height, rise, bend = np.exp(-b * y * y), np.exp(-b * dy * (2 * y + dy)), np.exp(-2 * b * dy * dy)
    for row in range(rows):
        first, factor, peak = start + row * stride, np.float32(height), np.int32(0)
        for column in range(columns):
            index = np.uint64(first + column)
            along, across = work[0, column], work[1, column]
            new_real, new_imaginary = real[index] - factor * along, imaginary[index] - factor * across
            energy = _energy(new_real, new_imaginary, overlap[index])
            real[index], imaginary[index], energies[index] = new_real, new_imaginary, energy
            peak = max(peak, np.float32(energy).view(np.int32))
        for column in range(columns):
            along, across = work[0, column], work[1, column]
            work[0, column] = along * work[2, column] - across * work[3, column]
            work[1, column] = along * work[3, column] + across * work[2, column]
        tree.raise_bounds(keys, levels, first, first + columns - 1, int(peak))
        height, rise = height * rise, rise * bend


@compiled
def _energy(real: Any, imaginary: Any, mirror_overlap: Any) -> Any:
    """The squared inner product with the real unit atom that has the coefficient's phase."""
    along, across = real * real, imaginary * imaginary
    total = along + across
    return total * (total / (total + mirror_overlap * (along - across) + np.float32(1e-30)))


@compiled
def _rank(search: Search) -> None:
    real, imaginary, energies, overlap = search.real, search.imaginary, search.energies, search.mirror_overlap
    for index in range(len(real)):
        energies[index] = _energy(real[index], imaginary[index], overlap[index])
    tree.build(search.tree, search.tree_levels)
