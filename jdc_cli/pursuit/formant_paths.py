"""How F1 and F2 move into and out of a voiced stop. The figures are those of Chaudhari (1997), Appendix A."""

import csv
from collections import defaultdict
from functools import cache
from importlib.resources import files

import numpy as np

from jdc_cli.arrays import Floats

CONSONANTS = ("b", "d", "g")
FORMANTS = ("F1", "F2")
DIRECTIONS = ("to", "from")
SPEAKERS = {"female": "cb", "male": "ks"}
VOWEL_FORMANTS_HZ = {
    ("female", "aa"): (850.0, 1220.0, 2810.0),
    ("female", "ih"): (430.0, 2480.0, 3070.0),
    ("male", "aa"): (730.0, 1090.0, 2440.0),
    ("male", "ih"): (390.0, 1990.0, 2550.0),
}
"""Typical F1 to F3 of American English, by voice and vowel. The thesis omits its speakers' own."""
LOWEST_HZ = 180.0
"""F1 of a closed tract. Some paths would run below it."""


def displacement_hz(voice: str, vowel: str, consonant: str, formant: str, direction: str, away_s: Floats) -> Floats:
    """How far a formant lies from its value in the vowel, `away_s` seconds from the vowel toward the closure.

    So "from" paths run backward in time. A path holds its last value. The thesis has no male /ih/, which takes
    the female paths, scaled by the ratio of the two voices' formants.
    """
    if (voice, vowel) == ("male", "ih"):
        index = FORMANTS.index(formant)
        ratio = VOWEL_FORMANTS_HZ["male", "ih"][index] / VOWEL_FORMANTS_HZ["female", "ih"][index]
        return ratio * displacement_hz("female", vowel, consonant, formant, direction, away_s)
    times_s, offsets_hz = _corners()[SPEAKERS[voice], vowel, consonant, formant, direction]
    return np.interp(away_s, times_s, offsets_hz)


@cache
def _corners() -> dict[tuple[str, ...], Floats]:
    steps: defaultdict[tuple[str, ...], list[tuple[float, float]]] = defaultdict(lambda: [(0.0, 0.0)])
    table = files("jdc_cli.pursuit").joinpath("formant_paths.csv").read_text(encoding="utf-8")
    for row in csv.DictReader(table.splitlines()):
        span, slope = float(row["range_hz"]), float(row["slope_hz_per_ms"])
        key = tuple(row[name] for name in ("speaker", "vowel", "consonant", "formant", "direction"))
        if span:
            steps[key].append((span / abs(slope) / 1000, np.copysign(span, slope)))
    return {key: np.cumsum(path, axis=0).T for key, path in steps.items()}
