"""`jdc data`: public sets of real recordings."""

from pathlib import Path
from typing import Annotated

import typer


def fetch(
    name: Annotated[str | None, typer.Argument(help="The set. Without it, all are listed with their terms.")] = None,
    out: Annotated[Path | None, typer.Option(help="Where to put it. Default: data/NAME.", file_okay=False)] = None,
    mirror: Annotated[str | None, typer.Option(help="Another server that has the same paths as GitHub's.")] = None,
) -> None:
    """Download a public set, checksummed, with its manifest and credit. Run it again to resume."""
    from rich.console import Console
    from rich.progress import Progress

    from jdc_cli.datasets import public

    if name is None:
        typer.echo("\n".join(map(public.describe, public.SETS)), nl=False)
        return
    typer.echo(public.describe(name))
    folder, console = out or Path("data", name), Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Fetching", total=sum(file.size_bytes for file in public.files_of(name)))
        public.fetch(name, folder, mirror or public.HOST, lambda file: progress.advance(task, file.size_bytes))
    typer.echo(f"All files are in {folder}, and their checksums match.")
