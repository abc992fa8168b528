"""All the judges, and the evidence that they are shown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jdc_cli.arrays import Floats, Ints
from jdc_cli.classifiers.auto.chains import DESIGNS, Chains, levels_for, train_chains
from jdc_cli.classifiers.auto.event import Events
from jdc_cli.classifiers.auto.kernels import KernelJudges, train_kernel_judges
from jdc_cli.classifiers.auto.views import describe

Evidence = dict[str, Floats]
"""Each view, and the frames that each design of chain hears, with a row for each recording."""


class Panel(NamedTuple):
    kernels: KernelJudges
    chains: dict[str, Chains]

    def scores(self, evidence: Evidence) -> dict[str, Floats]:
        """(recordings, classes) from each judge."""
        return self.kernels.scores(evidence) | {name: each.scores(evidence[name]) for name, each in self.chains.items()}


def gather(events: Events) -> Evidence:
    return describe(events) | {name: levels_for(design, events) for name, design in DESIGNS.items()}


def join(batches: Sequence[Evidence]) -> Evidence:
    """Empties the batches as it goes, to spare memory."""
    return {name: np.concatenate([batch.pop(name) for batch in batches]) for name in list(batches[0])}


def select(evidence: Evidence, rows: Ints) -> Evidence:
    return {name: values[rows] for name, values in evidence.items()}


def train_panel(
    evidence: Evidence, progress: Floats, labels: Ints, faithful: NDArray[np.bool_], rng: np.random.Generator
) -> Panel:
    views = {name: values for name, values in evidence.items() if name not in DESIGNS}
    chains = {}
    for name, design in DESIGNS.items():
        # A model of single frames is there for their fine detail, which altered examples would blur.
        rows = faithful | (design.states > 1)
        chains[name] = train_chains(design, evidence[name][rows], progress[rows], labels[rows], rng)
    return Panel(train_kernel_judges(views, labels), chains)
