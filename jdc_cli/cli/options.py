"""Arguments and options that several commands share."""

from typing import Annotated

import typer

CONFIG_HELP = "A YAML file, or the name of a shipped config."

ConfigName = Annotated[str, typer.Argument(metavar="CONFIG", help=CONFIG_HELP)]
Changes = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a dotted key: dataset.train=400.")
]
Jobs = Annotated[int | None, typer.Option(metavar="N", min=1, help="Worker processes. Default: the usable cores.")]
