"""Short priors that slide along a recording, trained so that the right class wins the race.

The chance p that a draw succeeds is linear in the prior. Each prior is scored where its p most exceeds that of the flat
prior, which is where it saves the most waiting, and gradient descent tilts the priors and weighs their scores.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array
from scipy.special import softmax

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.pursuit.cells import Cells

PRIORS, SPAN = 96, 12
"""How many there are, and the rows under each."""
BATCH, EPOCHS, STEPS = 32, 6, (150, 4000)
RATE, DECAY, DROPOUT, SMOOTHING = 3e-3, 0.05, 0.2, 0.05
WHITENED, WHITENING_FLOOR, GAIN = 32, 20.0, 0.3


@dataclass(frozen=True)
class LearnedModels:
    cells: Cells
    tilts: Floats
    """How each prior differs from the flat one, up to a factor, as (priors, SPAN × cells in a row). Rows sum to 0."""
    bars: Floats
    """The advantage over the flat prior below which a prior has found nothing."""
    weights: Floats
    """(priors, classes). They stand in for the weights of the discriminant."""
    offsets: Floats

    @classmethod
    def learn(
        cls, cells: Cells, examples: Iterable[tuple[Floats, Ints]], shares: Floats, rng: np.random.Generator
    ) -> Self:
        """From batches of recordings and their labels. Each class makes up its share of the examples drawn."""
        batches = [(cells.acceptance(recordings, SPAN).astype(np.float16), labels) for recordings, labels in examples]
        acceptance, labels = map(np.concatenate, zip(*batches, strict=True))
        return cls(cells, *_descend(acceptance, labels, shares, rng))

    def scores(self, signals: Floats) -> Floats:
        """Each class's log-probability, up to a constant."""
        found = []
        for block in blocks(len(signals), 8 * signals.shape[1]):
            advantages = _windows(self.cells.acceptance(signals[block], SPAN)) @ self.tilts.T
            found.append(np.maximum(advantages.max(axis=1) - self.bars, 0))
        return (np.concatenate(found) @ self.weights + self.offsets).astype(float)


def _descend(
    acceptance: Floats, labels: Ints, shares: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats, Floats]:
    """AdamW on the cross-entropy. Only the place where a prior does best has a gradient."""
    size, classes = SPAN * acceptance.shape[2], len(shares)
    whiten = _whitener(acceptance, rng)
    tilts = rng.standard_normal((PRIORS, size), np.float32) / np.float32(np.sqrt(size))
    bars, weights, offsets = (np.zeros(shape, np.float32) for shape in (PRIORS, (PRIORS, classes), classes))
    values = (tilts, bars, weights, offsets)
    means, squares = ([np.zeros_like(value) for value in values] for _ in range(2))
    chances = (shares / np.bincount(labels))[labels]
    targets = (np.eye(classes) * (1 - SMOOTHING) + SMOOTHING / classes).astype(np.float32)
    steps = int(np.clip(EPOCHS * len(labels) // BATCH, *STEPS))
    for step, batch in enumerate(rng.choice(len(labels), (steps, BATCH), p=chances / chances.sum()), 1):
        windows = _windows(acceptance[batch])
        advantages = (windows.reshape(-1, size) @ whiten(tilts).T).reshape(BATCH, -1, PRIORS)
        places = advantages.argmax(axis=1)[:, None]
        best = np.take_along_axis(advantages, places, axis=1)[:, 0] - bars
        live = ((best > 0) & (rng.random(best.shape) > DROPOUT)) / np.float32(1 - DROPOUT)
        found = best * live
        errors = (softmax(found @ weights + offsets, axis=1) - targets[labels[batch]]) / BATCH
        blame = errors @ weights.T * live
        chosen = places[:, 0] + windows.shape[1] * np.arange(BATCH)[:, None]
        picks = csr_array(
            (blame.T.ravel(), chosen.T.ravel(), BATCH * np.arange(PRIORS + 1)), (PRIORS, windows.size // size)
        )
        toward = whiten(picks @ windows.reshape(-1, size))
        gradients = (toward, -blame.sum(axis=0), found.T @ errors, errors.sum(axis=0))
        rate = float(RATE * min(step / 50, 1) * (1 - step / steps) * np.sqrt(1 - 0.99**step))
        for value, gradient, mean, square in zip(values, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            value -= rate * (mean / (np.sqrt(square) + 1e-9) + DECAY * value)
    return whiten(tilts), bars, weights, offsets


def _whitener(acceptance: Floats, rng: np.random.Generator) -> Callable[[Floats], Floats]:
    """A symmetric map to rows that sum to zero. It damps the few broad shapes that would otherwise rule the descent."""
    windows = _windows(acceptance[rng.choice(len(acceptance), 100)])
    windows = windows.reshape(-1, windows.shape[2])[:: -(-windows.shape[1] // 32)]
    windows = windows - windows.mean(axis=1, keepdims=True)
    shapes = rng.standard_normal((windows.shape[1], WHITENED), np.float32)
    for _ in range(4):
        shapes = np.linalg.qr(windows.T @ (windows @ shapes)).Q
    mean_power = np.mean(windows**2) + 1e-12
    damping = 1 - (1 + np.mean((windows @ shapes) ** 2, axis=0) / (WHITENING_FLOOR * mean_power)) ** -0.5

    def damp(rows: Floats) -> Floats:
        rows = rows - rows.mean(axis=1, keepdims=True)
        rows -= rows @ shapes * damping @ shapes.T
        return rows - rows.mean(axis=1, keepdims=True)

    gain = GAIN / np.sqrt(np.mean(damp(windows) ** 2) + 1e-12)
    return lambda rows: gain * damp(rows)


def _windows(acceptance: Floats) -> Floats:
    """Every run of SPAN rows, as (signals, places, SPAN × cells in a row)."""
    count, _, width = acceptance.shape
    flat = np.ascontiguousarray(acceptance, np.float32).reshape(count, -1)
    return sliding_window_view(flat, SPAN * width, axis=1)[:, ::width].copy()
