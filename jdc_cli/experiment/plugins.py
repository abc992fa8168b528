"""Users' own kinds: from a file named by `--plugin`, or from an installed package's `jdc.plugins` entry point."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib import metadata, util
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import create_model

from jdc_cli.classifiers.settings import ClassifierSettings, View
from jdc_cli.errors import InputError
from jdc_cli.kinds import Untyped

Class = TypeVar("Class", bound=type)


class PluginSettings(ClassifierSettings):
    wanted_view: ClassVar[View] = "features"

    def view(self) -> View:
        return self.wanted_view


def register_classifier(kind: str, *, view: View = "features") -> Callable[[Class], Class]:
    """Make a class with `fit(X, y, *, channels, noise_power)` and `predict(X)` a kind that configs can name.

    Its constructor's parameters become the kind's keys, except those that the runner sets.
    """

    def register(estimator: Class) -> Class:
        fields: dict[str, Any] = {
            name: (Untyped, ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in inspect.signature(estimator).parameters.items()
            if name not in _SET_BY_RUNNER and parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        }
        constants = {"kind": kind, "implementation": estimator, "wanted_view": view}
        fields |= {name: (ClassVar[Any], value) for name, value in constants.items()}
        create_model(
            f"{estimator.__name__}Settings",
            __base__=PluginSettings,
            __doc__=inspect.getdoc(estimator) or "From a plug-in.",
            __module__=estimator.__module__,
            **fields,
        )
        return estimator

    return register


_SET_BY_RUNNER = ("random_state", "rate_hz", "domain", "bins_per_band")


def load_plugins(files: Iterable[str | Path] = ()) -> None:
    _load_installed()
    for file in files:
        _load_file(Path(file).expanduser().resolve())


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
    except Exception as error:
        raise InputError(f"--plugin {path}: fails to load ({error!r}). --debug shows where.") from error
    # Workers on other machines cannot import the plug-in, or the helpers beside it.
    for loaded in {name, *(set(sys.modules) - before)}:
        if Path(getattr(sys.modules[loaded], "__file__", None) or "/").parent == path.parent:
            cloudpickle.register_pickle_by_value(sys.modules[loaded])
