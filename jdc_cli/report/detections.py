"""A scan's scores against the user's annotations: tables, and recall against false alarms."""

from collections.abc import Sequence
from math import ceil, log10
from typing import Any

from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from jdc_cli.deploy.scan_folder import CURVE, PICTURE, SCORES
from jdc_cli.deploy.truth import THRESHOLDS, Score, Truth
from jdc_cli.formats.tables import csv_text
from jdc_cli.report.grids import Box, Grid
from jdc_cli.report.style import BLACK, COLOURS, MARKERS, figure, rendered

ALL = "(all)"


def score_files(truth: Truth, threshold: float) -> dict[str, bytes]:
    chosen, sweep = truth.scores(threshold), [truth.scores(each) for each in sorted({*THRESHOLDS, threshold})]
    curves = list(zip(*sweep, strict=True))
    return {
        SCORES: _table(chosen),
        CURVE: _table([score for curve in curves for score in curve]),
        PICTURE: _picture(curves, chosen, truth.hours),
    }


def score_grid(scores: Sequence[Score]) -> Grid:
    rows = [
        [
            score.label or ALL,
            f"{score.annotated:,}",
            f"{score.detected:,}",
            *("-" if share is None else f"{share:.1%}" for share in (score.recall, score.precision)),
            f"{score.false_alarms_per_hour:,.1f}",
        ]
        for score in scores
    ]
    header = ["Class", "Annotated", "Detected", "Recall", "Precision", "False alarms/h"]
    return Grid("", header, [[*map(Box, row)] for row in rows])


def _table(scores: Sequence[Score]) -> bytes:
    rows = ([label or ALL, *(None if each is None else round(each, 4) for each in rest)] for label, *rest in scores)
    return csv_text(Score._fields, rows).encode()


def _picture(curves: Sequence[Sequence[Score]], chosen: Sequence[Score], hours: float) -> bytes:
    """A class has a curve only if it was annotated, and only while the colours last."""
    shown = [(curve, point) for curve, point in zip(curves, chosen, strict=True) if point.annotated]
    shown = shown[-1:] if len(shown) > len(COLOURS) + 1 else shown
    with figure(5.5, 3.8) as picture:
        axes, lines = picture.subplots(), []
        for index, (curve, point) in enumerate(shown):
            look: dict[str, Any] = (
                {"color": COLOURS[index], "marker": MARKERS[index]} if point.label else {"color": BLACK, "marker": "*"}
            )
            alarms, recalls = [each.false_alarms_per_hour for each in curve], [each.recall or 0 for each in curve]
            look |= {"linewidth": 1.0} if point.label else {"linewidth": 1.8, "markersize": 10}
            lines += axes.plot(alarms, recalls, markevery=[curve.index(point)], clip_on=False, **look)
        most = max(curves[-1][0].false_alarms_per_hour, 1 / hours)
        # One false alarm is the least that can be measured, so the axis is linear up to there, or throughout.
        if most > 10 * (linear := 10.0 ** ceil(-log10(hours))):
            axes.set_xscale("symlog", linthresh=linear, linscale=0.5)
        axes.set(xlim=(0, 1.2 * most), ylim=(0, 1), xlabel="False alarms per hour", ylabel="Recall")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid()
        axes.set_title(f"{hours:.3g} hours. Markers show the threshold {chosen[0].threshold:g}", pad=10)
        names = [f"{point.label or 'All classes'} ({point.annotated:,})" for _, point in shown]
        picture.legend(lines, names, loc="outside right center")
        return rendered(picture)
