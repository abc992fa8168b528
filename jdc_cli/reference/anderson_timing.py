"""Anderson's Figure 6.1: the time to train each SVM once, kernel matrix included."""

import time

import numpy as np
from scipy.special import stdtrit

from jdc_cli.experiment.loading import Override
from jdc_cli.reference.exhibits import Claim, Exhibit
from jdc_cli.reference.workshop import Workshop
from jdc_cli.report.statistics import Estimate
from jdc_cli.report.style import figure, looks, save

KINDS = ["ve-svm", "projected-svm", "expected-svm", "expected-svm-clean"]
TIMINGS, TITLE, FILE = 5, "Anderson, Figure 6.1", "anderson-figure-6.1.png"


def timing(workshop: Workshop) -> list[Exhibit]:
    sizes = [20, 40] if workshop.quick else [50, 100, 200, 400, 800]
    seconds = np.array([_seconds(workshop, size) for size in sizes])
    with figure() as picture:
        axes = picture.subplots()
        for kind, look, times in zip(KINDS, looks(KINDS), np.median(seconds, axis=1).T, strict=True):
            axes.loglog(sizes, 1000 * times, label=kind, **look._asdict())
        axes.minorticks_off()
        axes.set_xticks(sizes, map(str, sizes))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.set(xlabel="Training signals", ylabel="Training time (ms)")
        axes.grid()
        picture.legend(loc="outside right center")
        picture.suptitle(f"{TITLE} (synthetic)")
        save(picture, workshop.folder / FILE)
    saved = 1 - seconds[-1, :, KINDS.index("expected-svm")] / seconds[-1, :, KINDS.index("ve-svm")]
    margin = float(stdtrit(TIMINGS - 1, 0.975) * saved.std(ddof=1) / np.sqrt(TIMINGS))
    measured = Estimate(float(saved.mean()), float(saved.mean()) - margin, float(saved.mean()) + margin)
    quantity = f"the share of the time that it saves with {sizes[-1]} signals"
    claim = Claim("Anderson 6.2.1", "expected-svm trains faster than ve-svm", quantity, measured)
    caption = f"One fit on one core, with fixed settings and 20 example channels: the median of {TIMINGS}."
    return [Exhibit(TITLE, caption, [FILE], "configs/hard.yaml", True, (claim,))]


def _seconds(workshop: Workshop, size: int) -> list[list[float]]:
    """(timings, kinds), after one round that loads the compiled code."""
    classifiers = [{"kind": kind, "beta": 0.75, "C": 10} for kind in KINDS]
    trial = workshop.trial("hard", [Override("dataset.train", size), Override("classifiers", classifiers)])

    def timed(place: int) -> float:
        start = time.thread_time()
        trial.fitted(trial.study.config.classifiers[place], 0)
        return time.thread_time() - start

    return [[timed(place) for place in range(len(KINDS))] for _ in range(1 + TIMINGS)][1:]
