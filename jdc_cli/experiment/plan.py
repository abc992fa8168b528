"""An experiment's cells: which are stored, which are still to compute, and the record that they make."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from jdc_cli.classifiers.settings import ClassifierSettings
from jdc_cli.errors import InputError
from jdc_cli.experiment.fingerprint import classifier_key, hashed, study_key, versions
from jdc_cli.experiment.loading import Experiment
from jdc_cli.experiment.record import Entry, Record, Sweep
from jdc_cli.experiment.store import Store
from jdc_cli.experiment.study import Sources, Study
from jdc_cli.experiment.tasks import Failure, Outcome, Task, draw_key

MOST_CELLS = 2_000_000


def open_studies(experiment: Experiment) -> list[Study]:
    sources = Sources()
    studies = [Study.open(variant.config, sources) for variant in experiment.variants]
    if (cells := sum(map(count_cells, studies))) > MOST_CELLS:
        raise InputError(
            f"{experiment.name}: has {cells:,} cells (classifiers × SNRs × repeats × varied values), and the limit is "
            f"{MOST_CELLS:,}. Lower repeats, or split the config."
        )
    return studies


def count_cells(study: Study) -> int:
    return study.config.repeats * study.dataset.folds * len(study.snrs_db) * len(study.config.classifiers)


@dataclass
class _Part:
    study: Study
    store: Store
    classifier_keys: list[str]
    failures: dict[int, Failure] = field(default_factory=dict)

    def cell_key(self, place: int, snr_db: float | None, draw: tuple[int, int]) -> str:
        return f"{self.classifier_keys[place]}/{snr_db}/{draw_key(draw)}"


class Plan:
    def __init__(self, experiment: Experiment, store_folder: Path, *, fresh: bool) -> None:
        self.experiment, self.studies = experiment, open_studies(experiment)
        self._parts = [
            _Part(
                study,
                Store(store_folder / study_key(study), fresh=fresh),
                [classifier_key(classifier) for classifier in study.config.classifiers],
            )
            for study in self.studies
        ]
        snrs = self.studies[0].snrs_db
        self._gallery_snr_db = snrs[len(snrs) // 2]
        views = [(each.name, each.view()) for each in self.studies[0].config.classifiers]
        self._gallery_key = hashed(self._gallery_snr_db, views, self._parts[0].classifier_keys)

    def tasks(self) -> list[Task]:
        """What the store lacks, draw by draw."""
        tasks = []
        for index, part in enumerate(self._parts):
            held, places = part.store.held, range(len(part.classifier_keys))
            for draw in part.study.draws:
                for snr_db in part.study.snrs_db:
                    keys = {part.cell_key(place, snr_db, draw): place for place in places}
                    task = Task(
                        index, draw, snr_db, {key: place for key, place in keys.items() if key not in held.cells}
                    )
                    if (index, draw, snr_db) == (0, (0, 0), self._gallery_snr_db):
                        task = task._replace(gallery=None if self._gallery_key in held.galleries else self._gallery_key)
                    if task.cells or task.gallery:
                        tasks.append(task)
        return tasks

    def add(self, outcome: Outcome) -> None:
        part = self._parts[outcome.task.study]
        part.failures = outcome.failures | part.failures
        part.store.add(outcome.batch)

    def flush(self) -> None:
        for part in self._parts:
            part.store.flush()

    @property
    def traces(self) -> list[str]:
        return [failure.trace for part in self._parts for failure in part.failures.values()]

    def record(self) -> Record:
        config, variants = self.studies[0].config, self.experiment.variants
        return Record(
            name=self.experiment.name,
            metric=config.metric,
            usable_accuracy=config.usable_accuracy,
            config=self.experiment.resolved,
            versions=versions(),
            sweeps=[_sweep(part, variant.values) for part, variant in zip(self._parts, variants, strict=True)],
            gallery=self._parts[0].store.held.galleries.get(self._gallery_key),
        )


def _sweep(part: _Part, values: dict[str, str]) -> Sweep:
    study, held = part.study, part.store.held
    draws = [held.draws[key] for key in map(draw_key, study.draws) if key in held.draws]
    entries = []
    for place, settings in enumerate(study.config.classifiers):
        keys = [[part.cell_key(place, snr_db, draw) for draw in study.draws] for snr_db in study.snrs_db]
        cells = [[held.cells.get(key) for key in row] for row in keys]
        # Classifiers that differ only in their labels share their cells, and so their failures.
        twins = (each for each in part.failures if part.classifier_keys[each] == part.classifier_keys[place])
        entries.append(
            Entry(
                label=settings.name,
                kind=settings.kind,
                remarks=_remarks(settings),
                is_limit=settings.is_limit,
                cells=cells,
                failure=next((part.failures[each].message for each in twins), None),
            )
        )
    return Sweep(
        values=values,
        snrs_db=study.snrs_db,
        snr_band_hz=study.config.snr_band_hz,
        classes=list(study.dataset.classes),
        synthetic=study.synthetic,
        warnings=study.warnings + (draws[0].warnings if draws else []),
        seed=study.config.seed,
        digests=study.digests,
        draws=draws,
        entries=entries,
    )


def _remarks(settings: ClassifierSettings) -> list[str]:
    facts = ", ".join(re.sub("_(hz|s)$", "", name).replace("_", " ") for name in settings.oracle_facts())
    return [remark for remark in (settings.remark, facts and f"given the true {facts}") if remark]
