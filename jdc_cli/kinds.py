"""Typed settings, and the register of the kinds that a config can name.

Settings modules import nothing heavier than pydantic, so that validation and `jdc list` are immediate.
"""

import pkgutil
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from jdc_cli.errors import InputError

# Each section of a config, and the package whose modules hold its settings classes.
SECTIONS = {
    "dataset": "jdc_cli.datasets.settings",
    "channel": "jdc_cli.channels.settings",
    "noise": "jdc_cli.channels.settings",
    "features": "jdc_cli.features.settings",
    "classifier": "jdc_cli.classifiers.settings",
}
_registered: defaultdict[str, dict[str, type["Kind"]]] = defaultdict(dict)


def locate(text: object) -> object:
    """Text from a file knows that file's folder. Any other path is relative to the working folder."""
    if not isinstance(text, str | Path):
        return text
    folder: Path = getattr(text, "folder", Path())
    return (folder / Path(str(text).replace("\\", "/")).expanduser()).resolve()


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _typed(value: Any) -> Any:
    """Where no type is declared, YAML text is taken for what it looks like."""
    if isinstance(value, dict):
        return {str(key): _typed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_typed(item) for item in value]
    return value.typed() if hasattr(value, "typed") else value


Item = TypeVar("Item")
UserPath = Annotated[Path, BeforeValidator(locate)]
Untyped = Annotated[Any, BeforeValidator(_typed)]
OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(_listed), Field(min_length=1)]


class Settings(BaseModel):
    """Keys with types, defaults and descriptions. YAML hands over text, and the type decides what it means."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Kind(Settings):
    """Settings of one dataset, channel, noise, feature or classifier. A subclass that sets `kind` is registered.

    The first line of its docstring and its fields' descriptions are what `jdc list` and the config reference show.
    """

    section: ClassVar[str]
    kind: ClassVar[str]
    implementation: ClassVar[Any]
    """`"module:name"`, imported when first needed, or the class itself."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "kind" in vars(cls):
            package = SECTIONS[cls.section]
            rival = None if cls.__module__.startswith(package) else kinds_of(cls.section).get(cls.kind)
            if rival and rival.__module__.startswith(package):
                raise InputError(f"jdc has a {cls.section} called '{cls.kind}' already. Give yours another kind.")
            _registered[cls.section][cls.kind] = cls

    @classmethod
    def load(cls) -> Any:
        return pkgutil.resolve_name(cls.implementation) if isinstance(cls.implementation, str) else cls.implementation

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or "").strip().partition("\n")[0]

    def as_config(self) -> dict[str, Any]:
        """The mapping that gives these settings again."""
        return {"kind": self.kind, **self.model_dump(mode="json", exclude_none=True)}


def kinds_of(section: str) -> dict[str, type[Kind]]:
    """Every kind of a section, built in or from a plug-in, by name."""
    _import_settings(SECTIONS[section])
    return dict(sorted(_registered[section].items()))


@cache
def _import_settings(package: str) -> None:
    for module in pkgutil.iter_modules(import_module(package).__path__, f"{package}."):
        import_module(module.name)
