"""Finding a config, and applying `extends`, overrides and `vary` to it."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import jdc_cli
from jdc_cli.errors import InputError, suggest
from jdc_cli.experiment.config import Config
from jdc_cli.experiment.validation import listed_classifiers, typed_config
from jdc_cli.formats.yaml_text import Text, parse_yaml, read_yaml
from jdc_cli.kinds import kinds_of, locate

LONGEST_INHERITANCE, MOST_VARIANTS, LONGEST_FOLDER_NAME = 20, 1000, 100
_SECTIONS = ("dataset", "channel", "features", "noise")

ConfigSource = str | Path | Mapping[str, Any]


class Override(NamedTuple):
    key: str
    """Dotted: `dataset.train`, or `classifiers.LABEL.C`."""
    value: Any

    @classmethod
    def parse(cls, assignment: str) -> "Override":
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set {assignment}: give KEY=VALUE, such as dataset.train=400.")
        place = f"--set {key}"
        return cls(Text.at(key.strip(), place), parse_yaml(value, place))


def overrides_of(changes: Mapping[str, Any] | Iterable[str]) -> list[Override]:
    """From dotted keys and their values, or from one or more texts of KEY=VALUE."""
    if isinstance(changes, Mapping):
        return [Override(*each) for each in changes.items()]
    return [*map(Override.parse, [changes] if isinstance(changes, str) else changes)]


class Variant(NamedTuple):
    values: dict[str, str]
    """Each varied key, and its value as the tables show it."""
    config: Config


@dataclass(frozen=True)
class Experiment:
    name: str
    folder_name: str
    variants: list[Variant]
    resolved: dict[str, Any]
    """A config that gives this experiment again from any folder."""


def shipped_configs() -> dict[str, Path]:
    """A wheel has them inside the package, and a clone beside it."""
    package = Path(jdc_cli.__file__).parent
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


class _Found(NamedTuple):
    path: Path
    folder: Path
    """Where its relative paths start."""


def _find(name: str | Path, folder: Path = Path(), *, other_than: Path | None = None) -> _Found:
    """The file of that name, or else the shipped config, read as if the working folder were the project's."""
    shipped, path = shipped_configs(), folder / Path(name).expanduser()
    for candidate in (path, Path(f"{path}.yaml")):
        if candidate.is_file() and candidate.resolve() != other_than:
            return _Found(candidate, candidate.resolve().parent)
    if str(name) in shipped:
        return _Found(shipped[str(name)], Path("configs"))
    place = f"{name.place}: " if isinstance(name, Text) else ""
    raise InputError(f"{place}'{name}' is neither a file nor a shipped config. {suggest(Path(name).stem, shipped)}")


def load_experiment(source: ConfigSource, overrides: Sequence[Override] = ()) -> Experiment:
    if isinstance(source, Mapping):
        where, raw = "config", {"name": "experiment"} | _inherited(_plain(source), [])
    else:
        found = _find(source)
        where, raw = str(found.path), {"name": found.path.stem} | _read(*found, [])
    overrides = [Override(key, _plain(value)) for key, value in overrides]
    for key, value in overrides:
        if key == "extends":
            raise InputError("--set extends: belongs in a config file. Name the config to run instead.")
        raw = _assigned(raw, key, value)
    vary = _varied_keys(raw, where)
    base = {key: value for key, value in raw.items() if key != "vary"}
    variants = []
    for combination in product(*vary.values()):
        varied = base
        for key, value in zip(vary, combination, strict=True):
            varied = _assigned(varied, key, value)
        values = {str(key): _shown(value) for key, value in zip(vary, combination, strict=True)}
        variants.append(Variant(values, typed_config(varied, where)))
    name = variants[0].config.name
    if not re.fullmatch(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]{0,99}", name):
        raise InputError(f"{where}: name: '{name}' cannot name a folder. Leave out slashes, colons and a leading dot.")
    # Defaults can follow a varied key, so with `vary` they stay unspoken.
    resolved = _portable("", base | {"vary": vary}) if vary else variants[0].config.as_config()
    # Run again, it must land in this run's folder, not in that of the unchanged config.
    folder = folder_name(name, overrides)
    return Experiment(name, folder, variants, resolved | {"name": folder})


def _plain(value: Any) -> Any:
    """What a Python program gives, as YAML would: tuples, ranges and NumPy's arrays are lists."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _read(path: Path, folder: Path, children: list[Path]) -> dict[str, Any]:
    if path.resolve() in children or len(children) > LONGEST_INHERITANCE:
        raise InputError(f"{path}: 'extends' runs in a loop, or through more than {LONGEST_INHERITANCE} files.")
    raw = read_yaml(path, folder)
    if not isinstance(raw, dict):
        raise InputError(f"{path}: is not a config, which is lines of 'key: value'. `jdc init` writes one.")
    return _inherited(raw, [*children, path.resolve()])


def _inherited(raw: dict[str, Any], children: list[Path]) -> dict[str, Any]:
    parent, merged = raw.pop("extends", None), {}
    if parent is not None:
        if not isinstance(parent, str | Path):
            raise InputError(f"{children[-1] if children else 'config'}: extends: give one config's name or path.")
        found = _find(parent, getattr(parent, "folder", Path()), other_than=children[-1] if children else None)
        merged = {key: value for key, value in _read(*found, children).items() if key != "name"}
    for key, value in raw.items():
        merged = _assigned(merged, key, value)
    return merged


def _assigned(raw: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy with one dotted key set, or back at its default if the value is null."""
    place = getattr(key, "place", "config")
    first, _, rest = (Text.at(part, place) for part in str(key).partition("."))
    current = raw.get(first)
    if rest and first == "classifiers":
        value = _with_classifier_key(listed_classifiers(raw, place), rest, value)
    elif rest and first == "vary":
        value = _as_mapping(current) | {rest: value}
    elif rest and rest != "kind":
        value = _assigned(_as_mapping(current), rest, value)
    elif first in _SECTIONS and current is not None and value is not None:
        value = _merged(_as_mapping(current), {"kind": value} if rest else value)
    elif rest:
        value = {"kind": value}
    return {name: each for name, each in (raw | {first: value}).items() if each is not None or name != first}


def _with_classifier_key(classifiers: list[Any], key: Text, value: Any) -> list[dict[str, Any]]:
    """`key` starts with a label, which may hold dots itself."""
    entries = [_as_mapping(each) for each in classifiers]
    labels = [str(each.get("label") or each.get("kind")) for each in entries]
    label = max((each for each in labels if key.startswith(f"{each}.")), key=len, default=None)
    if label is None:
        raise InputError(f"{key.place}: give classifiers.LABEL.KEY, with one of these labels: {', '.join(labels)}.")
    own = Text.at(key.removeprefix(f"{label}."), key.place)
    return [_assigned(each, own, value) if name == label else each for name, each in zip(labels, entries, strict=True)]


def _merged(section: dict[str, Any], change: Any) -> Any:
    """A section keeps its other keys as long as it keeps its kind."""
    keys = _as_mapping(change)
    return section | keys if keys and keys.get("kind", section.get("kind")) == section.get("kind") else change


def _as_mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {"kind": value} if isinstance(value, str) else {}


def _varied_keys(raw: dict[str, Any], where: str) -> dict[str, list[Any]]:
    vary = raw.get("vary", {})
    if not isinstance(vary, dict) or not all(isinstance(values, list) and values for values in vary.values()):
        raise InputError(f"{where}: vary: give a list of values for each key, as in {{channel.examples: [5, 20]}}.")
    if isinstance(ranges := _as_mapping(raw.get("channel")).get("range_m"), list) and ranges:
        vary = vary | {"channel.range_m": ranges}
    for key, values in vary.items():
        if str(key).partition(".")[0] in ("name", "vary", "extends", "metric", "snr_db", "usable_accuracy"):
            raise InputError(f"{where}: vary: '{key}' cannot be varied.")
        if len(set(map(_shown, values))) < len(values):
            raise InputError(f"{where}: vary: '{key}' lists a value twice. Keep one.")
    if prod(map(len, vary.values())) > MOST_VARIANTS:
        raise InputError(f"{where}: vary: makes more than {MOST_VARIANTS:,} combinations. List fewer values.")
    return vary


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(_shown(item) if key == "kind" else f"{key}={_shown(item)}" for key, item in value.items())
    return (
        ", ".join(map(_shown, value)) if isinstance(value, list | tuple) else "default" if value is None else str(value)
    )


def folder_name(name: str, overrides: Sequence[Override]) -> str:
    """The name and the changes. Where they do not fit a folder's name as they are, a hash keeps them apart."""
    changes = [f"{key}={_shown(value)}".replace(", ", ",") for key, value in overrides if key != "name"]
    suffix = "".join(f"_{change}" for change in changes)
    brief = re.sub(r"(?<==)[\w-]+ path=", "", suffix.replace(":", ".."))
    brief = re.sub(r"[^\w.,=+-]+", "-", re.sub(r"(?<==)[^=]*[/\\](?=[^/\\_])", "", brief))
    if brief == suffix.replace(":", "..") and len(f"{name}{brief}".encode()) <= LONGEST_FOLDER_NAME:
        return name + brief
    start = f"{name}{brief}".encode()[: LONGEST_FOLDER_NAME - 7].decode(errors="ignore")
    return f"{start}_{hashlib.sha256(os.fsencode(name + suffix)).hexdigest()[:6]}"


def _portable(key: str, value: Any) -> Any:
    """A value as plain data, with its paths made absolute."""
    if isinstance(value, dict):
        return {str(name): _portable(name, item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_portable(key, item) for item in value]
    if isinstance(value, str | Path) and key.rpartition(".")[2] in _path_keys():
        return str(locate(value))
    if isinstance(value, Text):
        return value.typed() if str(value.typed()).lower() == value else str(value)
    return value


def _path_keys() -> set[str]:
    kinds = (kind for section in _SECTIONS for kind in kinds_of(section).values())
    return {key for kind in kinds for key, field in kind.model_fields.items() if "Path" in str(field.annotation)}
