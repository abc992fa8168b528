"""Classify sounds that crossed an unknown noisy channel.

The public names are imported when first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "run_experiment": "api",
    "Results": "api",
    "fit_model": "deploy.model",
    "load_model": "deploy.model",
    "Model": "deploy.model",
    "register_classifier": "experiment.plugins",
    "InputError": "errors",
    "JdcError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
