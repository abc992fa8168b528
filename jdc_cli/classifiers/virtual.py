"""Classifiers trained on every training signal through every example channel (Anderson, sections 2.2.1 and 6.1)."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from math import ceil
from typing import Any

import numpy as np

from jdc_cli.classifiers.base import TunedClassifier, estimator
from jdc_cli.classifiers.kernel_svm import KernelRule, RbfSVM
from jdc_cli.classifiers.kernels import PlainKernel
from jdc_cli.classifiers.neighbours import NeighbourRule
from jdc_cli.classifiers.problem import Problem, Rule, RuleEach
from jdc_cli.classifiers.settings.anderson import VIRTUAL_NEIGHBOURS, Count
from jdc_cli.classifiers.svm import train_rbf_machines
from jdc_cli.classifiers.tuning import Setting

# The default search ranks settings on a few virtual examples of each signal: more where a class has few signals.
SEARCH_EXAMPLES_PER_SIGNAL, SEARCH_EXAMPLES_PER_CLASS = 3, 80
# Past this many points a kernel matrix is too large to hold, and libsvm's cache of its rows takes over.
LARGEST_GRAM = 2000


@estimator
class VirtualExampleSVM(RbfSVM):
    """An RBF SVM on the virtual examples."""

    def _train(self, problem: Problem, width: float, penalties: list[float]) -> Rule:
        examples = each = problem.propagation.examples
        if problem.rough:
            signals, classes = len(problem.clean), len(problem.priors)
            wanted = max(SEARCH_EXAMPLES_PER_SIGNAL, ceil(SEARCH_EXAMPLES_PER_CLASS * classes / signals))
            each = min(examples, wanted, max(1, LARGEST_GRAM // signals))
        points, labels = problem.virtual_examples(each), problem.labels.repeat(each)
        # An example stands in for those left out, so that a penalty means the same in the search as in the last fit.
        weights = problem.weights.repeat(each) * examples / each
        if len(points) <= LARGEST_GRAM:
            return KernelRule.train(PlainKernel(points, width), labels, weights, penalties, rough=problem.rough)
        return KernelRule.of(PlainKernel(points, width), train_rbf_machines(points, width, labels, weights, penalties))


@estimator
class VirtualSupportVectorSVM(VirtualExampleSVM):
    """An RBF SVM on the virtual examples of a clean SVM's support vectors alone (section 2.2.1)."""

    def _train(self, problem: Problem, width: float, penalties: list[float]) -> Rule:
        clean = self._train_with(PlainKernel(problem.clean, width), problem, penalties)
        supports = [clean.support[each.any(axis=0)].tolist() for each in clean.machines.coefficients]
        channels, rules = np.arange(problem.propagation.examples), []
        # Large penalties mostly leave the same support vectors, and so can share a kernel matrix.
        for support, run in groupby(zip(supports, penalties, strict=True), key=lambda pair: pair[0]):
            kept = problem.fold(np.array(support), channels, rough=problem.rough)
            rules.append(super()._train(kept, width, [penalty for _, penalty in run]))
        return RuleEach(rules)


@estimator
class VirtualExampleKNN(TunedClassifier):
    """A vote among the nearest virtual examples. `all` is as many as there are training signals."""

    neighbours: Count | Sequence[Count] = VIRTUAL_NEIGHBOURS

    def _candidates(self) -> Mapping[str, Any]:
        return {"neighbours": self.neighbours}

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        each = problem.propagation.examples
        sizes = [len(problem.clean) if setting["neighbours"] == "all" else setting["neighbours"] for setting in path]
        points = problem.virtual_examples(each)
        return NeighbourRule(points, problem.labels.repeat(each), problem.weights.repeat(each), sizes)
