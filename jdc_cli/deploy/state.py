"""Fitted objects as JSON and arrays. Only jdc's own numerical classes are rebuilt, and no constructor is run."""

import re
from importlib import import_module
from typing import Any

import numpy as np

from jdc_cli.deploy.archive import Arrays

# Settings import what they name, and the rest of deploy reads and writes files, so neither may be rebuilt.
_ALLOWED_MODULES = re.compile(
    r"jdc_cli\.((classifiers|features|propagation|pursuit|seeds)(\.(?!settings\b)[a-z]\w*)*"
    r"|deploy\.(calibration|conditioning|detector|familiarity|judges|lookout))"
)
_SEQUENCES = {"list": list, "tuple": tuple}


class ForeignStateError(TypeError):
    """An object holds something that only pickle could store, such as another library's estimator."""


def encode(value: Any, arrays: Arrays) -> Any:
    """JSON for a value, whose arrays are added to `arrays` unless they are there already."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if (kind is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
        name = next((name for name, array in arrays.items() if array is value), f"fitted/{len(arrays)}")
        arrays[name] = np.asarray(value)
        return ["array" if kind is np.ndarray else "scalar", name]
    if kind in _SEQUENCES.values():
        return [kind.__name__, [encode(item, arrays) for item in value]]
    if kind is dict:
        return ["dict", [[encode(key, arrays), encode(item, arrays)] for key, item in value.items()]]
    if kind is slice:
        return ["slice", [encode(item, arrays) for item in (value.start, value.stop, value.step)]]
    if not _ALLOWED_MODULES.fullmatch(kind.__module__):
        raise ForeignStateError(kind)
    content = tuple(value) if isinstance(value, tuple) else vars(value)
    return [f"{kind.__module__}:{kind.__qualname__}", encode(content, arrays)]


def decode(stored: Any, arrays: Arrays) -> Any:
    if not isinstance(stored, list):
        return stored
    tag, content = stored
    if tag in ("array", "scalar"):
        return arrays[content] if tag == "array" else arrays[content][()]
    if tag in _SEQUENCES:
        return _SEQUENCES[tag](decode(item, arrays) for item in content)
    if tag == "dict":
        return {decode(key, arrays): decode(item, arrays) for key, item in content}
    if tag == "slice":
        return slice(*(decode(item, arrays) for item in content))
    kind = _own_class(tag)
    if issubclass(kind, tuple):
        return tuple.__new__(kind, decode(content, arrays))
    instance: Any = object.__new__(kind)
    vars(instance).update(decode(content, arrays))
    return instance


def _own_class(tag: str) -> type:
    module, _, name = tag.partition(":")
    kind = vars(import_module(module)).get(name) if _ALLOWED_MODULES.fullmatch(module) else None
    if not isinstance(kind, type) or kind.__module__ != module:
        raise ValueError(f"it names {tag}, which is no part of a model")
    return kind
