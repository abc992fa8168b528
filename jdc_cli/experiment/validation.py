"""From a mapping to a typed config, or to one message that names the place, the key, the cause and the remedy."""

from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from jdc_cli.errors import InputError, suggest
from jdc_cli.experiment.config import DEFAULT_CLASSIFIERS, Config
from jdc_cli.formats.yaml_text import Text
from jdc_cli.kinds import Kind, Settings, kinds_of

Model = TypeVar("Model", bound=Settings)
# Keys that the loader consumes before a config is typed.
LOADER_KEYS = {
    "extends": "Another config, by path or shipped name, to inherit from.",
    "vary": "`{KEY: [VALUES]}`: cross any dotted keys with the SNR sweep. Each adds a column to the tables.",
}


def typed_config(raw: dict[str, Any], source: str) -> Config:
    _refuse_unknown_keys(raw, [*Config.model_fields, *LOADER_KEYS], "", source)
    noise = raw.get("noise", {})
    sections = {
        "dataset": _required("dataset", raw, source),
        "channel": _required("channel", raw, source),
        "features": _features(raw, source),
        "noise": typed_kind("noise", {"kind": "white"} | noise if isinstance(noise, dict) else noise, source),
        "classifiers": [typed_kind("classifier", each, source) for each in listed_classifiers(raw, source)],
    }
    return _validated(Config, raw | sections, "", source)


def listed_classifiers(raw: dict[str, Any], source: str) -> list[Any]:
    """Still untyped: a list, one alone, kinds with commas between them, or else the defaults."""
    given = raw.get("classifiers")
    if given is None:
        kinds: dict[str, Any] = kinds_of("classifier")
        domain = _features(raw, source).domain
        return [kind for kind in DEFAULT_CLASSIFIERS if domain in kinds[kind].domains]
    if isinstance(given, str):
        return [Text.at(kind.strip(), _place(given, source)) for kind in given.split(",")]
    return given if isinstance(given, list) else [given]


def _required(section: str, raw: dict[str, Any], source: str) -> Any:
    if section not in raw:
        raise InputError(f"{source}: '{section}' is missing. Choose from: {', '.join(kinds_of(section))}.")
    return typed_kind(section, raw[section], source)


def _features(raw: dict[str, Any], source: str) -> Any:
    default = _required("dataset", raw, source).default_features()
    features = raw.get("features", default)
    if isinstance(features, dict) and "kind" not in features:
        features = _with_default_features(features, default)
    return typed_kind("features", features, source)


def _with_default_features(given: dict[str, Any], default: dict[str, Any]) -> dict[str, Any]:
    """Keys without a kind change the dataset's own features. Peaks and named frequencies replace each other."""
    rivals = {"peaks", "frequencies_hz"}
    return {key: value for key, value in default.items() if not (key in rivals and rivals & set(given))} | given


def typed_kind(section: str, raw: Any, source: str) -> Kind:
    settings = {"kind": raw} if isinstance(raw, str) else raw
    kinds = kinds_of(section)
    kind = settings.get("kind") if isinstance(settings, dict) else None
    if not isinstance(kind, str):
        raise InputError(
            f"{_place(raw, source)}: {section}: needs a kind, alone or as {{kind: KIND, KEY: VALUE}}. "
            f"Choose from: {', '.join(kinds)}."
        )
    if kind not in kinds:
        reader = next((each for each in ("recordings", "files") if each in kinds and {*"/\\."} & {*kind}), None)
        remedy = f"For your own files, give {{kind: {reader}, path: {kind}}}." if reader else suggest(kind, kinds)
        raise InputError(f"{_place(kind, source)}: {section}: unknown kind '{kind}'. {remedy}")
    prefix = f"{kind if section == 'classifier' else section}."
    given = {key: value for key, value in settings.items() if key != "kind" and value is not None}
    _refuse_unknown_keys(given, ["kind", *kinds[kind].model_fields], prefix, source)
    return _validated(kinds[kind], given, prefix, _place(kind, source))


def _refuse_unknown_keys(raw: dict[str, Any], known: list[str], prefix: str, source: str) -> None:
    for key in raw:
        if key not in known:
            remedy = "Put a space after the colon." if ":" in str(key) else suggest(str(key), known)
            if not prefix and (homes := _sections_with(key)):
                remedy = f"It belongs to a section: indent it under {homes[0]}, or write {homes[0]}.{key}."
            raise InputError(f"{_place(key, source)}: unknown key '{prefix}{key}'. {remedy}")


def _sections_with(key: str) -> list[str]:
    sections = ("dataset", "channel", "features", "noise")
    return [each for each in sections if any(key in ("kind", *kind.model_fields) for kind in kinds_of(each).values())]


def _validated(model: type[Model], raw: dict[str, Any], prefix: str, source: str) -> Model:
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        problems = error.errors()
        first = problems[0]
        if not first["loc"]:
            raise InputError(f"{source}: {prefix[:-1] + ': ' if prefix else ''}{_cause(first)}.") from None
        key = str(first["loc"][0])
        if first["type"] == "missing" and key not in raw:
            raise InputError(f"{source}: '{prefix}{key}' is missing. {model.model_fields[key].description}") from None
        causes = " or ".join(dict.fromkeys(_cause(each) for each in problems if each["input"] is first["input"]))
        shown = (
            f", but is '{first['input']}'" if isinstance(first["input"], str) and causes.startswith("should") else ""
        )
        raise InputError(f"{_place(raw.get(key), source)}: {prefix}{key}: {causes}{shown}.") from None


def _cause(problem: ErrorDetails) -> str:
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"]).rstrip(".")
    if problem["type"] in ("too_short", "missing"):
        return "has too few values"
    message = problem["msg"].removeprefix("Input ").partition(", unable to")[0]
    return message.replace("tuple", "list").replace("dictionary", "mapping").replace("a valid string", "text")


def _place(value: Any, default: str) -> str:
    """Where a value, or the first thing in it, was typed."""
    if isinstance(value, dict | list) and value:
        return _place(next(iter(value)), default)
    return getattr(value, "place", default)
