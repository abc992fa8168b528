"""Scoring a scan against the user's own annotations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jdc_cli.deploy.lookout import is_background
from jdc_cli.deploy.scan_folder import STORE
from jdc_cli.deploy.scanning import Scanned
from jdc_cli.errors import InputError
from jdc_cli.formats.annotations import read_annotations
from jdc_cli.formats.spans import Span
from jdc_cli.formats.text import counted, folded, some_of

THRESHOLDS = (*(step / 100 for step in range(100)), 0.995, 0.999, 0.9999, 1.0)


class Score(NamedTuple):
    label: str | None
    """None for all classes together."""
    threshold: float
    annotated: int
    detected: int
    correct: int
    recall: float | None
    precision: float | None
    false_alarms_per_hour: float


@dataclass
class Truth:
    """A detection is correct if it overlaps an annotation of its class that no more confident one has taken."""

    classes: list[str]
    marks: dict[Path, list[Span]]
    warnings: list[str]

    def __post_init__(self) -> None:
        self.hours = 0.0
        self._annotated: Counter[str] = Counter()
        self._correct: defaultdict[str, list[float]] = defaultdict(list)
        self._detected: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, scanned: Scanned) -> None:
        if scanned.recording not in self.marks:
            return
        self.hours += scanned.seconds / 3600
        for label in self.classes:
            marks = [mark for mark in self.marks[scanned.recording] if mark.label == label]
            starts = np.array([mark.start_s for mark in marks])
            ends = np.array([scanned.seconds if mark.end_s is None else mark.end_s for mark in marks])
            self._annotated[label] += len(marks)
            for event in sorted((each for each in scanned.events if each.label == label), key=lambda e: -e.confidence):
                overlaps = np.minimum(ends, event.end_s) - np.maximum(starts, event.start_s)
                self._detected[label].append(event.confidence)
                if overlaps.max(initial=-1) >= 0:
                    self._correct[label].append(event.confidence)
                    ends[overlaps.argmax()] = -np.inf

    def scores(self, threshold: float) -> list[Score]:
        """For each class, and last for them all."""
        counts = [
            [
                self._annotated[label],
                *(sum(c >= threshold for c in of[label]) for of in (self._detected, self._correct)),
            ]
            for label in self.classes
        ]
        labels: list[str | None] = [*self.classes, None]
        return [
            Score(
                label,
                threshold,
                annotated,
                detected,
                correct,
                correct / annotated if annotated else None,
                correct / detected if detected else None,
                (detected - correct) / self.hours,
            )
            for label, (annotated, detected, correct) in zip(labels, [*counts, np.sum(counts, 0).tolist()], strict=True)
        ]


def read_truth(
    tables: Sequence[Path], recordings: Sequence[Path], calls: list[str], label_column: str | None, out: Path
) -> Truth:
    for folder in filter(Path.is_dir, tables):
        if out.resolve().is_relative_to(folder.resolve()) or any(folder.rglob(STORE)):
            raise InputError(
                f"--truth {folder}: holds a scan's own tables, or would, and they would be scored against themselves. "
                "Keep scans outside it, or name each of your tables."
            )
    try:
        read = read_annotations(tables, recordings, label_column, skip_other_recordings=True)
    except InputError as error:
        raise InputError(str(error).replace("dataset.label_column", "--label-column")) from error
    if not read.recordings:
        raise InputError("--truth: no table belongs to a recording of this scan. Name each table after its recording.")
    spellings = {folded(name): name for name in calls}
    marks: dict[Path, list[Span]] = {recording: [] for recording in read.recordings}
    for mark in read.events:
        label = mark.label if mark.label in calls else spellings.get(folded(mark.label), mark.label)
        marks[mark.audio].append(mark._replace(label=label))
    return Truth(calls, marks, [*read.warnings, *_doubts(marks, recordings, calls)])


def _doubts(marks: dict[Path, list[Span]], recordings: Sequence[Path], calls: Sequence[str]) -> list[str]:
    doubts = []
    if without := [recording for recording in recordings if recording not in marks]:
        doubts.append(f"Not scored, for want of a table: {counted(len(without), 'recording')}, {some_of(without)}.")
    labels = {mark.label for own in marks.values() for mark in own if not is_background(mark.label)}
    if strangers := sorted(labels - set(calls)):
        doubts.append(f"The model has no class {some_of(map(repr, strangers))}, so those count as other sounds.")
    for recording, own in marks.items():
        if len(folders := {Path(mark.where.rpartition(", ")[0]).parent for mark in own}) > 1:
            doubts.append(f"Tables in {some_of(sorted(folders))} all go with {recording}. Check that they are its own.")
    return doubts
