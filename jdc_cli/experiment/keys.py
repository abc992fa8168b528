"""The keys of a config, described from their settings classes: for `jdc list`, `jdc init` and the manual."""

from itertools import takewhile
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from jdc_cli.experiment.config import Config
from jdc_cli.experiment.loading import Experiment
from jdc_cli.experiment.validation import LOADER_KEYS
from jdc_cli.formats.yaml_text import yaml_line
from jdc_cli.kinds import Settings, kinds_of

COMMENT_COLUMN = 34


class Key(NamedTuple):
    name: str
    default: str
    """As it would be typed. Empty when there is none, or the description tells it."""
    description: str


def keys_of(settings: type[Settings]) -> list[Key]:
    keys = []
    for name, field in settings.model_fields.items():
        if field.is_required():
            default = "" if settings is Config else "required"
        else:
            default = "" if field.default is None else yaml_line(to_jsonable_python(field.default, fallback=str))
        keys.append(Key(name, default, field.description or ""))
    return keys


def commented(experiment: Experiment, original: str) -> str:
    """A config with every key spelled out and explained, under the opening comment of its original."""
    lines = [*takewhile(lambda line: line.startswith("#"), original.splitlines()), ""]
    described = {key.name: key.description for key in keys_of(Config)} | LOADER_KEYS
    for name, value in experiment.resolved.items():
        if name in ("dataset", "channel", "features", "noise") and isinstance(value, dict) and "kind" in value:
            lines += ["", _line(f"{name}:", "`jdc list` shows the other kinds."), *_section(name, value)]
        elif name == "classifiers":
            lines += ["", _line(f"{name}:", "`jdc list classifiers KIND` shows each one's keys.")]
            lines += [f"  - {yaml_line(_without_defaults(each))}" for each in value]
        elif name != "name":
            lines.append(_line(f"{name}: {yaml_line(value)}", described[name]))
    return "\n".join(lines) + "\n"


def _section(section: str, given: dict[str, Any]) -> list[str]:
    settings = kinds_of(section)[given["kind"]]
    lines = [_line(f"  kind: {given['kind']}", settings.summary())]
    for name, default, description in keys_of(settings):
        typed = f"  {name}: {yaml_line(given[name])}" if name in given else f"  # {name}: {default}"
        lines.append(_line(typed, description))
    return lines


def _without_defaults(classifier: Any) -> Any:
    if isinstance(classifier, str):
        return classifier
    fields = kinds_of("classifier")[classifier["kind"]].model_fields
    defaults = {name: to_jsonable_python(field.default, fallback=str) for name, field in fields.items()}
    own = {name: value for name, value in classifier.items() if value != defaults.get(name)}
    return own if len(own) > 1 else own["kind"]


def _line(text: str, comment: str) -> str:
    return f"{text:{COMMENT_COLUMN}} # {comment}"
