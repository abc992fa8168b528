"""`jdc data`: public sets of real recordings."""

from pathlib import Path
from typing import Annotated

import typer

from jdc_cli.cli.terminal import progress


def fetch(
    name: Annotated[str | None, typer.Argument(help="The set. Without it, all are listed with their terms.")] = None,
    out: Annotated[Path | None, typer.Option(help="Where to put it. Default: data/NAME.", file_okay=False)] = None,
    mirror: Annotated[str | None, typer.Option(help="Another server that has the same paths as GitHub's.")] = None,
) -> None:
    """Download a public set, checksummed, with its manifest and credit. Run it again to resume."""
    from jdc_cli.datasets import public

    if name is None:
        typer.echo("\n".join(map(public.describe, public.SETS)), nl=False)
        return
    typer.echo(public.describe(name))
    folder = out or Path("data", name)
    with progress(name, len(public.files_of(name)), "files") as advance:
        public.fetch(name, folder, mirror or public.HOST, advance)
    typer.echo(f"All files are in {folder}, and their checksums match.")
