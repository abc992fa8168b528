"""Tracks in time and frequency, as a table with the columns `time_s`, `frequency_hz` and, optionally, `track`."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.errors import InputError
from jdc_cli.formats.tables import read_table

COLUMNS = ("track", "time_s", "frequency_hz")


def read_tracks(path: Path) -> list[Floats]:
    """Each track's (2, points) times and frequencies, in rising order of time."""
    table = read_table(path, COLUMNS[1:])
    if "track" in table:
        table.require("track", "")
    numbers, tracks = table.numbers(*COLUMNS[1:]), defaultdict[str, dict[float, float]](dict)
    for row in table.rows:
        time_s, frequency_hz = (numbers.read(row[column], f"{row.where}: {column}") for column in COLUMNS[1:])
        if not (0 <= time_s < 1e9 and 0 <= frequency_hz < 1e9):
            raise InputError(f"{row.where}: has a time or a frequency that is negative, or absurdly large. Correct it.")
        if tracks[row["track"]].setdefault(time_s, frequency_hz) != frequency_hz:
            raise InputError(
                f"{row.where}: gives a second frequency at {time_s:g} s. Name each track in a column called track."
            )
    for row in table.rows:
        if not row["track"] and len(tracks) > 1:
            raise InputError(f"{row.where}: has no track, though other rows do. Fill it in.")
        # Such as a row of totals, or a misspelt name.
        if len(tracks[row["track"]]) == 1:
            raise InputError(f"{row.where}: is the only point of its track. Remove it, or give the track a second.")
    return [np.array(sorted(points.items())).T for points in tracks.values()]
