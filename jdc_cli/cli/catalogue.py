"""`jdc list` and `jdc init`."""

from pathlib import Path
from typing import Annotated

import typer

from jdc_cli.errors import InputError, suggest

TOPICS = {
    "datasets": "dataset",
    "channels": "channel",
    "noises": "noise",
    "features": "features",
    "classifiers": "classifier",
}


def list_kinds(
    topic: Annotated[str | None, typer.Argument(help=f"One of: {', '.join(TOPICS)}, configs.")] = None,
    kind: Annotated[str | None, typer.Argument(help="Show this one's keys and defaults.")] = None,
) -> None:
    """Show what exists, or one kind's keys and defaults."""
    from jdc_cli.cli.terminal import print_pairs
    from jdc_cli.experiment.keys import keys_of
    from jdc_cli.experiment.loading import shipped_configs
    from jdc_cli.kinds import kinds_of

    topics = [*TOPICS, "configs"]
    if topic and topic not in topics:
        # `jdc list classifier` and `jdc list joint-qda` are clear enough.
        homes = [name for name in topics if name == f"{topic}s"] or [
            name for name in topics if topic in _summaries(name)
        ]
        if len(homes) != 1:
            raise InputError(f"'{topic}' is not something that jdc lists. {suggest(topic, homes or topics)}")
        topic, kind = homes[0], kind if homes[0] == f"{topic}s" else topic
    if topic is None or kind is None:
        for name in [topic] if topic else topics:
            print(name)
            print_pairs(_summaries(name).items())
    elif kind not in _summaries(topic):
        raise InputError(f"'{kind}' is not one of the {topic}. {suggest(kind, _summaries(topic))}")
    elif topic == "configs":
        print(shipped_configs()[kind].read_text(encoding="utf-8"), end="")
    else:
        settings = kinds_of(TOPICS[topic])[kind]
        print(f"{kind}: {settings.summary()}")
        print_pairs(
            (key.name, f"{key.description} [{key.default}]" if key.default else key.description)
            for key in keys_of(settings)
        )


def _summaries(topic: str) -> dict[str, str]:
    from jdc_cli.experiment.loading import shipped_configs
    from jdc_cli.kinds import kinds_of

    if topic != "configs":
        return {name: settings.summary() for name, settings in kinds_of(TOPICS[topic]).items()}
    first_lines = {
        name: path.read_text(encoding="utf-8").partition("\n")[0] for name, path in shipped_configs().items()
    }
    return {name: line.lstrip("# ") for name, line in first_lines.items()}


def init(name: Annotated[str, typer.Argument(help="A shipped config; see `jdc list configs`.")] = "hard") -> None:
    """Write a commented, editable copy of a shipped config."""
    from jdc_cli.experiment.keys import commented
    from jdc_cli.experiment.loading import load_experiment, shipped_configs

    shipped, name = shipped_configs(), name.removesuffix(".yaml")
    if name not in shipped:
        raise InputError(f"'{name}' is not a shipped config. {suggest(name, shipped)}")
    path = Path(f"{name}.yaml")
    if path.exists():
        raise InputError(f"{path}: already exists. Rename or remove it first.")
    path.write_text(commented(load_experiment(name), shipped[name].read_text(encoding="utf-8")), encoding="utf-8")
    print(f"Wrote {path}. Edit it, then: jdc run {path}")
