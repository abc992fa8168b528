"""Joint QDA and local joint QDA (Anderson, sections 3.2, 4.1 and 4.2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from jdc_cli.arrays import Floats, blocks
from jdc_cli.classifiers.base import TunedClassifier, estimator
from jdc_cli.classifiers.moments import MomentClassifier, class_moments, filled_out
from jdc_cli.classifiers.neighbours import nearest_first
from jdc_cli.classifiers.problem import Problem, Rule
from jdc_cli.classifiers.settings.anderson import COVARIANCES, LOCAL_NEIGHBOURS, Count, Covariance
from jdc_cli.classifiers.tuning import Setting
from jdc_cli.propagation.base import Gaussians, Moments, sample_moments
from jdc_cli.propagation.overlap import overlap, paired_overlap, squared_distances


@dataclass
class QuadraticRule:
    """The log posterior of one Gaussian per class."""

    classes: Gaussians
    priors: Floats

    def scores(self, received: Floats) -> Floats:
        return (overlap(self.classes, Moments(received)).log_density().T + np.log(self.priors))[None]


@estimator
class JointQDA(MomentClassifier):
    """One Gaussian per class, whose moments are the clean class's, propagated through the random channel."""

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        return QuadraticRule(problem.propagation.propagate(class_moments(problem)), problem.priors)


@dataclass
class LocalQuadraticRule:
    problem: Problem
    diagonal: bool
    sizes: list[Count]

    def scores(self, received: Floats) -> Floats:
        problem, (queries, d) = self.problem, received.shape
        whole_classes = problem.propagation.propagate(class_moments(problem, diagonal=self.diagonal))
        scores = QuadraticRule(whole_classes, problem.priors).scores(received).repeat(len(self.sizes), axis=0)
        for label, members in enumerate(problem.members):
            local = {index: k for index, k in enumerate(self.sizes) if k != "all" and k < len(members)}
            if not local:
                continue
            arrivals = problem.received.take(members)
            expected_distances = squared_distances(received, arrivals.mean) + arrivals.traces()  # Eq. 4.4
            neighbours = members[nearest_first(expected_distances, max(local.values()))]
            for index, k in local.items():
                for block in blocks(queries, d * max(d, k)):
                    moments = sample_moments(problem.clean[neighbours[block, :k]], diagonal=self.diagonal)
                    gaussians = problem.propagation.propagate(filled_out(moments, problem))
                    density = paired_overlap(gaussians, received[block]).log_density()
                    scores[index, block, label] = density + np.log(problem.priors[label])
        return scores


@estimator
class LocalJointQDA(TunedClassifier):
    """Joint QDA on the training signals of each class that are expected to arrive nearest to the query."""

    neighbours: Count | Sequence[Count] = LOCAL_NEIGHBOURS
    covariance: Covariance | Sequence[Covariance] = COVARIANCES

    def _candidates(self) -> Mapping[str, Any]:
        return {"covariance": self.covariance, "neighbours": self.neighbours}

    def _learn(self, problem: Problem, path: Sequence[Setting]) -> Rule:
        return LocalQuadraticRule(problem, path[0]["covariance"] == "diagonal", [each["neighbours"] for each in path])
