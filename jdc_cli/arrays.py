"""Array types, and the few array helpers that every layer uses."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

BLOCK_VALUES = 1 << 20


def blocks(count: int, values_each: int) -> Iterator[slice]:
    """Slices that cover `count` items, sized so that a block's arrays stay at a few megabytes."""
    size = max(1, BLOCK_VALUES // max(1, values_each))
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def fit_length(signals: Floats, length: int) -> Floats:
    """Signals cut, or padded with zeros, to `length` along the last axis."""
    missing = length - signals.shape[-1]
    return signals[..., :length] if missing <= 0 else np.pad(signals, [(0, 0)] * (signals.ndim - 1) + [(0, missing)])


def squared_magnitude(values: Complexes) -> Floats:
    return values.real**2 + values.imag**2


def digest(*arrays: NDArray[Any]) -> str:
    """A SHA-256 of the arrays' types, shapes and bytes."""
    sha = hashlib.sha256()
    for array in arrays:
        sha.update(f"{array.dtype}{array.shape}".encode())
        sha.update(np.ascontiguousarray(array).data)
    return sha.hexdigest()
