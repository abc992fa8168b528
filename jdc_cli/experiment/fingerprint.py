"""Keys under which results are stored. Whatever could change a result changes its key."""

import ast
import hashlib
import json
import platform
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata, util
from pathlib import Path
from typing import Any

import cloudpickle

import jdc_cli
from jdc_cli.classifiers.settings import ClassifierSettings
from jdc_cli.experiment.study import Study
from jdc_cli.kinds import Kind

PACKAGE = Path(jdc_cli.__file__).parent
LIBRARIES = ("jdc-cli", "numpy", "scipy", "scikit-learn", "numba", "pyroomacoustics", "soundfile", "soxr")
# These layers present results, or use them, but have no part in a cell.
PRESENTATION = ("cli", "reference", "report", "deploy", "configs")
# These keys choose which cells there are, or how they are shown, but change none.
_PLAN_KEYS = ("name", "repeats", "snr_db", "classifiers", "usable_accuracy")


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in LIBRARIES}


def study_key(study: Study) -> str:
    config = study.config
    settings = {key: value for key, value in config.as_config().items() if key not in _PLAN_KEYS}
    plugins = [_plugin_code(kind) for kind in (config.dataset, config.channel, config.noise, config.features)]
    return hashed(settings, study.digests, plugins, computing_code(), versions())


def classifier_key(settings: ClassifierSettings) -> str:
    return hashed(settings.as_config() | {"label": None}, _plugin_code(settings))


def hashed(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


@cache
def computing_code() -> str:
    return code_digest(entry for entry in PACKAGE.iterdir() if entry.name not in PRESENTATION)


def code_digest(entries: Iterable[Path]) -> str:
    """Of these files, and of the code and tables in these folders."""
    files = (file for entry in entries for file in (entry.rglob("*") if entry.is_dir() else [entry]))
    kept = (file for file in files if file.suffix in (".py", ".csv", ".html", ".so", ".pyd") and file.is_file())
    return hashed(sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in kept))


def _plugin_code(settings: Kind) -> str:
    """Of a user's kind: its package or folder, the user's modules that it imports, and every installed version."""
    implementation = getattr(settings, "implementation", None)
    if isinstance(implementation, str) and implementation.startswith("jdc_cli."):
        return ""
    owners = [type(settings), settings.load()] if implementation else [type(settings)]
    code: set[Path] = set()
    for owner in owners:
        file = _file_of(owner.__module__.partition(".")[0])
        if file is None and owner is owners[-1]:  # As in a notebook.
            return hashlib.sha256(cloudpickle.dumps(owner)).hexdigest()
        if file and not file.is_relative_to(PACKAGE):
            code.update([file.parent] if file.name == "__init__.py" else file.parent.glob("*.py"))
            code.update(_users_imports(_file_of(owner.__module__) or file, set()))
    installed = sorted(f"{each.name} {each.version}" for each in metadata.distributions())
    return hashed(code_digest(code), installed)


def _users_imports(entry: Path, found: set[Path]) -> set[Path]:
    """This file or package and all that it imports, wherever in its source, short of installed libraries."""
    is_library = any(entry.is_relative_to(folder) for folder in (PACKAGE, sysconfig.get_path("stdlib")))
    if entry in found or is_library or {"site-packages", "dist-packages"} & set(entry.parts):
        return found
    found.add(entry)
    for file in entry.rglob("*.py") if entry.is_dir() else [entry]:
        with suppress(SyntaxError, ValueError):  # Not Python that can be imported.
            for name in _imported_names(ast.parse(file.read_bytes())):
                spec = util.find_spec(name)
                places = spec and (spec.submodule_search_locations or (spec.has_location and [str(spec.origin)]))
                for place in places or ():
                    _users_imports(Path(place), found)
    return found


def _imported_names(source: ast.Module) -> set[str]:
    """The top-level ones. A relative import stays within a package, which counts whole."""
    names = []
    for node in ast.walk(source):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names} - {"__main__"}


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file) if file and Path(file).is_file() else None
