"""Events as Raven selection tables, and as one CSV."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from jdc_cli.deploy.events import Event
from jdc_cli.formats.raven import BEGIN, END, OFFSET
from jdc_cli.formats.tables import csv_text

_PLACE = ("Selection", "View", "Channel", BEGIN, END, "Low Freq (Hz)", "High Freq (Hz)", "Begin File", OFFSET)
_COLUMNS = ("path", "start_s", "end_s", "label", "confidence", "snr_db", "low_hz", "high_hz", "channel")


def raven_table(recording: Path, events: Sequence[Event]) -> bytes:
    rows = (
        [number, "Spectrogram 1", channel, start, end, low, high, recording.name, start, label, confidence, snr]
        for number, (start, end, label, confidence, snr, low, high, channel) in enumerate(map(_cells, events), 1)
    )
    return csv_text([*_PLACE, "Annotation", "Confidence", "SNR (dB)"], rows, "\t").encode(errors="backslashreplace")


def events_csv(events: Mapping[Path, Sequence[Event]]) -> bytes:
    rows = ([recording, *_cells(event)] for recording, own in events.items() for event in own)
    return csv_text(_COLUMNS, rows).encode(errors="backslashreplace")


def _cells(event: Event) -> list[str]:
    return list(map(format, event, (".4f", ".4f", "", ".4f", ".1f", ".1f", ".1f", "")))
