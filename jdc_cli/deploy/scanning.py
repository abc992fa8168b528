"""A scan of many recordings, which goes on from wherever an earlier one stopped."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from jdc_cli.deploy.events import Event, Hit, events_of
from jdc_cli.deploy.intake import require_channel
from jdc_cli.deploy.listening import Listener
from jdc_cli.deploy.model import Model
from jdc_cli.deploy.scan_folder import ScanFolder
from jdc_cli.deploy.searching import search_all
from jdc_cli.deploy.stretches import Stretch, stretches_of
from jdc_cli.errors import InputError
from jdc_cli.experiment.fingerprint import hashed
from jdc_cli.formats.audio import audio_info


class Scanned(NamedTuple):
    recording: Path
    seconds: float
    events: list[Event]
    """Of every confidence, so that another threshold needs no second search."""
    problem: str


class Scan:
    def __init__(self, model: Model, folder: ScanFolder, hop_s: float | None, channel: int | None) -> None:
        detector, self._folder, self._channel = model.lookout.detector, folder, channel
        step = max(1, detector.clip_frames // 2 if hop_s is None else round(hop_s * model.rate_hz / detector.hop))
        if step > detector.window_frames:
            longest_s = model.recipe.description.window / model.rate_hz
            raise InputError(
                f"--hop-s: would step over sound, since the model hears {longest_s:.3g} s at once. Lower it."
            )
        window = model.recipe.description.window
        self._listener = Listener(model.judge, model.lookout, model.classes, model.rate_hz, window, step)
        self._calls, self._clip_s = model.calls, model.recipe.clips.shape[1] / model.rate_hz
        self._key = hashed(model.key(), step, channel)
        self.unreadable: dict[Path, str] = {}
        self._stretches: dict[Path, dict[str, Stretch]] = {}
        for recording in folder.tables:
            try:
                self._stretches[recording] = self._divided(recording)
            except InputError as error:
                self.unreadable[recording] = str(error)
        every = (pair for stretches in self._stretches.values() for pair in stretches.items())
        self._missing = {key: stretch for key, stretch in every if folder.recall(key) is None}

    @property
    def seconds_to_do(self) -> float:
        return sum(stretch.seconds for stretch in self._missing.values())

    def run(self, jobs: int, advance: Callable[[float], None]) -> Iterator[Scanned]:
        """Each readable recording, as soon as it is done."""
        with closing(search_all(self._listener, list(self._missing.values()), self._channel, jobs)) as findings:
            for recording, stretches in self._stretches.items():
                hits: list[Hit] = []
                seconds = sum(stretch.seconds for stretch in stretches.values())
                is_cut = any(stretch.info.cut_short for stretch in stretches.values())
                problem = f"{recording}: is cut short at {seconds:,.0f} s." if is_cut else ""
                for key, stretch in stretches.items():
                    if key not in self._missing:
                        hits += self._folder.recall(key) or []
                        continue
                    finding = next(findings)
                    if not finding.problem:
                        self._folder.keep(key, finding.hits)
                    hits, problem = hits + finding.hits, problem or finding.problem
                    advance(stretch.seconds)
                yield Scanned(recording, seconds, events_of(hits, self._calls, self._clip_s), problem)

    def _divided(self, recording: Path) -> dict[str, Stretch]:
        info, status = audio_info(recording), recording.stat()
        require_channel(recording, info, self._channel)
        identity = (self._key, str(recording.resolve()), status.st_size, status.st_mtime_ns)
        stretches = stretches_of(recording, info, self._listener)
        return {hashed(identity, each.frames.start, each.frames.stop): each for each in stretches}


def each_once(recordings: Sequence[Path]) -> list[Path]:
    """However many paths and links lead to it."""
    first: dict[Path, Path] = {}
    for recording in recordings:
        first.setdefault(recording.resolve(), recording)
    return list(first.values())
