"""Random streams that follow from names, not from the order in which they are asked for."""

import hashlib

import numpy as np


class Seeds:
    """A family of independent streams. `Seeds(0, "repeat", 3).rng("noise")` is the same in every process."""

    def __init__(self, *names: str | int | float) -> None:
        self._names = names

    def child(self, *names: str | int | float) -> "Seeds":
        return Seeds(*self._names, *names)

    def integer(self, *names: str | int | float) -> int:
        """A 32-bit seed, for libraries that take no generator."""
        return self._entropy(names) % 2**32

    def rng(self, *names: str | int | float) -> np.random.Generator:
        return np.random.default_rng(self._entropy(names))

    def _entropy(self, names: tuple[str | int | float, ...]) -> int:
        text = "\0".join(map(str, self._names + names))
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])
