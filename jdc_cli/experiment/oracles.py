"""Truths about a whole experiment, which only a classifier that declares them is given. The results then say so."""

import pkgutil
from typing import Any

from jdc_cli.datasets.base import Clips
from jdc_cli.errors import InputError

# Each fact, and the function that takes the `Lesson` and returns it, or raises an InputError if there is none.
EXPERIMENT_FACTS: dict[str, str] = {
    "generators": "jdc_cli.experiment.generators:generators",
    "statistics": "jdc_cli.experiment.true_statistics:true_statistics",
}


def experiment_fact(name: str, lesson: Any) -> Any:
    return pkgutil.resolve_name(EXPERIMENT_FACTS[name])(lesson)


def clip_facts(names: tuple[str, ...], clips: Clips, rows: slice = slice(None)) -> dict[str, Any]:
    """Those of the named facts that have a value for each clip."""
    wanted = [name for name in names if name not in EXPERIMENT_FACTS]
    if missing := [name for name in wanted if name not in clips.facts]:
        raise InputError(f"needs the true {missing[0].replace('_', ' ')}, which this dataset does not have.")
    return {name: clips.facts[name][rows] for name in wanted}
