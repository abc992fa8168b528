"""Recognising one recording under two names."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from jdc_cli.arrays import digest
from jdc_cli.formats.audio import audio_info, read_channels
from jdc_cli.formats.long_audio import pieces_of

GLIMPSE_S = 0.05


def originals(files: Iterable[Path]) -> dict[Path, Path]:
    """For each file, the first that has the same samples. Only files that look alike are read through."""
    alike, found = defaultdict(list), {}
    for file in files:
        info = audio_info(file)
        start_s = info.frames // 2 / info.rate_hz
        glimpse, _ = read_channels(file, start_s, min(start_s + max(GLIMPSE_S, 1 / info.rate_hz), info.duration_s))
        alike[info.rate_hz, info.frames, digest(glimpse)].append(file)
    for group in alike.values():
        firsts: dict[tuple[str, ...], Path] = {}
        for file in group:
            found[file] = firsts.setdefault(tuple(map(digest, pieces_of(file))) if len(group) > 1 else (), file)
    return found
