"""The unit of work that a worker is handed: some classifiers, at one SNR, in one draw."""

import threading
import traceback
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from jdc_cli.errors import JdcError
from jdc_cli.experiment.gallery import gallery_of
from jdc_cli.experiment.store import Batch
from jdc_cli.experiment.study import Study
from jdc_cli.experiment.trial import Trial

_this_thread = threading.local()


class Task(NamedTuple):
    study: int
    draw: tuple[int, int]
    snr_db: float | None
    cells: dict[str, int]
    """The key of each cell to compute, and its classifier's place in the config."""
    gallery: str | None = None
    """The key of the gallery, if this task makes it."""


class Failure(NamedTuple):
    message: str
    trace: str = ""


class Outcome(NamedTuple):
    task: Task
    batch: Batch
    failures: dict[int, Failure]
    """By the classifier's place in the config."""


def draw_key(draw: tuple[int, int]) -> str:
    return f"{draw[0]}/{draw[1]}"


def perform(studies: Sequence[Study], task: Task) -> Outcome:
    """One thread for the numerical libraries, so that no result depends on how many workers share the cores."""
    study, batch, failures = studies[task.study], Batch(), {}
    with _thread_pools().limit(limits=1):
        trial: Trial | None = getattr(_this_thread, "trial", None)
        if trial is None or trial.study is not study or (trial.repeat, trial.fold) != task.draw:
            trial = _this_thread.trial = Trial(study, *task.draw)
        batch.draws[draw_key(task.draw)] = trial.draw()
        trial.class_snrs(task.snr_db)  # Faults in the data are no classifier's.
        for key, place in task.cells.items():
            try:
                batch.cells[key] = trial.cell(study.config.classifiers[place], task.snr_db)
            except (Exception, SystemExit) as error:
                message = str(error) if isinstance(error, JdcError) else f"{type(error).__name__}: {error}"
                failures[place] = Failure(message, traceback.format_exc())
        if task.gallery:
            batch.galleries[task.gallery] = gallery_of(trial, task.snr_db)
    return Outcome(task, batch, failures)


def forget_trial() -> None:
    _this_thread.trial = None


@cache
def _thread_pools() -> Any:
    import sklearn.base  # noqa: F401 (loads every library that has a pool)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
