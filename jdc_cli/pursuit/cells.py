"""The chance that a draw is accepted, cell by cell, when a whole recording is one frame.

This joins Chaudhari's larger frames (6.1.1) and averaged matches (6.1.2) with a threshold that is drawn anew each time.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from jdc_cli.arrays import Floats, fit_length, squared_magnitude
from jdc_cli.pursuit.dictionary import Dictionary

ROWS_PER_CLIP, MOST_BANDS, COLUMNS_PER_BAND = 32, 64, 3


@dataclass(frozen=True)
class Cells:
    """A partition of the dictionary by scale, time and frequency."""

    step: int
    """Samples from row to row."""
    scales: tuple[int, ...]
    beta: float

    @classmethod
    def for_clips(cls, length: int, scales: tuple[int, ...], beta: float) -> Self:
        """Without `scales`, a short one for onsets and a long one for resonances."""
        step = 2 ** max(3, round(np.log2(length / ROWS_PER_CLIP)))
        return cls(step, scales or (min(step // 4, 256), min(2 * step, 4096)), beta)

    def acceptance(self, signals: Floats, fewest_rows: int) -> Floats:
        """The chance of a draw from each cell, as (signals, rows, cells in a row)."""
        rows = max(fewest_rows, -(-max(signals.shape[1], 2 * max(self.scales)) // self.step))
        dictionary = _dictionary(rows * self.step, self.scales)
        peaks = np.abs(signals).max(axis=1, keepdims=True)
        scaled = fit_length((signals / np.where(peaks > 0, peaks, 1)).astype(np.float32), dictionary.length)
        parts = []
        for index, block in enumerate(dictionary.blocks):
            banded = squared_magnitude(dictionary.transform(scaled, index)) @ _bands(int(block.frequencies))
            parts.append(self._in_rows(banded, block.hop, rows))
        matches = np.concatenate(parts, axis=2)
        bars = np.maximum(self.beta**2 * matches.max(axis=(1, 2), keepdims=True), np.float32(1e-30))
        return np.log(np.maximum(matches / bars, 1)) / np.float32(-2 * np.log(self.beta))

    def _in_rows(self, values: Floats, hop: int, rows: int) -> Floats:
        """(signals, positions, bands) at every `hop` samples, averaged over each row."""
        if hop >= self.step:
            return values[:, np.arange(rows) * self.step // hop]
        edges = np.searchsorted(np.arange(values.shape[1]) * hop, np.arange(rows + 1) * self.step)
        return np.add.reduceat(values, edges[:-1], axis=1) / np.diff(edges).astype(np.float32)[:, None]


@lru_cache
def _bands(frequencies: int) -> Floats:
    """(frequencies, bands) triangles that widen with frequency, as mel bands do at 16 kHz."""
    count = min(MOST_BANDS, max(2, frequencies // COLUMNS_PER_BAND))
    pitch = np.log1p(np.linspace(0, 10, frequencies)) / np.log(11) * (count - 1)
    weights = np.maximum(1 - np.abs(pitch[:, None] - np.arange(count)), 0)
    return (weights / np.maximum(weights.sum(axis=0), 1e-9)).astype(np.float32)


@lru_cache(maxsize=4)
def _dictionary(length: int, scales: tuple[int, ...]) -> Dictionary:
    return Dictionary(length, scales)
