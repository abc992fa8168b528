"""Real words, with the facts about each measured on its recording."""

from pathlib import Path

from jdc_cli.datasets.listing import list_spans
from jdc_cli.datasets.recordings import Recordings
from jdc_cli.datasets.settings.vcv import VcvSettings
from jdc_cli.datasets.vcv.measuring import find_closure_s, measure_word
from jdc_cli.datasets.vcv.synthetic import as_facts
from jdc_cli.errors import InputError
from jdc_cli.formats.annotations import read_marks
from jdc_cli.formats.audio import TIME_TOLERANCE_S, audio_info
from jdc_cli.formats.folders import locate
from jdc_cli.formats.spans import Span

LOWEST_RATE_HZ = 6000


class RecordedWords(Recordings):
    def __init__(self, settings: VcvSettings) -> None:
        super().__init__(settings)
        rate_hz, tier = self.rate_hz, settings.closure_tier
        assert rate_hz and settings.path
        if rate_hz < LOWEST_RATE_HZ:
            raise InputError(f"dataset: formants need a rate of {LOWEST_RATE_HZ} Hz or more. Use kind: recordings.")

        def marked(path: Path | None, annotations: Path | None) -> list[Span]:
            spans = list_spans(path, annotations, settings).spans if tier and path else []
            return [span for span in spans if span.label in self.classes]

        clean = marked(settings.path, settings.annotations)
        received = marked(settings.test_path, settings.test_annotations)
        # Background clips lie between the two, and have no marks.
        spans, words = [*clean, *[None] * (len(self._sounds) - len(clean) - len(received)), *received], []
        for sound, span in zip(self._sounds, spans, strict=True):
            closure_s = _marked_closure_s(span, tier, len(sound) / rate_hz) if span else find_closure_s(sound, rate_hz)
            words.append(measure_word(sound, rate_hz, closure_s))
        self._facts = as_facts(words)
        source = f"read from the tier '{tier}'" if tier else "found from the dip in energy"
        self.notes = [*self.notes, f"Closures are {source}, and the vowels' formants estimated by LPC."]


def _marked_closure_s(span: Span, tier: str | None, kept_s: float) -> tuple[float, float]:
    """Counted from the start of the clip."""
    name = span.audio.with_suffix(".TextGrid").name
    if not (grid := locate(span.audio.parent, name)):
        raise InputError(f"{span.audio}: has no {name} beside it. Add it, or remove dataset.closure_tier.")
    end_s = audio_info(span.audio).duration_s if span.end_s is None else span.end_s
    if end_s - span.start_s > kept_s + TIME_TOLERANCE_S:
        raise InputError(
            f"{span.where}: is longer than the clips, so it would be cut and its marks would not fit. "
            f"Set dataset.duration_s to {end_s - span.start_s + 0.005:.2f} or more."
        )
    marks = [mark for mark in read_marks(grid, tier) if span.start_s <= mark.start_s < end_s]
    if len(marks) != 1:
        raise InputError(
            f"{grid}: tier '{tier}' has {len(marks)} labelled intervals from {span.start_s:g} to {end_s:g} s. "
            "Label exactly one in each word, from the closure to the release."
        )
    return marks[0].start_s - span.start_s, (marks[0].end_s or end_s) - span.start_s
