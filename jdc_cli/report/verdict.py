"""The answer in words: which classifier, from what SNR or to what range, and how sure."""

from collections import Counter
from collections.abc import Sequence

from jdc_cli.formats.text import counted
from jdc_cli.report.analysis import Analysis
from jdc_cli.report.panels import RANGE_KEY, Curve, Panel

FEW_REPEATS = 5


def verdict(analyses: Sequence[Analysis], panels: Sequence[Panel], metric: str, usable: float) -> list[str]:
    sentences = _single(analyses[0], panels[0], metric, usable) if len(analyses) == 1 else _varied(analyses)
    for panel in (panel for panel in panels if panel.key == RANGE_KEY and panel.positions):
        reaches = [f"{curve.label} {_reach(curve, usable)}" for curve in panel.curves if curve.points]
        where = f" ({panel.title})" if panel.title else ""
        sentences.append(f"Against {usable:.0%} {metric}{where}: {'; '.join(reaches)}.")
    return sentences


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _single(analysis: Analysis, panel: Panel, metric: str, usable: float) -> list[str]:
    standing = analysis.overall
    if not standing.ranked:
        return ["No classifier has results at every SNR."]
    best, *others = standing.ranked
    value, low, high = standing.estimates[best]
    scope = "averaged over the SNRs" if len(panel.places) > 1 else f"at {analysis.snrs_db[0]:g} dB"
    score = f"{value:.1%} {metric} {scope} (95% interval {low:.1%} to {high:.1%})"
    sentences = [f"{best} scores highest: {score}." if others else f"{best} scores {score}."]
    tied, behind = standing.leaders[1:], len(standing.ranked) - len(standing.leaders)
    if others and analysis.design.repeats < 2:
        sentences.append("One repeat cannot show that a lead is real: raise repeats.")
    elif tied and behind:
        sentences.append(f"It is statistically tied with {listed(tied)}, and ahead of {counted(behind, 'other')}.")
    elif others:
        sentences.append(
            "This sample cannot tell it from the rest." if tied else "Its lead over the rest is significant."
        )
    if tied and 1 < analysis.design.repeats < FEW_REPEATS:
        sentences.append(f"With {analysis.design.repeats} repeats even a wide gap can count as a tie: raise repeats.")
    if len(panel.places) > 1:
        points = next(curve for curve in panel.curves if curve.label == best).points
        poor = [at for at, place in enumerate(panel.places) if points[place].estimate.value < usable]
        onset = panel.places[max(poor, default=-1) + 1 :]
        sentences.append(
            f"It holds {usable:.0%} or more from {onset[0]} dB up."
            if onset
            else f"It is below {usable:.0%} even at {panel.places[-1]} dB."
        )
    return sentences


def _varied(analyses: Sequence[Analysis]) -> list[str]:
    standings = [each.overall for each in analyses if each.overall.ranked]
    if not standings:
        return ["No classifier has results at every SNR."]
    best, wins = Counter(standing.ranked[0] for standing in standings).most_common(1)[0]
    of_all = f"of the {len(analyses)} settings of {listed(list(analyses[0].sweep.values))}"
    if all(len(standing.ranked) == 1 for standing in standings):
        values = [standing.estimates[standing.ranked[0]].value for standing in standings]
        return [f"The scores {of_all} run from {min(values):.1%} to {max(values):.1%}."]
    clear = sum(standing.leaders == [best] and len(standing.ranked) > 1 for standing in standings)
    return [f"{best} scores highest in {wins} {of_all}, with a significant lead in {clear or 'none'}."]


def _reach(curve: Curve, usable: float) -> str:
    """Where the curve first falls below the usable accuracy, by linear interpolation."""
    points = sorted((float(place), point.estimate.value) for place, point in curve.points.items())
    first = next((at for at, (_, value) in enumerate(points) if value < usable), None)
    if first is None:
        return f"stays above it to {points[-1][0]:,g} m"
    if first == 0:
        return f"is below it already at {points[0][0]:,g} m"
    (near, above), (far, below) = points[first - 1 : first + 1]
    return f"falls below it at about {float(f'{near + (far - near) * (above - usable) / (above - below):.2g}'):,g} m"
