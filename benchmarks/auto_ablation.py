"""What each judge of `auto` is worth on the development exams: python -m benchmarks.auto_ablation SHARED

Without a view, both its own judge and its part in the joint one go. The vote is trained again each time.
"""

from collections import defaultdict
from unittest.mock import patch

import numpy as np
from scipy.special import log_softmax

from benchmarks.cost import header, row
from benchmarks.field_exam import Exam, run
from jdc_cli.classifiers.auto import classifier, kernels
from jdc_cli.classifiers.auto.chains import DESIGNS
from jdc_cli.classifiers.auto.kernels import JOINT, _place
from jdc_cli.classifiers.auto.views import VIEWS
from jdc_cli.classifiers.auto.vote import train_vote

SEEDS = {"digits": range(3), "talkers": range(3), "trumpets": range(5)}
JUDGES = [*VIEWS, JOINT, *DESIGNS]


def place_with_lesser_joints(metrics, views):
    lesser = {name: {key: metric for key, metric in metrics.items() if key != name} for name in VIEWS}
    return _place(metrics, views) | {f"all but {name}": _place(rest, views)[JOINT] for name, rest in lesser.items()}


def panels():
    yield "nothing", JUDGES
    for name in JUDGES:
        rest = [judge for judge in JUDGES if judge != name]
        yield f"`{name}`", [f"all but {name}" if judge == JOINT and name in VIEWS else judge for judge in rest]
    yield "all judges but the joint one", [JOINT]


def outcomes(exam):
    """For each panel, whether each answer is wrong, and its log loss."""
    with (
        patch.object(kernels, "_place", place_with_lesser_joints),
        patch.object(classifier, "train_vote", wraps=train_vote) as training,
    ):
        auto, (recordings, labels) = exam.fitted(), exam.questions()
        scores, truth = auto._judge(recordings, None), np.searchsorted(auto.classes_, labels)
    validated, *answers = training.call_args.args
    for name, judges in panels():
        vote = train_vote({judge: validated[judge] for judge in judges}, *answers)
        log_p = log_softmax(vote.log_likelihoods(scores), axis=1)
        yield name, [log_p.argmax(axis=1) != truth, -log_p[np.arange(len(truth)), truth]]


def report(shared, cache):
    found = defaultdict(lambda: defaultdict(list))
    for name, seeds in SEEDS.items():
        for seed in seeds:
            for panel, outcome in outcomes(Exam(shared, cache, name, seed)):
                found[panel][name].append(outcome)
    header("without", *(f"{name}: error, log loss" for name in SEEDS))
    for panel, exams in found.items():
        row(panel, *("{:.1%}, {:.3f}".format(*np.hstack(each).mean(axis=1)) for each in exams.values()))


if __name__ == "__main__":
    run(report, __doc__)
