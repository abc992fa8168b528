"""Finding users' files."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from jdc_cli.errors import InputError
from jdc_cli.formats.text import folded, natural_order

_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def files_below(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files with these suffixes at any depth, in natural order, without hidden and system files."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be listed ({error.strerror}). Check the path and its permissions.")

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(parent)
        folders[:] = [name for name in folders if _is_visible(name) and not _leads_back(here / name)]
        found += [here / name for name in names if _is_visible(name) and Path(name).suffix.lower() in suffixes]
    return sorted(found, key=lambda path: natural_order(path.as_posix()))


def find_files(paths: Iterable[Path], suffixes: Collection[str], what: str) -> list[Path]:
    """The files named, and those with these suffixes in the folders named, each once. Nothing named may be empty."""
    found = []
    for path in paths:
        require_existing(path)
        files = files_below(path, suffixes) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: holds no {what}. Check the path.")
        found += files
    return list(dict.fromkeys(found))


def require_existing(path: Path) -> None:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
        fetch = f", or if it is a public set, run `jdc data fetch {path.name}`" if path.parent.name == "data" else ""
        raise InputError(f"{path}: no such file or folder. Check the path{fetch}.")


def locate(folder: Path, written: str) -> Path | None:
    """The file that a table in `folder` names, with the slashes, case and accents of any operating system."""
    path = folder / written.replace("\\", "/")
    if os.path.isfile(path):  # noqa: PTH113 (as above)
        return Path(os.path.normpath(path)) if ".." not in path.parts else path.resolve()
    found = Path(path.anchor)
    try:
        for part in path.relative_to(found).parts:
            names = [".."] if part == ".." else [p.name for p in found.iterdir() if folded(p.name) == folded(part)]
            if part not in names and len(names) != 1:
                return None
            found /= part if part in names else names[0]
    except OSError:
        return None
    return found if found.is_file() else None


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in _SYSTEM_FOLDERS


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(folder.resolve() == parent.resolve() for parent in folder.parents)
