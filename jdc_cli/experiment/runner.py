"""Computing what a plan lacks."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from jdc_cli.experiment.plan import Plan
from jdc_cli.experiment.tasks import Task
from jdc_cli.experiment.workers import run_locally, usable_cores

Progress = Callable[[int], None]
"""Told how many more cells are done."""


def compute(plan: Plan, tasks: Sequence[Task], jobs: int | None, scheduler: str | None, progress: Progress) -> None:
    """Whatever ends the work, the cells that were finished are stored."""
    if not tasks:
        return
    outcomes: Any
    if scheduler:
        from jdc_cli.experiment.cluster import run_on_cluster

        outcomes = run_on_cluster(plan.studies, tasks, scheduler)
    else:
        outcomes = run_locally(plan.studies, tasks, jobs or usable_cores())
    with closing(outcomes):
        try:
            for outcome in outcomes:
                plan.add(outcome)
                progress(len(outcome.task.cells))
        finally:
            plan.flush()
