"""Handing an object to worker processes so that they all share one copy of its arrays."""

import mmap
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import cloudpickle
from loky.backend import resource_tracker

ALIGNMENT = 64


class Parcel(NamedTuple):
    path: Path
    spans: list[slice]
    """Where each array lies in the file, and last the pickle that refers to them."""

    def open(self) -> Any:
        with self.path.open("rb") as file:
            mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        *arrays, pickled = (mapped[span] for span in self.spans)
        return pickle.loads(pickled, buffers=arrays)


@contextmanager
def parcel_of(value: Any) -> Iterator[Parcel]:
    arrays: list[pickle.PickleBuffer] = []
    pickled = cloudpickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    with TemporaryDirectory(prefix="jdc-", ignore_cleanup_errors=True) as folder:
        resource_tracker.register(folder, "folder")  # It clears up after kill -9.
        try:
            parcel = Parcel(Path(folder, "parcel"), [])
            with parcel.path.open("wb") as file:
                for part in (*(array.raw() for array in arrays), pickled):
                    parcel.spans.append(slice(file.tell(), file.tell() + len(part)))
                    file.writelines([part, bytes(-len(part) % ALIGNMENT)])
            yield parcel
        finally:
            resource_tracker.unregister(folder, "folder")
