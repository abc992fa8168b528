"""A folder that jdc writes into, in which it replaces or deletes only what it wrote itself."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from filelock import FileLock

from jdc_cli.errors import InputError
from jdc_cli.formats.atomic import write_atomically, write_together
from jdc_cli.formats.text import some_of

MANIFEST, LOCK = ".jdc-files.json", ".jdc-lock"


class OwnedFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def claim(self, names: Iterable[str]) -> None:
        """Refuse, before any work, a folder that cannot take files of these names."""
        nearest = next(each for each in (self.path, *self.path.absolute().parents) if os.path.lexists(each))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"{nearest}: is not a folder that can be written to. Choose another with --out.")
        present = [name for name in names if os.path.lexists(self.path / name)]
        if foreign := sorted(set(present) - self._manifest().keys()):
            raise InputError(
                f"{self.path}: already holds {some_of(foreign)}, which jdc did not write and will not replace. "
                "Choose another folder with --out."
            )

    def holds(self, stamp: str) -> bool:
        """Whether the last write had this stamp, and its files are as it left them."""
        manifest = self._manifest()
        return bool(manifest) and all(note == self._note(name, stamp) for name, note in manifest.items())

    def write(self, files: Mapping[str, bytes], stamp: str = "", *, keep_others: bool = False) -> None:
        """Earlier files stay whole until every new one is on disk."""
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / LOCK):
            self.claim(files)
            earlier = self._manifest()
            self._save(dict.fromkeys([*earlier, *files], ""))
            write_together({self.path / name: data for name, data in files.items()})
            for name in () if keep_others else earlier.keys() - files.keys():
                (self.path / name).unlink(missing_ok=True)
                del earlier[name]
            self._save(earlier | {name: self._note(name, stamp) for name in files})

    def _note(self, name: str, stamp: str) -> str:
        path = self.path / name
        return f"{stamp} {path.stat().st_size} {path.stat().st_mtime_ns}" if path.is_file() else "missing"

    def _manifest(self) -> dict[str, str]:
        try:
            stored = dict(json.loads((self.path / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}
        return {name: note for name, note in stored.items() if name == Path(str(name)).name}

    def _save(self, manifest: dict[str, str]) -> None:
        write_atomically(self.path / MANIFEST, json.dumps(manifest, indent=0).encode())
