"""The `jdc` command: its subcommands, their common options, and its exit codes."""

import errno
import inspect
import sys
import traceback
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from jdc_cli.cli import catalogue, channel, check, data, decompose, fit, predict, report, reproduce, run, scan
from jdc_cli.errors import InputError, JdcError

Plugins = Annotated[
    list[Path] | None, typer.Option("--plugin", metavar="FILE", help="A Python file that registers your own kinds.")
]
Debug = Annotated[bool, typer.Option("--debug", help="Show a traceback on errors.")]


def _guarded(command: Callable[..., None]) -> Callable[..., None]:
    """The command with `--plugin` and `--debug`, and with every failure turned into one message and an exit code."""

    @wraps(command)
    def guarded(*, plugin: list[Path] | None = None, debug: bool = False, **options: Any) -> None:
        try:
            from jdc_cli.experiment.plugins import load_plugins

            load_plugins(plugin or ())
            command(**options)
        except (typer.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            print("Interrupted. Finished work is kept, and the same command goes on from there.", file=sys.stderr)
            raise typer.Exit(130) from None
        except Exception as error:
            if debug:
                traceback.print_exc()
            print(f"Error: {_explained(error)}", file=sys.stderr)
            raise typer.Exit(2 if isinstance(error, InputError) else 1) from None

    own = inspect.signature(command, eval_str=True)
    common = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        for name, default, annotation in (("plugin", None, Plugins), ("debug", False, Debug))
    ]
    guarded.__signature__ = own.replace(parameters=[*own.parameters.values(), *common])  # type: ignore[attr-defined]
    guarded.__annotations__ = command.__annotations__ | {"plugin": Plugins, "debug": Debug}
    return guarded


def _explained(error: Exception) -> str:
    if isinstance(error, JdcError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{error.strerror}. Make room and run the same command again; earlier results are whole."
    if isinstance(error, PermissionError):
        return f"{error.filename}: {error.strerror}. Change its permissions, or work in another folder."
    if isinstance(error, MemoryError):
        return "Out of memory. Try --jobs 1 or a smaller problem."
    return f"{type(error).__name__}: {error}. Run it with --debug to see where."


def _group(summary: str, commands: dict[str, Callable[..., None]]) -> typer.Typer:
    group = typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in commands.items():
        group.command(name)(_guarded(command))
    return group


app = _group(
    "Classify sounds that crossed an unknown noisy channel, given clean training sounds.",
    {
        "run": run.run,
        "sweep-snr": run.sweep_snr,
        "check": check.check,
        "list": catalogue.list_kinds,
        "init": catalogue.init,
        "report": report.report,
        "fit": fit.fit,
        "predict": predict.predict,
        "scan": scan.scan,
        "decompose": decompose.decompose,
        "reproduce": reproduce.reproduce,
    },
)
app.add_typer(
    _group("Write impulse responses as WAV files.", {"simulate": channel.simulate, "estimate": channel.estimate}),
    name="channel",
)
app.add_typer(_group("Download public sets of real recordings.", {"fetch": data.fetch}), name="data")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"jdc {version('jdc-cli')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show it.")
    ] = False,
) -> None:
    pass


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    app(prog_name="jdc")
