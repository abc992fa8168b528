"""Anderson's section 6.2 beside its plain version: python -m benchmarks.protocol ../shared [--full]

Both sides get one core and are timed in CPU seconds. jdc's workers each take whole cells, so more cores multiply its
speed at least as they do the peer's.
"""

import argparse
import io
import os
import runpy
import tempfile
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

from benchmarks.cost import header, row
from benchmarks.signals import timed
from jdc_cli.classifiers.kernels import ChannelKernel
from jdc_cli.experiment.loading import Override, load_experiment, shipped_configs
from jdc_cli.experiment.study import Study
from jdc_cli.experiment.trial import Trial
from jdc_cli.kinds import kinds_of
from jdc_cli.propagation.energy import EnergyProduct
from tests import literal

SNRS_DB, SEEDS, KERNEL_SIGNALS = (-10, -5, 0, 5, 10), 3, 200
# The share of its ten folds that the peer runs, and then scales up.
PEER_FRACTION = {"expected-svm": 1.0, "ve-svm": 0.1}


def run_peer(script, kind, train):
    """Its accuracy, drawing time and working time, and its arrays. Only its clock is changed, to CPU time."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "arrays.npz")
        arguments = [script, kind, "--train", train, "--fraction", PEER_FRACTION[kind], "--save", saved]
        with (
            patch("sys.argv", list(map(str, arguments))),
            patch("time.perf_counter", time.process_time),
            patch.dict(os.environ, LOKY_MAX_CPU_COUNT="1"),
            redirect_stdout(io.StringIO()) as printed,
        ):
            runpy.run_path(str(script), run_name="__main__")
        with np.load(saved) as arrays:
            return *map(float, printed.getvalue().split()[1::2]), dict(arrays)


def snr_point(script, kind, train):
    """Prints a row, and returns the peer's drawing time."""
    accuracy, drawing, theirs, data = run_peer(script, kind, train)

    def tune_fit_predict(seed):
        estimator = kinds_of("classifier")[kind]().build().set_params(random_state=seed)
        estimator.fit(data["clean"], data["labels"], channels=data["channels"], noise_power=data["noise_power"])
        return np.mean(estimator.predict(data["received"]) == data["truth"])

    tune_fit_predict(SEEDS)  # Loads the compiled code.
    ours, ours_accuracy = np.mean([timed(lambda seed=seed: tune_fit_predict(seed)) for seed in range(SEEDS)], axis=0)
    ratio_row(f"`{kind}`, {train} signals", ours, theirs, f"accuracy {ours_accuracy:.1%} against {accuracy:.1%}")
    return drawing


def ratio_row(task, ours, theirs, agreement):
    row(task, f"{ours:.3g} s", f"{float(f'{theirs:.3g}'):g} s", f"{theirs / ours:,.1f}×", agreement)


def hard(*changes):
    return Study.open(load_experiment(shipped_configs()["hard"], changes).variants[0].config)


def draw(study, repeat):
    trial = Trial(study, repeat, 0)
    return trial.lesson.inputs("features"), next(trial.received("features", 0))


def kernel_matrix(bands):
    rng = np.random.default_rng(0)
    channel = EnergyProduct(rng.exponential(size=(1, 20, bands)), np.ones(bands), np.ones(bands))
    points = channel.scatter(rng.exponential(size=(KERNEL_SIGNALS, bands)))
    kernel = ChannelKernel.of(points, channel, 1.0, projected=False, scaling="unscaled")
    ours, fast = timed(kernel.gram, 5)
    theirs, direct = timed(lambda: literal.unscaled_kernel(*points.widened(np.eye(bands)), *points), 2)
    ratio_row(f"Kernel matrix, {bands} bands", ours, theirs, f"differ by {np.abs(fast - direct).max():.0e}")


def halving_loss(kind, train, repeats):
    """Cells of one repeat share their data, so the interval is over the repeats' means."""
    both = [{"kind": kind, "search": search, "label": search} for search in ("exhaustive", "halving")]
    study, losses = hard(Override("dataset.train", train), Override("classifiers", both)), []
    for repeat in range(repeats):
        trial = Trial(study, repeat, 0)
        right = [
            np.mean([trial.cell(settings, snr_db).predictions == trial.test.labels for snr_db in SNRS_DB])
            for settings in study.config.classifiers
        ]
        losses.append(100 * (right[0] - right[1]))
    low, high = stats.ttest_1samp(losses, 0).confidence_interval()
    row(f"`{kind}`, {train} signals", str(repeats * len(SNRS_DB)), f"{np.mean(losses):.2f}", f"{low:.2f} to {high:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds yardsticks/plain_protocol.py")
    parser.add_argument("--full", action="store_true", help="add larger sizes and ve-svm's loss: ten minutes more")
    options = parser.parse_args()
    script = options.shared / "yardsticks/plain_protocol.py"

    header("task", "jdc", "peer", "ratio", "agreement")
    drawings = [snr_point(script, "expected-svm", train) for train in (50, 200) + (400, 800) * options.full]
    for train in (50, 200) + (400,) * options.full:
        snr_point(script, "ve-svm", train)
    study = hard()
    for repeat, task in enumerate(["A worker's first draw, which surveys the channel", "Drawing a repeat of `hard`"]):
        ratio_row(task, timed(partial(draw, study, repeat))[0], drawings[1], "1,800 test channels each")
    for bands in (2, 7, 32):
        kernel_matrix(bands)

    header("halving against exhaustive search, on `hard`", "cells", "points lost", "95% interval")
    halving_loss("expected-svm", 200, 10)
    if options.full:
        halving_loss("ve-svm", 50, 10)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
