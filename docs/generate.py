"""Writes the reference parts of the manual from the code: make docs"""

from pathlib import Path

import typer

from jdc_cli.cli.main import app
from jdc_cli.experiment.config import Config
from jdc_cli.experiment.keys import Key, keys_of
from jdc_cli.experiment.validation import LOADER_KEYS
from jdc_cli.kinds import SECTIONS, kinds_of

MARK = "<!-- Written from the code by `make docs`, from here down. -->\n"
TITLES = {"dataset": "Datasets", "channel": "Channels", "noise": "Noise", "features": "Features"}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in line)} |\n" for line in lines)


def key_table(keys):
    rows = [[f"`{name}`", f"`{default}`" if default else "", meaning] for name, default, meaning in keys]
    return table(["Key", "Default", "Meaning"], rows)


def config_reference():
    loader_keys = [Key(name, "", meaning) for name, meaning in LOADER_KEYS.items()]
    parts = ["## Top-level keys\n", key_table([*keys_of(Config), *loader_keys])]
    for section in SECTIONS:
        kinds = {name: kind for name, kind in kinds_of(section).items() if kind.__module__.startswith("jdc_cli.")}
        keys = {name: keys_of(kind) for name, kind in kinds.items()}
        # Keys that several kinds share are described once.
        shared = {}
        for key in dict.fromkeys(key for each in keys.values() for key in each):
            owners = tuple(name for name in kinds if key in keys[name])
            shared.setdefault(owners, []).append(key)
        parts.append(f"## {TITLES.get(section, 'Classifiers')}\n")
        parts.append(table(["Kind", "What it is"], [[f"`{name}`", kind.summary()] for name, kind in kinds.items()]))
        for owners in sorted(shared, key=lambda owners: (-len(owners), owners)):
            others = [name for name in kinds if name not in owners]
            named = ", ".join(f"`{name}`" for name in min(owners, others, key=len))
            whose = "all" if not others else f"all but {named}" if len(others) < len(owners) else named
            parts += [f"Keys of {whose}:\n", key_table(shared[owners])]
    return "\n".join(parts)


def command_reference(group=None, prefix="jdc"):
    parts = []
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            parts.append(command_reference(command, f"{prefix} {name}"))
            continue
        own = [each for each in command.params if each.name not in ("plugin", "debug")]
        rows = [[f"`{spelling(each)}`", each.help or ""] for each in own]
        parts += [
            f"### {prefix} {name}\n",
            f"{command.help.partition(chr(10))[0]}\n",
            table(["Takes", "Meaning"], rows),
        ]
    return "\n".join(parts)


def spelling(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    return f"{parameter.opts[0]} {parameter.metavar or ''}".strip()


def pages():
    """Each page's path, and the text that it should have."""
    references = {"configs.md": config_reference(), "commands.md": command_reference()}
    paths = {Path(__file__).with_name(name): text for name, text in references.items()}
    return {path: f"{path.read_text('utf-8').partition(MARK)[0]}{MARK}\n{text}" for path, text in paths.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
