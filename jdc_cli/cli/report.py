"""`jdc report`."""

from pathlib import Path
from typing import Annotated

import typer

from jdc_cli.errors import InputError, suggest

FORMATS = ("png", "pdf", "svg", "eps", "tiff", "jpg")


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Results folders. Several are overlaid.")],
    only: Annotated[list[str] | None, typer.Option(metavar="LABEL", help="Keep this classifier. Repeatable.")] = None,
    width_in: Annotated[float | None, typer.Option(metavar="W", min=2.5, max=30, help="The plot's width.")] = None,
    formats: Annotated[
        list[str] | None, typer.Option("--format", metavar="EXT", help=f"Also save it as: {', '.join(FORMATS[2:])}.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: the first DIR, or a folder in it.")] = None,
) -> None:
    """Redraw a run's tables and plots, or overlay several runs."""
    from jdc_cli.api import redraw
    from jdc_cli.cli.terminal import print_results

    extensions = [extension.lower().lstrip(".") for extension in formats or ()]
    if unknown := [extension for extension in extensions if extension not in FORMATS]:
        raise InputError(f"--format: cannot draw '{unknown[0]}'. {suggest(unknown[0], FORMATS)}")
    print_results(redraw(folders, only or (), width_in, extensions, out))
