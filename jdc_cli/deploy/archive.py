"""The model file: a zip of one JSON document and .npy arrays."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jdc_cli.errors import InputError, JdcError
from jdc_cli.formats.atomic import write_atomically
from jdc_cli.formats.folders import require_existing

FORMAT, VERSION = "jdc model", 1
DOCUMENT = "model.json"
MOST_BYTES, MOST_DOCUMENT_BYTES = 4 << 30, 32 << 20

Arrays = dict[str, NDArray[Any]]


def write_archive(path: Path, document: Mapping[str, Any], arrays: Arrays) -> None:
    """The same content gives the same bytes, since a member's date is left at zip's epoch."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(DOCUMENT, "w") as member:
            member.write(json.dumps({"format": FORMAT, "version": VERSION, **document}).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
        _check_size(path, archive)
    write_atomically(path, data.getvalue())


def read_archive(path: Path) -> tuple[dict[str, Any], Arrays]:
    require_existing(path)
    if not is_model(path):
        raise InputError(f"{path}: is not a jdc model. Give a file that `jdc fit` wrote.")
    with blaming_damage(path), zipfile.ZipFile(path) as archive:
        _check_size(path, archive)
        document = json.loads(archive.read(DOCUMENT))
        if document["format"] != FORMAT or document["version"] < 1:
            raise ValueError("it names no known format")
        if document["version"] > VERSION:
            raise InputError(
                f"{path}: has model format {document['version']}, and this jdc reads up to {VERSION}. Upgrade jdc."
            )
        # A member is read to its end before it is parsed, so that its checksum is tested.
        members = ((name, archive.read(name)) for name in archive.namelist() if name.endswith(".npy"))
        arrays = {name[:-4]: np.lib.format.read_array(io.BytesIO(data), allow_pickle=False) for name, data in members}
    return document, arrays


def is_model(path: Path) -> bool:
    """Other programs zip a `model.json` too. A damaged model is known by its first bytes."""
    if not path.is_file():
        return False
    with suppress(Exception), zipfile.ZipFile(path) as archive, archive.open(DOCUMENT) as document:
        return json.dumps(FORMAT).encode() in document.read(MOST_DOCUMENT_BYTES)
    with path.open("rb") as file:
        start = file.read(30 + len(DOCUMENT))
    return start.startswith(b"PK") and start.endswith(DOCUMENT.encode())


@contextmanager
def blaming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except JdcError:
        raise
    except Exception as error:  # zipfile, zlib, json and NumPy raise a dozen kinds between them.
        cause = str(error).partition("\n")[0][:100] or type(error).__name__
        raise InputError(f"{path}: is damaged or incomplete ({cause}). Copy it again, or fit it again.") from error


def _check_size(path: Path, archive: zipfile.ZipFile) -> None:
    total = sum(member.file_size for member in archive.infolist())
    if total > MOST_BYTES or archive.getinfo(DOCUMENT).file_size > MOST_DOCUMENT_BYTES:
        raise InputError(
            f"{path}: unpacks to {total / 2**20:,.0f} MiB, and the limit for a model is {MOST_BYTES >> 30} GiB, of "
            f"which {MOST_DOCUMENT_BYTES >> 20} MiB may be JSON. Fit it on fewer or shorter clips."
        )
