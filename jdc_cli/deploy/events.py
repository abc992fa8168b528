"""Joining what the classifier made of each window into events."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats

# Within one unbroken sound, a change of class must gain this many nats, at one verdict for each clip's length.
SWITCH = 2.0


class Hit(NamedTuple):
    """A sound, or one step along a long one."""

    start_s: float
    end_s: float
    chances: list[float]
    """That it is a call of each class. What they lack of one goes to noise and other sounds."""
    snr_db: float
    low_hz: float
    high_hz: float
    channel: int


class Event(NamedTuple):
    start_s: float
    end_s: float
    label: str
    confidence: float
    snr_db: float
    low_hz: float
    high_hz: float
    channel: int


def events_of(hits: Iterable[Hit], calls: Sequence[str], clip_s: float) -> list[Event]:
    events = []
    for chain in _chains(hits):
        chances = np.array([hit.chances for hit in chain]) + 1e-12
        clips = np.array([[(hit.end_s - hit.start_s) / clip_s] for hit in chain])
        labels = _steadiest(np.log(chances + 1e-3) * clips)
        for label, same in groupby(range(len(chain)), labels.__getitem__):
            rows = list(same)
            starts, ends, _, snrs, lows, highs, channels = zip(*(chain[row] for row in rows), strict=True)
            # Its class is judged by all its steps, and whether it is a call at all by the best.
            confidence = float(chances[rows, label].sum() / chances[rows].sum() * chances[rows].sum(axis=1).max())
            events.append(
                Event(starts[0], ends[-1], calls[label], confidence, max(snrs), min(lows), max(highs), channels[0])
            )
    return events


def _chains(hits: Iterable[Hit]) -> list[list[Hit]]:
    """Runs of hits that touch. Those that overlap are one sound, which two stretches both heard."""
    chains: list[list[Hit]] = []
    for hit in sorted(hits):
        last = chains[-1][-1] if chains else None
        if last is None or hit.start_s > last.end_s:
            chains.append([hit])
        elif hit.start_s == last.end_s:
            chains[-1].append(hit)
        else:
            surer = max(last, hit, key=lambda each: max(each.chances))
            chains[-1][-1] = surer._replace(start_s=last.start_s, end_s=max(last.end_s, hit.end_s))
    return chains


def _steadiest(evidence: Floats) -> list[int]:
    """Viterbi's path through (steps, classes)."""
    totals = [evidence[0]]
    for step in evidence[1:]:
        totals.append(step + np.maximum(totals[-1], totals[-1].max() - SWITCH))
    path = [int(totals.pop().argmax())]
    for total in reversed(totals):
        path.append(path[-1] if total[path[-1]] >= total.max() - SWITCH else int(total.argmax()))
    return path[::-1]
