"""From a path in a config to the labelled spans that it stands for, each with its group."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np

from jdc_cli.datasets.settings.recordings import RecordedSettings
from jdc_cli.errors import InputError
from jdc_cli.formats.annotations import ANNOTATION_SUFFIXES, annotation_format, read_annotations
from jdc_cli.formats.audio import AUDIO_SUFFIXES, audio_info, find_audio
from jdc_cli.formats.copies import originals
from jdc_cli.formats.folders import files_below, locate, require_existing
from jdc_cli.formats.groups import linked_groups
from jdc_cli.formats.spans import Span, read_class_folders, read_manifest
from jdc_cli.formats.text import counted, folded, some_of

BACKGROUND = "background"
FEWEST_BACKGROUND_CLIPS = 40
# Annotations are drawn by hand, so a sound may reach a little beyond its box.
MARGIN_S = 0.05
MOST_SEARCHED_CLIPS = 30


@dataclass
class Listing:
    spans: list[Span]
    annotated: list[Path] = field(default_factory=list)
    """The recordings that have annotation tables."""
    warnings: list[str] = field(default_factory=list)


def list_spans(path: Path, annotations: Path | None, settings: RecordedSettings) -> Listing:
    require_existing(path)
    group_column = None if settings.group_by in ("recording", "clip") else settings.group_by
    manifest = locate(path, "manifest.csv") if path.is_dir() else path
    if annotations:
        return _annotated(path, annotations, settings.label_column, group_column)
    if manifest is None:
        return _folder(path, settings.label_column, group_column)
    if manifest.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError(f"{path}: is one recording, without labels. Set dataset.annotations to its table.")
    told = [f"Labels come from {manifest}, not from the names of folders."] if manifest != path else []
    try:
        return Listing(read_manifest(manifest, settings.label_column, group_column), warnings=told)
    except InputError as error:
        if manifest.suffix.lower() == ".csv" or not annotation_format(manifest):
            raise
        raise InputError(
            f"{error} If it holds annotations, give it as dataset.annotations, and its audio as path."
        ) from error


def _folder(path: Path, label_column: str | None, group_column: str | None) -> Listing:
    """Labelled by the tables in it, or else by its sub-folders, which may as well be sites or days."""
    recordings = find_audio([path])
    formats = _annotation_formats(path, recordings)
    if formats and (label_column or any(file.parent == path for file in recordings)):
        return _annotated(path, path, label_column, group_column)
    # A TextGrid beside a word usually marks its parts, and not its class.
    tables = sum(kind != "praat" for kind in formats)
    if 2 * tables >= len(recordings):
        listing = _annotated(path, path, label_column, group_column)
        listing.warnings.append(f"Labels come from the annotations in {path}, not from the names of folders.")
        return listing
    if key := "label_column" if label_column else "group_by" if group_column else None:
        raise InputError(f"dataset.{key}: {path} is a folder of classes, which has no columns. Give a manifest.")
    unused = f"Labels come from the names of folders. To use the annotations in {path}, set dataset.annotations."
    return Listing(read_class_folders(path), warnings=[unused] if tables else [])


def _annotation_formats(folder: Path, recordings: Sequence[Path]) -> list[str]:
    """Of each table in the folder that is named like a recording."""
    stems, formats = {folded(file.name).partition(".")[0] for file in recordings}, []
    for table in files_below(folder, ANNOTATION_SUFFIXES):
        with suppress(InputError):  # Notes and transcripts need not be readable.
            if folded(table.name).partition(".")[0] in stems and table.stat().st_size:
                formats.append(annotation_format(table))
    return [kind for kind in formats if kind]


def _annotated(audio: Path, tables: Path, label_column: str | None, group_column: str | None) -> Listing:
    recordings = find_audio([audio])
    read = read_annotations([tables], recordings, label_column, group_column)
    if not read.events:
        raise InputError(f"{' '.join(read.warnings[:3]) or f'{tables}: has no events.'} Give annotations with events.")
    if without := [file.name for file in sorted(set(recordings) - set(read.recordings))]:
        read.warnings.append(
            f"Not used, for want of annotations: {counted(len(without), 'recording')}, {some_of(without)}."
        )
    return Listing(read.events, read.recordings, read.warnings)


def background_spans(listing: Listing, duration_s: float, classes: Sequence[str]) -> list[Span]:
    """Stretches that no annotation touches, spread evenly, and about as many as the largest class has clips.

    Each runs on toward the next, so that its loudest part, which becomes the clip, is another sound if there is one.
    """
    events = defaultdict(list)
    for span in sorted(listing.spans, key=lambda span: span.start_s):
        events[span.audio].append(span)
    gaps, counts = [], [0]
    for audio in listing.annotated:
        total_s, start_s = audio_info(audio).duration_s, 0.0
        model = (events[audio] or [Span(audio, "", "")])[0]._replace(label=BACKGROUND, where=str(audio))
        taken = [(span.start_s - MARGIN_S, (span.end_s or total_s) + MARGIN_S) for span in events[audio]]
        for begins_s, ends_s in [*taken, (total_s, total_s)]:
            gaps.append(model._replace(start_s=start_s))
            counts.append(max(0, int((min(begins_s, total_s) - start_s) / duration_s)))
            start_s = max(start_s, ends_s)
    sizes = Counter(span.label for span in listing.spans)
    before, spans = np.cumsum(counts), []
    wanted = min(before[-1], max([FEWEST_BACKGROUND_CLIPS, *(sizes[name] for name in classes)]))
    for index, following in pairwise(np.linspace(0, before[-1], wanted + 1).astype(int)):
        gap = np.searchsorted(before, index, "right") - 1
        start_s = gaps[gap].start_s + int(index - before[gap]) * duration_s
        clips = int(min(following, before[gap + 1], index + MOST_SEARCHED_CLIPS) - index)
        spans.append(gaps[gap]._replace(start_s=start_s, end_s=start_s + clips * duration_s))
    return spans


def group_names(spans: Sequence[Span], group_by: str | None) -> list[str]:
    """The group that a listing names, or else the recording. Spans that overlap always share a group."""
    files = {audio: audio.resolve() for audio in dict.fromkeys(span.audio for span in spans)}
    # Copies that are listed whole are recognised later, by their clips.
    if any(span.start_s or span.end_s for span in spans):
        files = originals(files)
    stretches, reach = [0] * len(spans), (Path(), 0.0, 0)
    for index in sorted(range(len(spans)), key=lambda index: (files[spans[index].audio], spans[index].start_s)):
        span, (file, end_s, first) = spans[index], reach
        if file != files[span.audio] or span.start_s >= end_s:
            end_s, first = 0.0, index
        stretches[index], reach = first, (files[span.audio], max(end_s, span.end_s or np.inf), first)
    named = [folded(span.group) if group_by != "recording" and span.group else files[span.audio] for span in spans]
    return [
        str(group) for group in (linked_groups(stretches) if group_by == "clip" else linked_groups(stretches, named))
    ]
