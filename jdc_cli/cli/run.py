"""`jdc run` and `jdc sweep-snr`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jdc_cli.cli.options import CONFIG_HELP, Changes, Jobs
from jdc_cli.errors import InputError, JdcError, suggest

if TYPE_CHECKING:
    from jdc_cli.experiment.loading import Experiment

Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Where the results go. Default: results/NAME.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Compute every cell again, whatever is stored.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")]


def run(
    configs: Annotated[list[str], typer.Argument(metavar="CONFIG...", help=CONFIG_HELP)],
    changes: Changes = None,
    out: Out = None,
    jobs: Jobs = None,
    fresh: Fresh = False,
    scheduler: Scheduler = None,
) -> None:
    """Run experiments, print the table and write the results."""
    from jdc_cli.experiment.loading import load_experiment, overrides_of

    overrides = overrides_of(changes or ())
    _run_all([load_experiment(config, overrides) for config in configs], out, jobs, fresh, scheduler)


def sweep_snr(
    config: Annotated[str | None, typer.Argument(metavar="[CONFIG]", help=CONFIG_HELP)] = None,
    snr: Annotated[str | None, typer.Option(metavar="SPEC", help="In dB: -10:10:2, stop included, or -5,0,5.")] = None,
    dataset: Annotated[str | None, typer.Option(metavar="KIND_OR_PATH", help="A kind, folder or manifest.")] = None,
    channel: Annotated[str | None, typer.Option(metavar="KIND_OR_PATH", help="A kind, or impulse responses.")] = None,
    noise: Annotated[str | None, typer.Option(metavar="KIND_OR_PATH", help="A kind, or noise recordings.")] = None,
    classifier: Annotated[list[str] | None, typer.Option(metavar="KIND", help="Give it once for each.")] = None,
    changes: Changes = None,
    out: Out = None,
    jobs: Jobs = None,
    fresh: Fresh = False,
    scheduler: Scheduler = None,
) -> None:
    """Run a sweep from flags. Bare, a quick one on synthetic signals."""
    from jdc_cli.experiment.loading import Override, load_experiment, overrides_of
    from jdc_cli.formats.yaml_text import Text

    sources = {"dataset": dataset, "channel": channel, "noise": noise}
    overrides = [Override(section, _source(section, text)) for section, text in sources.items() if text]
    if snr is not None:
        overrides.append(Override("snr_db", Text.at(snr, "--snr")))
    if classifier:
        kinds = [kind.strip() for each in classifier for kind in each.split(",")]
        overrides.append(Override("classifiers", [Text.at(kind, "--classifier") for kind in dict.fromkeys(kinds)]))
    if overrides and not config:
        overrides.append(Override("name", "sweep"))
    overrides += overrides_of(changes or ())
    _run_all([load_experiment(config or "quick", overrides)], out, jobs, fresh, scheduler)


def _source(section: str, text: str) -> Any:
    """A section from a flag, which names a kind or else the user's files."""
    from jdc_cli.formats.yaml_text import Text
    from jdc_cli.kinds import kinds_of

    path, given = Path(text).expanduser(), Text.at(text, f"--{section}")
    if text in kinds_of(section):
        return given
    if not path.exists():
        hint = "Check the path." if "/" in text or path.suffix else suggest(text, kinds_of(section))
        raise InputError(f"--{section}: '{text}' is neither a kind nor a file or folder. {hint}")
    is_arrivals = section == "channel" and path.suffix.lower() == ".arr"
    return {"kind": "recordings" if section == "dataset" else "bellhop" if is_arrivals else "files", "path": given}


def _run_all(
    experiments: list["Experiment"], out: Path | None, jobs: int | None, fresh: bool, scheduler: str | None
) -> None:
    from jdc_cli.api import PartialResultsError, prepare
    from jdc_cli.cli.terminal import print_results, progress

    failed: list[JdcError] = []
    for each in prepare(experiments, out, fresh=fresh):
        try:
            print_results(each.finish(jobs, scheduler, progress))
        except PartialResultsError as error:
            print_results(error.results)
            failed.append(error)
    if failed:
        raise JdcError(" ".join(map(str, failed))) from failed[0]
