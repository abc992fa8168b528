"""The folder of a scan. People review its tables in place, so a file is jdc's only while its content is."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from jdc_cli.deploy.events import Hit
from jdc_cli.errors import InputError
from jdc_cli.experiment.fingerprint import hashed
from jdc_cli.formats.atomic import write_atomically
from jdc_cli.formats.owned_folder import OwnedFolder
from jdc_cli.formats.text import folded, some_of

STORE, TABLE_SUFFIX = ".jdc-scan", ".jdc.selections.txt"
EVENTS, SCORES, CURVE, PICTURE = "events.csv", "scores.csv", "thresholds.csv", "recall_vs_false_alarms.png"


def table_names(paths: Sequence[Path], recordings: Sequence[Path]) -> dict[Path, str]:
    """Tables lie in folders as their recordings do, below the folder that all the paths share."""
    folders = (path if path.is_dir() else path.parent for path in paths)
    root = os.path.commonpath([os.path.abspath(folder) for folder in folders])  # noqa: PTH100 (links keep their names)
    names = {each: Path(os.path.relpath(each, root)).as_posix() for each in recordings}
    stems = {each: name.removesuffix(each.suffix) for each, name in names.items()}
    uses = Counter(map(folded, stems.values()))
    return {each: (stem if uses[folded(stem)] == 1 else names[each]) + TABLE_SUFFIX for each, stem in stems.items()}


class ScanFolder:
    def __init__(self, path: Path, tables: Mapping[Path, str]) -> None:
        """Refuses, before any work, a folder in which other files have the names that are needed."""
        self.path, self.tables = path, tables
        self._subjects = {name: str(recording.resolve()) for recording, name in tables.items()}
        for folder in {path, *((path / name).parent for name in tables.values())}:
            OwnedFolder(folder).claim(())
        taken = [name for name in tables.values() if not self._is_free(name) and not self._ledger(name).exists()]
        if taken := taken + [name for name in (EVENTS, SCORES, CURVE, PICTURE) if not self._is_free(name)]:
            raise InputError(
                f"{path}: already holds {some_of(taken)}, which a scan of these recordings did not write as it now "
                "is, and will not replace. Move it, or choose another folder with --out."
            )

    def write(self, name: str, data: bytes) -> bool:
        """False if the file has been edited, and so is left alone."""
        if not self._is_free(name):
            return False
        known, checksum = self._checksums(name), hashlib.sha256(data).hexdigest()
        if checksum not in known:
            write_atomically(self._ledger(name), " ".join([*known, checksum]).encode())
        write_atomically(self.path / name, data)
        return True

    def discard(self, name: str) -> None:
        if self._is_free(name):
            (self.path / name).unlink(missing_ok=True)

    def keep(self, key: str, hits: Sequence[Hit]) -> None:
        write_atomically(self._stored(key), json.dumps(hits).encode())

    def recall(self, key: str) -> list[Hit] | None:
        try:
            return [Hit(*hit) for hit in json.loads(self._stored(key).read_bytes())]
        except (OSError, ValueError, TypeError):
            return None

    def _is_free(self, name: str) -> bool:
        path = self.path / name
        if not os.path.lexists(path):
            return True
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() in self._checksums(name)

    def _checksums(self, name: str) -> list[str]:
        """Of all that a scan has written under this name, about the same recording."""
        ledger = self._ledger(name)
        return ledger.read_text(errors="replace").split() if ledger.exists() else []

    def _ledger(self, name: str) -> Path:
        return self.path / STORE / "written" / hashed(name, self._subjects.get(name))

    def _stored(self, key: str) -> Path:
        return self.path / STORE / "stretches" / f"{key}.json"
