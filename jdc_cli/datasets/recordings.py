"""Users' recordings, brought to one rate and length."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from jdc_cli.arrays import Floats, digest
from jdc_cli.datasets.clip_set import Clip, ClipSet, chosen_classes
from jdc_cli.datasets.listing import BACKGROUND, Listing, background_spans, group_names, list_spans
from jdc_cli.datasets.settings.recordings import RecordedSettings
from jdc_cli.errors import InputError
from jdc_cli.formats.audio import AudioInfo, audio_info, check_span, read_sound, require_whole, resample
from jdc_cli.formats.spans import Span
from jdc_cli.formats.text import counted, folded, some_of

SHORTEST_SAMPLES, LONGEST_SAMPLES, MOST_SAMPLES = 16, 1 << 24, 1 << 30
PIECE_S = 30.0
LEAST_ENERGY_KEPT = 0.05


class Recordings(ClipSet):
    def __init__(self, settings: RecordedSettings) -> None:
        assert settings.path is not None
        listing = list_spans(settings.path, settings.annotations, settings)
        classes, warnings = chosen_classes(_labels(listing, settings), settings)
        clean, received = [span for span in listing.spans if span.label in classes], []
        warnings = listing.warnings + warnings + _spelling_warnings(classes)
        if not clean:
            raise InputError(f"dataset.min_per_class: no class has {settings.min_per_class} clips. Lower it.")
        if settings.test_path:
            test = list_spans(settings.test_path, settings.test_annotations, settings)
            received = _testable(test, listing, classes, settings)
            warnings += test.warnings

        reader = _Reader(settings, clean + received)
        length = reader.length(clean, settings.duration_s)
        window = max(length, reader.length(received, None)) if received else None
        background = []
        if settings.background and listing.annotated and BACKGROUND not in classes:
            background = background_spans(listing, length / reader.rate_hz, classes)
        reader.require_room(clean + background, length)

        groups = iter(group_names(clean + background + received, settings.group_by))
        clips = [reader.clip(span, next(groups), length) for span in clean]
        quiet = [reader.clip(span, next(groups), length, may_be_silent=True) for span in background]
        if quiet := [clip for clip in quiet if clip.samples.any()]:
            clips, classes = clips + quiet, (*classes, BACKGROUND)
        elif settings.background and listing.annotated and BACKGROUND not in classes:
            warnings.append(f"There is no class {BACKGROUND}: the stretches between annotations are short or silent.")
        clips += [reader.clip(span, next(groups), window or length)._replace(is_received=True) for span in received]

        super().__init__(settings, clips, reader.rate_hz, length, window=window, classes=classes)
        self.notes = [*self.notes, *reader.notes(length)]
        self.warnings = [*warnings, *reader.warnings(), *self.warnings]


def _labels(listing: Listing, settings: RecordedSettings) -> list[str]:
    if not settings.classes and (blank := next((span for span in listing.spans if not span.label), None)):
        raise InputError(f"{blank.where}: has no label. Give it one, or list the classes to use in dataset.classes.")
    return [span.label for span in listing.spans if span.label]


def _spelling_warnings(classes: Sequence[str]) -> list[str]:
    spellings = Counter(map(folded, classes))
    alike = [repr(name) for name in classes if spellings[folded(name)] > 1]
    return [f"These labels differ only in case, and count as separate classes: {some_of(alike, 10)}."] if alike else []


def _testable(test: Listing, clean: Listing, classes: Sequence[str], settings: RecordedSettings) -> list[Span]:
    known = {span.label for span in clean.spans}
    if not settings.classes and (stray := next((span for span in test.spans if span.label not in known), None)):
        raise InputError(
            f"{stray.where}: no training clip is labelled '{stray.label}'. Correct the label, or list the classes to "
            "use in dataset.classes."
        )
    if not (spans := [span for span in test.spans if span.label in classes]):
        raise InputError(f"{settings.test_path}: has no clip of the classes {some_of(classes)}. Check its labels.")
    return spans


class _Reader:
    """Checks every span against its file's header first, then reads them and keeps count of what it changed."""

    def __init__(self, settings: RecordedSettings, spans: Sequence[Span]) -> None:
        self.settings = settings
        self.files: dict[Path, AudioInfo] = {}
        for span in spans:
            with _blaming(span):
                check_span(span.audio, self._info(span).duration_s, span.start_s, span.end_s)
            if self._seconds(span) <= 0:
                raise InputError(f"{span.where}: does not end after its start, {span.start_s:g} s. Mark a stretch.")
        # At a higher rate, some files would have an empty top band that could give their class away.
        self.rate_hz = settings.rate_hz or float(min(info.rate_hz for info in self.files.values()))
        self._cut: list[str] = []
        self._muffled: dict[str, None] = {}
        self._padded = 0

    def length(self, spans: Sequence[Span], duration_s: float | None) -> int:
        """In samples. By default nearly all clips fit, but a few very long ones do not bury the rest in padding."""
        seconds = [self._seconds(span) for span in spans]
        typical_s = min(np.quantile(seconds, 0.95, method="higher"), 3 * np.median(seconds))
        return clip_length(duration_s or float(typical_s), self.rate_hz)

    def require_room(self, spans: Sequence[Span], length: int) -> None:
        if (total := sum(min(length, self._seconds(span) * self.rate_hz) for span in spans)) > MOST_SAMPLES:
            raise InputError(
                f"dataset: {counted(len(spans), 'clip')} at {self.rate_hz:g} Hz would fill {total * 4 / 1e9:.1f} GB. "
                "Lower dataset.rate_hz or dataset.duration_s."
            )

    def clip(self, span: Span, group: str, length: int, *, may_be_silent: bool = False) -> Clip:
        with _blaming(span):
            sound = max(self._pieces(span, length), key=lambda piece: np.square(loudest(piece, length)).sum())
            if not sound.any() and not may_be_silent:
                raise InputError(f"{span.audio}: is silent{' there' if span.end_s else ''}. Remove the clip.")
        name = _name(span)
        self._cut += [name] * (len(sound) > length + 1)
        self._padded += len(sound) < length - 1
        return Clip(loudest(sound, length), span.label, group, name, digest(sound))

    def notes(self, length: int) -> list[str]:
        kinds = Counter(self.files[file]._replace(frames=0) for file in self.files)
        notes = [
            f"{counted(count, 'file')} of {info.encoding} at {info.rate_hz:,} Hz"
            + (f", resampled to {self.rate_hz:,g} Hz" if info.rate_hz != self.rate_hz else "")
            + (f", one channel read of {info.channels}." if info.channels > 1 else ".")
            for info, count in kinds.most_common()
        ]
        notes.append(f"Clips last {length / self.rate_hz:.4g} s; {self._padded:,} padded with silence.")
        if self._cut:
            notes.append(f"{counted(len(self._cut), 'clip')} cut to the loudest stretch: {some_of(self._cut, 3)}.")
        return [*notes, f"DC offsets removed{', and clips scaled to equal power' if self.settings.normalize else ''}."]

    def warnings(self) -> list[str]:
        rates = {min(info.rate_hz, self.rate_hz) for info in self.files.values()}
        warnings = []
        if len(rates) > 1:
            warnings.append(
                f"Some files have nothing above {min(rates) / 2:g} Hz and others do, which may give their class away. "
                f"Set dataset.rate_hz to {min(rates):g}."
            )
        if self._muffled:
            warnings.append(
                f"Resampling to {self.rate_hz:,g} Hz removed over {1 - LEAST_ENERGY_KEPT:.0%} of the energy of "
                f"{counted(len(self._muffled), 'clip')}: {some_of(self._muffled, 3)}. Raise dataset.rate_hz."
            )
        return warnings

    def _pieces(self, span: Span, length: int) -> Iterator[Floats]:
        """The span, or if it is long, overlapping pieces of it, so that it is never held whole."""
        if span.end_s is None:
            require_whole(span.audio, self._info(span))
        # A table made on a stereo original may name a channel that its mono copy lacks.
        channel = self.settings.audio_channel or (span.channel if self._info(span).channels > 1 else None)
        clip_s, end_s = length / self.rate_hz, span.start_s + self._seconds(span)
        step_s = max(PIECE_S, 3 * clip_s)
        for start_s in np.arange(span.start_s, max(end_s - 2 * clip_s, span.start_s + clip_s), step_s):
            stored = read_sound(span.audio, None, start_s, min(start_s + step_s + 2 * clip_s, end_s), channel)
            sound = resample(stored, self._info(span).rate_hz, self.rate_hz)
            if span.label != BACKGROUND and len(sound) and sound.var() < LEAST_ENERGY_KEPT * stored.var():
                self._muffled[_name(span)] = None
            yield sound

    def _info(self, span: Span) -> AudioInfo:
        if span.audio not in self.files:
            self.files[span.audio] = audio_info(span.audio)
        return self.files[span.audio]

    def _seconds(self, span: Span) -> float:
        return (self._info(span).duration_s if span.end_s is None else span.end_s) - span.start_s


def _name(span: Span) -> str:
    return f"{span.audio.parent.name}/{span.audio.name}" + (f" at {span.start_s:g} s" if span.end_s else "")


@contextmanager
def _blaming(span: Span) -> Iterator[None]:
    """Begins a message about a file with the line that listed it."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if span.where == str(span.audio) else f"{span.where}: {error}") from error


def clip_length(duration_s: float, rate_hz: float) -> int:
    if not SHORTEST_SAMPLES <= duration_s * rate_hz <= LONGEST_SAMPLES:
        raise InputError(
            f"dataset: clips of {duration_s:g} s at {rate_hz:g} Hz do not have between {SHORTEST_SAMPLES} and "
            f"{LONGEST_SAMPLES:,} samples. Change dataset.duration_s or dataset.rate_hz."
        )
    return round(duration_s * rate_hz)


def loudest(sound: Floats, length: int) -> Floats:
    """The stretch of at most this length that has the most energy."""
    if len(sound) <= length:
        return sound
    energy = np.concatenate([[0], np.cumsum(np.square(sound, dtype=float))])
    start = int(np.argmax(energy[length:] - energy[:-length]))
    return sound[start : start + length].copy()
