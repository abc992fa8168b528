"""All that is said about a run, or about several laid over each other, before it takes any file's form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from jdc_cli.errors import InputError, JdcError, suggest
from jdc_cli.experiment.record import Record, Sweep
from jdc_cli.report.analysis import Analysis
from jdc_cli.report.panels import RANGE_KEY, Panel, overlaid, panels_of
from jdc_cli.report.verdict import listed, verdict


@dataclass
class Summary:
    name: str
    records: dict[str, Record]
    analyses: dict[str, list[Analysis]]
    """By run."""
    panels: list[Panel]
    verdict: list[str]

    @classmethod
    def of(cls, records: dict[str, Record], only: Sequence[str] = ()) -> Self:
        if len({record.metric for record in records.values()}) > 1:
            raise InputError("These runs have different metrics, so their curves cannot share an axis.")
        labels = {entry.label for record in records.values() for sweep in record.sweeps for entry in sweep.entries}
        if unknown := [label for label in only if label not in labels]:
            raise InputError(f"--only: no classifier is called '{unknown[0]}'. {suggest(unknown[0], labels)}")
        analyses = {
            run: [Analysis(_restricted(sweep, only), record.metric) for sweep in record.sweeps if sweep.draws]
            for run, record in records.items()
        }
        if not all(analyses.values()):
            raise JdcError(
                " ".join(["Nothing was computed.", *(f for each in records.values() for f in each.failures)])
            )
        if len(records) > 1:
            panels = overlaid({run: panels_of(each) for run, each in analyses.items()})
            return cls(" + ".join(records), records, analyses, panels, ["Runs are not paired, so they are not ranked."])
        ((run, record),) = records.items()
        panels = panels_of(analyses[run])
        words = verdict(analyses[run], panels, record.metric.replace("_", " "), record.usable_accuracy)
        return cls(record.name, records, analyses, panels, words)

    @property
    def metric(self) -> str:
        return next(iter(self.records.values())).metric.replace("_", " ")

    @property
    def sweeps(self) -> list[Sweep]:
        return [analysis.sweep for analyses in self.analyses.values() for analysis in analyses]

    @property
    def failures(self) -> list[str]:
        return [failure for record in self.records.values() for failure in record.failures]

    @property
    def marks(self) -> str:
        """What must stand beside every table and plot of these results."""
        parts = list(dict.fromkeys(part for sweep in self.sweeps for part in sweep.synthetic))
        marks = [f"synthetic {listed(parts)}" if parts else "", "PARTIAL RESULTS" if self.failures else ""]
        return "; ".join(filter(None, marks))

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.marks})" if self.marks else self.name

    @property
    def warnings(self) -> list[str]:
        found = [warning for sweep in self.sweeps for warning in sweep.warnings]
        if any(RANGE_KEY in sweep.values and sweep.snrs_db != [None] for sweep in self.sweeps):
            found.append(
                "Under snr_db the noise follows the received power, so range changes the multipath but not the "
                "loudness. To see the loss with range, set source_level_db and noise.level_db instead."
            )
        return list(dict.fromkeys(found))

    @property
    def remarks(self) -> list[str]:
        curves = (curve for panel in self.panels for curve in panel.curves)
        return list(dict.fromkeys(f"{curve.caption}." for curve in curves if curve.caption != curve.label))


def _restricted(sweep: Sweep, only: Sequence[str]) -> Sweep:
    return sweep.model_copy(update={"entries": [entry for entry in sweep.entries if not only or entry.label in only]})
