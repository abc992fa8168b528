"""Where the reference results are made, and at what size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from jdc_cli.api import RESULTS, STORE, Run, Watcher
from jdc_cli.experiment.loading import Experiment, Override, load_experiment, shipped_configs
from jdc_cli.experiment.study import Study
from jdc_cli.experiment.trial import Trial
from jdc_cli.formats.atomic import write_atomically
from jdc_cli.reference.exhibits import Claim, Exhibit
from jdc_cli.report.analysis import Analysis
from jdc_cli.report.curves import accuracy_plot
from jdc_cli.report.style import save
from jdc_cli.report.summary import Summary

QUICK_SIZES = {
    "narrowband": {"dataset.train": 40, "dataset.test": 60},
    "gaussian-signals": {"dataset.test": 30},
    "images": {"dataset.train_per_class": 4, "dataset.test_per_class": 4},
    "vcv": {"dataset.train": 24, "dataset.test": 24, "channel.examples": 4, "repeats": 1},
    "trumpet": {"dataset.takes": 3, "repeats": 1},
}


@dataclass
class Workshop:
    quick: bool
    jobs: int | None = None
    watcher: Watcher | None = None

    @property
    def folder(self) -> Path:
        return RESULTS / ("reference-quick" if self.quick else "reference")

    def run(self, name: str, full_size: Sequence[Override] = ()) -> Summary:
        """A shipped config's results. Its whole report goes to `runs`, and its table beside the pictures."""
        experiment = self._load(name, self._shrunk(name) if self.quick else full_size)
        run = Run(experiment, self.folder / "runs" / name, RESULTS / STORE, fresh=False)
        results = run.finish(self.jobs, None, self.watcher)
        write_atomically(self.folder / f"tables/{name}.csv", (results.folder / "accuracy.csv").read_bytes())
        return results.summary

    def trial(self, name: str, changes: Sequence[Override] = ()) -> Trial:
        """A shipped config's first trial."""
        return Trial(Study.open(self._load(name, changes).variants[0].config), 0, 0)

    def curves(self, title: str, caption: str, runs: dict[str, Summary], claims: Sequence[Claim] = ()) -> Exhibit:
        """One figure of the panels of several runs, each under its key in `runs`."""
        file, first = f"{title.lower().replace(',', '').replace(' ', '-')}.png", next(iter(runs.values()))
        panels = [
            replace(panel, title=", ".join(filter(None, [name, panel.title])))
            for name, summary in runs.items()
            for panel in summary.panels
        ]
        with accuracy_plot(panels, f"{title} ({first.marks})", first.metric) as picture:
            save(picture, self.folder / file)
        names = [summary.name for summary in runs.values()]
        files = [file, *(f"tables/{name}.csv" for name in names)]
        synthetic = any("signals" in sweep.synthetic for sweep in first.sweeps)
        return Exhibit(
            title, caption, files, ", ".join(f"configs/{name}.yaml" for name in names), synthetic, (*claims,)
        )

    def _shrunk(self, name: str) -> list[Override]:
        config = self._load(name, ()).variants[0].config
        sizes: dict[str, object] = {"repeats": min(config.repeats, 2), **QUICK_SIZES.get(config.dataset.kind, {})}
        if config.snr_db:
            sizes["snr_db"] = [config.snr_db[0], config.snr_db[-1]]
        return [Override(*each) for each in sizes.items()]

    @staticmethod
    def _load(name: str, changes: Sequence[Override]) -> Experiment:
        return load_experiment(shipped_configs()[name], changes)


def analyses(summary: Summary) -> list[Analysis]:
    return summary.analyses[summary.name]
