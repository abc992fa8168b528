"""Refusing, before any work, a file that must not or cannot be written."""

import os
from collections.abc import Callable
from pathlib import Path

from jdc_cli.errors import InputError


def check_replaceable(path: Path, is_ours: Callable[[Path], bool], what: str) -> None:
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or is_ours(path))):
        raise InputError(f"{path}: exists and is not {what}, so it will not be replaced. Choose another name.")
    folder = next(each for each in path.absolute().parents if each.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{folder}: is not a folder that can be written to. Choose another place for {path.name}.")
