"""`jdc predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jdc_cli.cli.terminal import progress, warn
from jdc_cli.errors import InputError

if TYPE_CHECKING:
    from jdc_cli.deploy.model import Model

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that jdc fit wrote.")]
Recordings = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Audio files, or folders of them.")]
Channel = Annotated[int | None, typer.Option(metavar="N", min=1, help="Which to read, from 1. Default: the strongest.")]


def predict(
    model: ModelFile,
    paths: Recordings,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the table here, not to stdout.")] = None,
    noise: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Noise alone, at the clips' gain. Default: from each clip.")
    ] = None,
    channel: Channel = None,
) -> None:
    """Give each clip one of a model's classes, with probabilities."""
    from jdc_cli.deploy.predicting import check_csv_destination, predict_files, predictions_csv, read_noise
    from jdc_cli.formats.atomic import write_atomically
    from jdc_cli.formats.audio import find_audio
    from jdc_cli.formats.text import counted

    if csv:
        check_csv_destination(csv)
    files = find_audio(paths)
    loaded = opened_model(model, files)
    quiet = read_noise(loaded, noise, channel) if noise else None
    predictions = []
    with progress("predict", len(files), "clips") as advance:
        for prediction in predict_files(loaded, files, quiet, channel, warn):
            predictions.append(prediction)
            advance(1)
    table = predictions_csv(loaded.classes, predictions)
    if predictions and csv:
        write_atomically(csv, table.encode(errors="backslashreplace"))
        print(f"Classified {counted(len(predictions), 'clip')}. The table is {csv}.")
    elif predictions:
        print(table, end="")
    if failed := len(files) - len(predictions):
        raise InputError(f"{failed:,} of {counted(len(files), 'file')} could not be classified. Each is named above.")


def opened_model(path: Path, recordings: list[Path]) -> "Model":
    from jdc_cli.deploy.model import load_model
    from jdc_cli.deploy.predicting import rate_warnings

    model = load_model(path, tell=warn)
    if "signals" in model.recipe.description.synthetic:
        warn(f"{path} was fitted on synthetic signals.")
    for warning in rate_warnings(recordings, model.rate_hz):
        warn(warning)
    return model
