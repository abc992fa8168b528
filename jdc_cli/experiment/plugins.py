"""Users' own kinds: from a file named by `--plugin`, or from an installed package's `jdc.plugins` entry point."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib import metadata, util
from math import isfinite
from pathlib import Path
from typing import Any, ClassVar, TypeVar, get_args

from pydantic import create_model

from jdc_cli.classifiers.settings import ClassifierSettings, View
from jdc_cli.errors import InputError, suggest
from jdc_cli.kinds import Untyped

Class = TypeVar("Class", bound=type)
_SET_BY_RUNNER = ("random_state", "rate_hz", "domain", "bins_per_band")
_helpers: set[str] = set()
"""The modules that plug-in files have imported from beside them."""


class PluginSettings(ClassifierSettings):
    wanted_view: ClassVar[View] = "features"

    def view(self) -> View:
        return self.wanted_view

    def build(self, **known: Any) -> Any:
        """The runner's values go through the constructor, which may compute with them."""
        given = {key: value for key, value in self if key in self.model_fields_set - {"label"}}
        for name, parameter in inspect.signature(self.load()).parameters.items():
            if name in _SET_BY_RUNNER and (name in known or parameter.default is parameter.empty):
                given[name] = known.get(name)
        return self.load()(**given)

    def as_config(self) -> dict[str, Any]:
        """In a config, null stands for the default, and None for Python's None."""
        nones = {key: "None" for key, value in self if value is None and key in self.model_fields_set - {"label"}}
        return super().as_config() | nones


def register_classifier(kind: str, *, view: View = "features") -> Callable[[Class], Class]:
    """Make a class with `fit(X, y, *, channels, noise_power)` and `predict(X)` a kind that configs can name.

    Its constructor's parameters become the kind's keys, except those that the runner sets.
    """
    if not isinstance(kind, str):
        raise InputError('register_classifier needs a kind, as in @register_classifier("my-kind").')
    if view not in get_args(View):
        raise InputError(f"{kind}: unknown view '{view}'. {suggest(view, get_args(View))}")

    def register(estimator: Class) -> Class:
        _check_methods(kind, estimator)
        constants = {"kind": kind, "implementation": estimator, "wanted_view": view}
        fields: dict[str, Any] = _keys_of(estimator)
        fields |= {name: (ClassVar[Any], value) for name, value in constants.items()}
        create_model(
            f"{estimator.__name__}Settings",
            __base__=PluginSettings,
            __doc__=inspect.cleandoc(estimator.__doc__ or "From a plug-in."),
            __module__=estimator.__module__,
            **fields,
        )
        return estimator

    return register


def _check_methods(kind: str, estimator: Any) -> None:
    try:
        inspect.signature(estimator.fit).bind_partial("self", "X", "y", channels=None, noise_power=None)
        inspect.signature(estimator.predict).bind_partial("self", "X")
    except (AttributeError, TypeError):
        raise InputError(f"{kind}: needs fit(self, X, y, *, channels, noise_power) and predict(self, X).") from None


def _keys_of(estimator: type) -> dict[str, Any]:
    """A parameter whose name the settings need for themselves keeps its default."""
    taken = {*_SET_BY_RUNNER, *dir(PluginSettings), *PluginSettings.model_fields, *PluginSettings.__class_vars__}
    keys: dict[str, Any] = {}
    for name, parameter in inspect.signature(estimator).parameters.items():
        if name in taken or name.startswith("_") or parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue
        default = parameter.default
        is_plain = isinstance(default, str | int) or (isinstance(default, float) and isfinite(default))
        keys[name] = (Untyped, ... if default is parameter.empty else default if is_plain else None)
    return keys


def load_plugins(files: str | Path | Iterable[str | Path] = ()) -> None:
    _load_installed()
    paths = [Path(file).expanduser().resolve() for file in ([files] if isinstance(files, str | Path) else files)]
    # In a notebook, a helper edited since the last run would otherwise run as it was, under the key of what it is.
    for helper in [each for each in _helpers if any(_lies_in(path.parent, each) for path in paths)]:
        del sys.modules[helper]
    for path in paths:
        _load_file(path)


@cache
def _load_installed() -> None:
    for entry in metadata.entry_points(group="jdc.plugins"):
        try:
            entry.load()
        except Exception as error:
            raise InputError(
                f"The installed plug-in {entry.name} fails to load ({error!r}). Mend or remove it."
            ) from error


def _load_file(path: Path) -> None:
    import cloudpickle

    name = f"jdc_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    spec = util.spec_from_file_location(name, path)
    if spec is None or not path.is_file():
        raise InputError(f"--plugin {path}: is not a Python file. Check the path.")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    before = set(sys.modules)
    module = sys.modules[name] = util.module_from_spec(spec)
    try:
        # From the source, since Python's bytecode cache can miss an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except InputError as error:
        raise InputError(f"--plugin {path}: {error}") from error
    except Exception as error:
        raise InputError(f"--plugin {path}: fails to load ({error!r}). --debug shows where.") from error
    # Workers on other machines cannot import the plug-in, or the helpers beside it.
    helpers = {loaded for loaded in set(sys.modules) - before - {name} if _lies_in(path.parent, loaded)}
    _helpers.update(helpers)
    for loaded in {name, *helpers}:
        cloudpickle.register_pickle_by_value(sys.modules[loaded])


def _lies_in(folder: Path, module: str) -> bool:
    """Whether it was imported from this folder, alone or in a package. An environment kept there does not count."""
    spec, top = getattr(sys.modules.get(module), "__spec__", None), folder / module.partition(".")[0]
    places = map(Path, spec.submodule_search_locations or [spec.origin or "/"] if spec else ())
    return top.name != "jdc_cli" and any(each == top.with_suffix(".py") or each.is_relative_to(top) for each in places)
