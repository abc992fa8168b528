"""Components of a decomposition: chains of atoms, found by dynamic programming (Chaudhari, 6.2.2)."""

import numpy as np

from jdc_cli.arrays import Floats, Ints
from jdc_cli.compiled import compiled
from jdc_cli.pursuit.atoms import Atoms
from jdc_cli.pursuit.decomposition import Track

FEWEST_ATOMS = 3
GAP_COST = 3.0
"""Of the longest gap. A typical atom earns 1."""
DRIFTS_PER_GAP = 5.0
"""The variance of a step in frequency grows by this many times the width's square over the longest gap."""
CLEARANCE = 2.0
"""Atoms within this many widths of a track belong to it, and start no other."""


def extract_tracks(atoms: Atoms, count: int, width: float, gap: float) -> list[Track]:
    """Up to `count` tracks, the best first. Steps in frequency are about `width`; none crosses a silence over `gap`."""
    atoms = atoms[atoms["coefficient"] > 0]
    atoms, tracks = atoms[np.argsort(atoms["position"], kind="stable")], list[Track]()
    typical = np.median(atoms["coefficient"]) if len(atoms) else 1.0
    while len(tracks) < count and len(atoms):
        times, frequencies, scales = (atoms[name].astype(float) for name in ("position", "frequency", "scale"))
        # An atom that is much wider in frequency than a track says little about one.
        rewards = np.log2(1 + atoms["coefficient"] / typical) * np.minimum(scales * width, 1) ** 2
        chain = _best_chain(times, frequencies, scales, rewards, float(width), float(gap))
        if not len(chain):
            break
        tracks.append(track := Track(times[chain], frequencies[chain]))
        path = np.interp(times, *track, left=np.inf, right=np.inf)
        atoms = atoms[np.abs(frequencies - path) > CLEARANCE * width]
    return tracks


@compiled
def _best_chain(times: Floats, frequencies: Floats, scales: Floats, rewards: Floats, width: float, gap: float) -> Ints:
    """The atoms, in rising order of time, whose rewards most exceed the cost of the steps between them."""
    totals, previous, lengths = rewards.copy(), np.full(len(times), -1), np.ones(len(times), np.int64)
    reach, last = gap + scales.max(), -1
    for now in range(len(times)):
        for then in range(now - 1, -1, -1):
            step = times[now] - times[then]
            if step > reach:
                break
            silence = max(step - (scales[now] + scales[then]) / 2, 0.0) / gap
            variance = width**2 * (1 + DRIFTS_PER_GAP * step / gap)
            cost = (frequencies[now] - frequencies[then]) ** 2 / variance + GAP_COST * silence
            if step > 0 and silence <= 1 and totals[then] + rewards[now] - cost > totals[now]:
                totals[now], previous[now], lengths[now] = totals[then] + rewards[now] - cost, then, lengths[then] + 1
        if lengths[now] >= FEWEST_ATOMS and (last < 0 or totals[now] > totals[last]):
            last = now
    chain = np.empty(lengths[last] if last >= 0 else 0, np.int64)
    for place in range(len(chain) - 1, -1, -1):
        chain[place], last = last, previous[last]
    return chain
