"""Synthetic calls of two classes, whose names a spreadsheet would run, and sort otherwise than a person."""

import csv
from pathlib import Path

import numpy as np

from tests.sounds import RATE, echoes, tones, write

PITCHES = {"=9+1": 700, "=10+1": 1800}
LOW, HIGH = PITCHES
CALL_S = 0.1
CONFIG = {
    "channel": {"kind": "k-sparse", "examples": 6},
    "features": {"kind": "filterbank", "bands": 6},
    "snr_db": [0, 10],
    "classifiers": ["joint-qda"],
}


def call(label, take=0.0, rate=RATE, seconds=CALL_S):
    return tones(PITCHES[label] * (0.95 + 0.01 * take) * np.array([1, 1.13]), seconds, rate)


def write_calls(folder, takes=9):
    for label in PITCHES:
        for take in range(takes):
            write(folder / label / f"{take}.wav", call(label, take))
    return folder


def heard(marks, seconds, rate=RATE, noise=0.03, seed=0):
    """A call that no model learned, through an echo, at each (start_s, label), in white noise."""
    samples = noise * np.sqrt(rate / RATE) * np.random.default_rng(seed).standard_normal(round(seconds * rate))
    for start_s, label in marks:
        sound = np.convolve(call(label, 4.5, rate), echoes(seed, 10))
        samples[round(start_s * rate) :][: len(sound)] += sound
    return samples


def rows(table, delimiter=","):
    text = table.read_text("utf-8") if isinstance(table, Path) else table
    return list(csv.DictReader(text.splitlines(), delimiter=delimiter))
