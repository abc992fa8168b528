"""Results laid out for a reader: curves along one axis, which tables, plots and the verdict all show."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import NamedTuple

from jdc_cli.experiment.record import Entry
from jdc_cli.report.analysis import Analysis, Standing
from jdc_cli.report.statistics import Estimate

RANGE_KEY = "channel.range_m"
_AXIS_NAMES = {RANGE_KEY: "Range (m)", "channel.examples": "Example channels", "dataset.train": "Training signals"}


class Point(NamedTuple):
    estimate: Estimate
    leads: bool


class Curve(NamedTuple):
    label: str
    kind: str
    remarks: list[str]
    is_limit: bool
    points: dict[str, Point]
    """By place on the axis. A missing cell has none."""
    mean: Point | None

    @property
    def caption(self) -> str:
        remarks = [*(["a limit, not a rival"] if self.is_limit else []), *self.remarks]
        return f"{self.label} ({'; '.join(remarks)})" if remarks else self.label


@dataclass
class Panel:
    title: str
    key: str
    """What changes along the axis: `snr_db`, or a varied key."""
    axis: str
    places: list[str]
    curves: list[Curve]
    chance: float
    snrs_db: list[float] = field(default_factory=list)
    """What results at each place, where the axis is not the SNR but decides it."""
    is_overlay: bool = False
    """Its runs need not share their places, so a curve passes over those that it lacks."""

    @property
    def positions(self) -> list[float] | None:
        """None when the places are not numbers."""
        try:
            numbers = [float(place) for place in self.places]
        except ValueError:
            return None
        return numbers if all(map(isfinite, numbers)) else None


def panels_of(analyses: Sequence[Analysis]) -> list[Panel]:
    """The axis is the SNR or, when there is only one, the last varied key."""
    keys = list(analyses[0].sweep.values)
    if not keys or any(len(each.at_snr) > 1 for each in analyses):
        return [_along_snr(each) for each in analyses]
    others: dict[tuple[str, ...], list[Analysis]] = {}
    for each in analyses:
        others.setdefault(tuple(each.sweep.values.values())[:-1], []).append(each)
    return [_along_key(keys[-1], same) for same in others.values()]


def overlaid(runs: dict[str, list[Panel]]) -> list[Panel]:
    """Panels that share an axis become one. Runs are not paired, so none is marked as leading."""
    merged: dict[str, Panel] = {}
    for run, panels in runs.items():
        for panel in panels:
            whole = merged.setdefault(panel.axis, Panel("", panel.key, panel.axis, [], [], panel.chance, [], True))
            whole.places = list(dict.fromkeys(whole.places + panel.places))
            whole.chance = whole.chance if whole.chance == panel.chance else float("nan")
            for curve in panel.curves:
                points = {place: point._replace(leads=False) for place, point in curve.points.items()}
                label = f"{', '.join(filter(None, [run, panel.title]))}: {curve.label}"
                whole.curves.append(curve._replace(label=label, points=points, mean=None))
    for whole in merged.values():
        if whole.positions:
            whole.places.sort(key=float)
    return list(merged.values())


def _along_snr(analysis: Analysis) -> Panel:
    standings = {f"{snr_db:g}": each for snr_db, each in zip(analysis.snrs_db, analysis.at_snr, strict=True)}
    overall = analysis.overall if len(standings) > 1 else None
    curves = [_curve(entry, standings, overall) for entry in analysis.sweep.entries]
    return Panel(
        _title(analysis.sweep.values), "snr_db", _snr_axis(analysis), [*standings], curves, analysis.design.chance
    )


def _along_key(key: str, analyses: list[Analysis]) -> Panel:
    first = analyses[0]
    standings = {each.sweep.values[key]: each.at_snr[0] for each in analyses}
    entries = {entry.label: entry for each in analyses for entry in each.sweep.entries}
    title = _title({name: value for name, value in first.sweep.values.items() if name != key})
    snr_db, chances = first.sweep.snrs_db[0], {round(each.design.chance, 9) for each in analyses}
    return Panel(
        title=", ".join(filter(None, [title, "" if snr_db is None else f"SNR {snr_db:g} dB"])),
        key=key,
        axis=_AXIS_NAMES.get(key, key),
        places=[*standings],
        curves=[_curve(entry, standings, None) for entry in entries.values()],
        chance=chances.pop() if len(chances) == 1 else float("nan"),
        snrs_db=[each.snrs_db[0] for each in analyses] if snr_db is None else [],
    )


def _curve(entry: Entry, standings: dict[str, Standing], overall: Standing | None) -> Curve:
    points = {place: point for place, each in standings.items() if (point := _point(entry.label, each))}
    return Curve(
        entry.label,
        entry.kind,
        entry.remarks,
        entry.is_limit,
        points,
        _point(entry.label, overall) if overall else None,
    )


def _point(label: str, standing: Standing) -> Point | None:
    if label not in standing.scores:
        return None
    leaders = standing.leaders if standing.design.repeats > 1 else standing.ranked[:1]
    return Point(standing.estimates[label], len(standing.ranked) > 1 and label in leaders)


def _title(values: dict[str, str]) -> str:
    return ", ".join(f"{key} = {value}" for key, value in values.items())


def _snr_axis(analysis: Analysis) -> str:
    band = analysis.sweep.snr_band_hz
    return f"SNR in {band[0]:g}–{band[1]:g} Hz (dB)" if band else "SNR (dB)"
