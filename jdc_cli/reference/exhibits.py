"""What the reference results consist of."""

from typing import Literal, NamedTuple

from jdc_cli.report.statistics import Estimate

Verdict = Literal["holds", "does not hold", "undecided"]


class Claim(NamedTuple):
    """A thesis's claim, put as: this quantity lies between `least` and `most`. Quantities are fractions."""

    source: str
    """Such as `Anderson 6.2.1`."""
    statement: str
    quantity: str
    """What was measured, such as `joint-qda minus matched-filter`."""
    measured: Estimate
    """With its 95% interval."""
    least: float = 0.0
    most: float = float("inf")

    @property
    def verdict(self) -> Verdict:
        _, low, high = self.measured
        if low > self.least and high < self.most:
            return "holds"
        return "does not hold" if high < self.least or low > self.most else "undecided"


class Exhibit(NamedTuple):
    title: str
    """Such as `Chaudhari, Figure 5-1`."""
    caption: str
    files: list[str]
    """Names in the reference folder: PNG pictures and CSV tables, which the index shows, and others that it links."""
    made_by: str
    """The config or function."""
    synthetic: bool
    claims: tuple[Claim, ...] = ()
