"""Running experiments and reporting on them, for Python programs and for the command line alike."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jdc_cli.errors import InputError, JdcError
from jdc_cli.experiment.checks import rehearse
from jdc_cli.experiment.fingerprint import PACKAGE, code_digest
from jdc_cli.experiment.loading import ConfigSource, Experiment, Override, folder_name, load_experiment, overrides_of
from jdc_cli.experiment.plan import Plan
from jdc_cli.experiment.plugins import load_plugins
from jdc_cli.experiment.runner import Progress, compute
from jdc_cli.formats.owned_folder import OwnedFolder
from jdc_cli.report.files import RECORD, RUN_FILES, read_record, report_files, run_files
from jdc_cli.report.rows import Row, tables_of
from jdc_cli.report.summary import Summary

RESULTS, STORE = Path("results"), ".store"
Watcher = Callable[[str, int], AbstractContextManager[Progress]]
"""Given an experiment's name and the number of cells to compute, it follows their progress."""


@dataclass
class Results:
    """The tables of the CSV files, each a list of rows that `pandas.DataFrame` takes."""

    accuracy: list[Row]
    trials: list[Row]
    per_class: list[Row]
    comparison: list[Row]
    folder: Path
    summary: Summary
    computed: int
    """How many cells were not in the store."""

    @property
    def verdict(self) -> str:
        return " ".join(self.summary.verdict)

    def __repr__(self) -> str:
        return f"<Results in {self.folder}: {self.verdict}>"


class PartialResultsError(JdcError):
    """A classifier failed. The others' results are written, and are in `results`."""

    def __init__(self, results: Results, traces: Sequence[str]) -> None:
        super().__init__(" ".join([*results.summary.failures, f"The results in {results.folder} are partial."]))
        self.results = results
        for trace in traces:
            self.add_note(trace)


def run_experiment(
    config: ConfigSource,
    *,
    set: Mapping[str, Any] | Iterable[str] = (),
    out: str | Path | None = None,
    jobs: int | None = None,
    fresh: bool = False,
    scheduler: str | None = None,
    plugins: str | Path | Iterable[str | Path] = (),
) -> Results:
    """`jdc run` for one config: a path, a shipped name or a mapping. `set` maps dotted keys to values."""
    load_plugins(plugins)
    experiment = load_experiment(config, overrides_of(set))
    (run,) = prepare([experiment], None if out is None else Path(out), fresh=fresh)
    return run.finish(jobs, scheduler)


class Run:
    """An experiment whose input has been checked, with the folder that its results go to."""

    def __init__(self, experiment: Experiment, folder: Path, store: Path, *, fresh: bool) -> None:
        self.folder = OwnedFolder(folder)
        self.folder.claim(RUN_FILES)
        self.plan = Plan(experiment, store, fresh=fresh)
        self.tasks = self.plan.tasks()
        for index in {task.study for task in self.tasks}:
            rehearse(self.plan.studies[index])

    def finish(self, jobs: int | None, scheduler: str | None, watcher: Watcher | None = None) -> Results:
        name, cells = self.plan.experiment.name, sum(len(task.cells) for task in self.tasks)
        with watcher(name, cells) if watcher and cells else nullcontext(lambda done: None) as progress:
            compute(self.plan, self.tasks, jobs, scheduler, progress)
        record = self.plan.record()
        summary, record_json = Summary.of({name: record}), record.model_dump_json().encode()
        tables = tables_of(summary)
        stamp = hashlib.sha256(record_json + code_digest([PACKAGE / "report"]).encode()).hexdigest()[:24]
        if not self.folder.holds(stamp):
            self.folder.write(report_files(summary, tables) | run_files(summary, record_json), stamp)
        rows = {name: table.rows for name, table in tables.items()}
        results = Results(**rows, folder=self.folder.path, summary=summary, computed=cells)
        if record.failures:
            raise PartialResultsError(results, self.plan.traces)
        return results


def prepare(experiments: Sequence[Experiment], out: Path | None, *, fresh: bool) -> list[Run]:
    """Check every experiment before the first one starts."""
    root = out or RESULTS
    folders = (
        [out]
        if out and len(experiments) == 1
        else [root / (each.name if out else each.folder_name) for each in experiments]
    )
    if twice := next((folder for folder in folders if folders.count(folder) > 1), None):
        raise InputError(f"Two configs would both write to {twice}. Give each a name of its own.")
    return [Run(each, folder, root / STORE, fresh=fresh) for each, folder in zip(experiments, folders, strict=True)]


def redraw(
    folders: Sequence[Path], only: Sequence[str], width_in: float | None, formats: Sequence[str], out: Path | None
) -> Results:
    """`jdc report`. A selection or an overlay gets a folder of its own, so that no run's tables lose rows."""
    resolved = [folder.resolve() for folder in folders]
    distinct = len({folder.name for folder in resolved}) == len(resolved)
    records = {
        whole.name if distinct else str(folder): read_record(folder)
        for folder, whole in zip(folders, resolved, strict=True)
    }
    summary = Summary.of(records, only)
    target = out or folders[0]
    if not out and (only or len(records) > 1):
        choices = [Override("with", list(records)[1:]), Override("only", list(only))]
        target /= folder_name("report", [choice for choice in choices if choice.value])
    tables = tables_of(summary)
    in_place = len(records) == 1 and not only and target.resolve() == resolved[0]
    if not in_place and (target / RECORD).exists():
        raise InputError(f"{target}: holds a run, whose tables this report would replace. Choose another --out.")
    OwnedFolder(target).write(report_files(summary, tables, width_in, formats), keep_others=in_place)
    return Results(**{name: table.rows for name, table in tables.items()}, folder=target, summary=summary, computed=0)
