"""Classifiers of received signals, as scikit-learn estimators: `from jdc_cli.classifiers import ExpectedSVM`.

Each is imported when first asked for, since scikit-learn alone takes a second to load.
"""

from typing import Any

from jdc_cli.kinds import Kind, kinds_of


def _by_class_name() -> dict[str, type[Kind]]:
    kinds = kinds_of("classifier").values()
    return {kind.implementation.partition(":")[2]: kind for kind in kinds if isinstance(kind.implementation, str)}


def __getattr__(name: str) -> Any:
    if name[0].isupper() and name in _by_class_name():
        return _by_class_name()[name].load()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(_by_class_name())
