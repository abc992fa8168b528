"""Finished cells on disk, in batches that are each written whole or not at all."""

import gzip
import time
import uuid
import zlib
from pathlib import Path

from pydantic import BaseModel

from jdc_cli.experiment.record import Cell, Draw, Gallery
from jdc_cli.formats.atomic import write_atomically

SECONDS_BETWEEN_WRITES = 2.0


class Batch(BaseModel):
    draws: dict[str, Draw] = {}
    cells: dict[str, Cell] = {}
    galleries: dict[str, Gallery] = {}

    def update(self, other: "Batch") -> None:
        self.draws |= other.draws
        self.cells |= other.cells
        self.galleries |= other.galleries


class Store:
    """The cells of one study. A file is never changed once written, so runs can share a folder."""

    def __init__(self, folder: Path, *, fresh: bool) -> None:
        self._folder, self._unwritten, self._written_at = folder, Batch(), time.monotonic()
        self.held = Batch()
        for path in [] if fresh else sorted(folder.glob("*.json.gz")):
            try:
                self.held.update(Batch.model_validate_json(gzip.decompress(path.read_bytes())))
            except (OSError, EOFError, zlib.error, ValueError):
                continue  # A damaged batch is computed again.

    def add(self, batch: Batch) -> None:
        self.held.update(batch)
        self._unwritten.update(batch)
        if time.monotonic() - self._written_at > SECONDS_BETWEEN_WRITES:
            self.flush()

    def flush(self) -> None:
        if any(items for _, items in self._unwritten):
            path = self._folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json.gz"
            write_atomically(path, gzip.compress(self._unwritten.model_dump_json().encode(), compresslevel=1))
        self._unwritten, self._written_at = Batch(), time.monotonic()
