"""`auto` against the yardstick's own peer on its field exams: python -m benchmarks.field_exam SHARED [--cache FOLDER]

`auto` was developed on seeds 0 to 4, and these are others. It takes about eight CPU-minutes.
"""

import argparse
import json
import runpy
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve
from scipy.stats import gmean, t
from threadpoolctl import threadpool_limits

from benchmarks.cost import header, row
from jdc_cli.arrays import fit_length
from jdc_cli.classifiers.auto.classifier import Auto

RATE_HZ = 8000
MANIFESTS = {
    "digits": "spoken-digits/manifest.csv",
    "talkers": "spoken-digits/manifest_talkers.csv",
    "trumpets": "trumpets/manifest.csv",
}
SEEDS = {"digits": range(100, 105), "talkers": range(100, 105), "trumpets": range(100, 120)}


class Exam:
    """One of the yardstick's exams, built in `cache` unless it is there."""

    def __init__(self, shared, cache, name, seed):
        self.yardstick = SimpleNamespace(**runpy.run_path(str(shared / "yardsticks/field_exam.py")))
        self.folder = cache / f"{name}{seed}"
        if not self.yardstick.answers_of(self.folder).exists():
            self.yardstick.build(
                shared / "data" / MANIFESTS[name], shared / "data/room-irs", self.folder, RATE_HZ, 1, seed
            )

    def peer(self):
        """Its error, and the CPU seconds of its whole run."""
        saved, start = self.folder / "peer.json", time.process_time()
        if not saved.exists():
            saved.write_text(json.dumps([self.yardstick.peer(self.folder), time.process_time() - start]))
        return json.loads(saved.read_text())

    def fitted(self):
        rows = self.yardstick.read_rows(self.folder / "train.csv")
        clips = fit_length(self._sounds(self.folder / each["path"] for each in rows), RATE_HZ)
        clips /= np.linalg.norm(clips, axis=1, keepdims=True)
        channels = self._sounds(sorted((self.folder / "channels").iterdir()))
        received = fftconvolve(np.resize(clips, (100, RATE_HZ)), np.resize(channels, (100, channels.shape[1])), axes=1)
        noise_power = (
            np.vecdot(received, received).mean() / (1.5 * RATE_HZ) / 10 ** (np.array(self.yardstick.SNRS_DB) / 10)
        )
        labels, groups = ([each[key] for each in rows] for key in ("label", "group"))
        return Auto(rate_hz=RATE_HZ).fit(clips, labels, channels=channels, noise_power=noise_power, groups=groups)

    def questions(self):
        """The test recordings, and their labels."""
        rows = self.yardstick.read_rows(self.yardstick.answers_of(self.folder))
        return self._sounds(self.folder / "test" / each["path"] for each in rows), [each["label"] for each in rows]

    def _sounds(self, paths):
        sounds = [self.yardstick.load(path, RATE_HZ) for path in paths]
        length = max(map(len, sounds))
        return np.array([fit_length(sound, length) for sound in sounds])


class Sitting(NamedTuple):
    right: np.ndarray
    confidence: np.ndarray
    peer_errors: float
    fit_over_peer: float
    speed: float


def sit(exam):
    (peer_error, peer_s), (recordings, labels) = exam.peer(), exam.questions()
    start = time.process_time()
    auto = exam.fitted()
    fitted = time.process_time()
    probabilities = auto.predict_proba(recordings)
    speed = recordings.size / RATE_HZ / (time.process_time() - fitted)
    right = auto.classes_[probabilities.argmax(axis=1)] == labels
    return Sitting(right, probabilities.max(axis=1), peer_error * len(labels), (fitted - start) / peer_s, speed)


def ratio_of_errors(sittings):
    """Pooled, with a 95% interval from the spread between seeds."""
    ours, theirs = np.array([(np.sum(~each.right), each.peer_errors) for each in sittings]).T
    ratio = ours.sum() / theirs.sum()
    error = np.std(ours - ratio * theirs, ddof=1) / np.sqrt(len(ours)) / theirs.mean()
    return ratio, t.ppf(0.975, len(ours) - 1) * error


def calibration_error(sittings):
    """The mean gap between confidence and accuracy, in ten bins of equal width."""
    right, confidence = np.hstack([(each.right, each.confidence) for each in sittings])
    return np.abs(np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)).sum() / len(right)


def report(shared, cache):
    header("exam", "tests", "peer's error", "auto's", "ratio", "calibration error", "fit / peer, worst", "predict, s/s")
    ratios, everything = [], []
    for name, seeds in SEEDS.items():
        sittings = [sit(Exam(shared, cache, name, seed)) for seed in seeds]
        right, (ratio, margin) = np.concatenate([each.right for each in sittings]), ratio_of_errors(sittings)
        row(
            name,
            str(len(right)),
            f"{sum(each.peer_errors for each in sittings) / len(right):.1%}",
            f"{np.mean(~right):.1%}",
            f"{ratio:.2f} ± {margin:.2f}",
            f"{calibration_error(sittings):.3f}",
            f"{max(each.fit_over_peer for each in sittings):.1f}",
            f"{np.median([each.speed for each in sittings]):.0f}",
        )
        ratios.append(ratio)
        everything += sittings
    print(f"\nGeometric mean of the ratios: {gmean(ratios):.2f}")
    print(f"Pooled calibration error: {calibration_error(everything):.3f}")


def run(function, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the exams and the peer's results here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        function(arguments.shared, arguments.cache or Path(scratch))


if __name__ == "__main__":
    run(report, __doc__)
