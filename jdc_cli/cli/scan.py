"""`jdc scan`."""

from collections import Counter
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jdc_cli.cli.options import Jobs
from jdc_cli.cli.predict import Channel, ModelFile, Recordings, opened_model
from jdc_cli.cli.terminal import print_grid, progress, warn
from jdc_cli.errors import InputError

if TYPE_CHECKING:
    from jdc_cli.deploy.scan_folder import ScanFolder
    from jdc_cli.deploy.truth import Truth


def scan(
    model: ModelFile,
    paths: Recordings,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the tables go.")],
    hop_s: Annotated[
        float | None,
        typer.Option(metavar="S", help="The step along a sound that outlasts a clip. Default: half a clip."),
    ] = None,
    threshold: Annotated[
        float, typer.Option(metavar="P", min=0, max=1, help="The least confidence. Lower finds more, and errs more.")
    ] = 0.5,
    truth: Annotated[
        list[Path] | None, typer.Option(metavar="TABLES", help="Score the scan against this table, or folder of them.")
    ] = None,
    label_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column or tier of its labels.")] = None,
    channel: Channel = None,
    jobs: Jobs = None,
) -> None:
    """Find and classify events in long recordings, as Raven tables."""
    from jdc_cli.deploy.event_tables import events_csv, raven_table
    from jdc_cli.deploy.scan_folder import EVENTS, ScanFolder, table_names
    from jdc_cli.deploy.scanning import Scan, each_once
    from jdc_cli.deploy.truth import read_truth
    from jdc_cli.experiment.workers import usable_cores
    from jdc_cli.formats.audio import find_audio
    from jdc_cli.formats.text import counted, natural_order, some_of

    if not isfinite(threshold):
        raise InputError("--threshold: is not a number. Give one from 0 to 1.")
    if hop_s is not None and not 0 < hop_s < 1e9:
        raise InputError("--hop-s: is not a positive number of seconds. Give one.")
    recordings = each_once(find_audio(paths))
    folder, loaded = ScanFolder(out, table_names(paths, recordings)), opened_model(model, recordings)
    scoring = read_truth(truth, recordings, loaded.calls, label_column, out) if truth else None
    work = Scan(loaded, folder, hop_s, channel)
    for warning in (*(scoring.warnings if scoring else ()), *work.unreadable.values()):
        warn(warning)
    if loaded.lookout.familiarity is None:
        warn("At the SNRs that this model was fitted for, sounds are too faint for a scan. Fit it for higher ones too.")

    found, seconds, damaged = {}, 0.0, len(work.unreadable)
    with progress("scan", work.seconds_to_do / 60, "recorded minutes") as advance:
        for scanned in work.run(jobs or usable_cores(), lambda done_s: advance(done_s / 60)):
            recording, seconds = scanned.recording, seconds + scanned.seconds
            found[recording] = [event for event in scanned.events if event.confidence >= threshold]
            _write(folder, folder.tables[recording], raven_table(recording, found[recording]))
            if scanned.problem:
                warn(f"{scanned.problem} Its table covers what could be read{', and is not scored' * bool(scoring)}.")
                damaged += 1
            elif scoring:
                scoring.add(scanned)
    if found:
        _write(folder, EVENTS, events_csv(found))
        counts = Counter(event.label for events in found.values() for event in events)
        classes = some_of((f"{label} {counts[label]:,}" for label in sorted(counts, key=natural_order)), 30)
        extent = f"{counted(len(found), 'recording')} ({seconds / 3600:,.2f} hours)"
        print(f"{counted(counts.total(), 'event')} in {extent}{': ' * bool(counts)}{classes}.")
        _report_scores(folder, scoring, threshold)
        print(f"The Raven tables and {EVENTS} are in {out}.")
    if damaged:
        raise InputError(
            f"{damaged:,} of {counted(len(recordings), 'file')} could not be read whole. Each is named above."
        )


def _report_scores(folder: "ScanFolder", scoring: "Truth | None", threshold: float) -> None:
    from jdc_cli.deploy.scan_folder import CURVE, PICTURE, SCORES

    if not scoring or not scoring.hours:
        for name in (SCORES, CURVE, PICTURE):  # They would describe an earlier scan.
            folder.discard(name)
        return
    from jdc_cli.report.detections import score_files, score_grid

    for name, data in score_files(scoring, threshold).items():
        _write(folder, name, data)
    print_grid(score_grid(scoring.scores(threshold)))
    print(f"\nOther thresholds are in {CURVE} and {PICTURE}.")


def _write(folder: "ScanFolder", name: str, data: bytes) -> None:
    if not folder.write(name, data):
        warn(f"{folder.path / name} has been edited, so it is left as it is.")
