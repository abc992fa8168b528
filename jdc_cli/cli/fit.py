"""`jdc fit`."""

from pathlib import Path
from typing import Annotated

import typer

from jdc_cli.cli.options import CONFIG_HELP, Changes
from jdc_cli.cli.terminal import warn
from jdc_cli.errors import InputError


def fit(
    config: Annotated[str, typer.Argument(metavar="CONFIG", help=f"{CONFIG_HELP} Or a model to bring up to date.")],
    model: Annotated[Path, typer.Option(metavar="FILE", help="The model file to write.")],
    classifier: Annotated[
        str | None, typer.Option(metavar="KIND", help="A kind or label. Default: the config's only one, or else auto.")
    ] = None,
    changes: Changes = None,
) -> None:
    """Train a model for a config's channels and SNRs, and save it."""
    from jdc_cli.deploy.archive import is_model
    from jdc_cli.deploy.model import Model, check_destination, load_model
    from jdc_cli.deploy.preparing import whole_lesson
    from jdc_cli.deploy.recipe import Recipe
    from jdc_cli.experiment.loading import overrides_of
    from jdc_cli.formats.text import counted, some_of

    check_destination(model)
    if not is_model(Path(config)):
        lesson = whole_lesson(config, overrides_of(changes or ()), classifier)
        for warning in (*lesson.study.warnings, *lesson.warnings):
            warn(warning)
        fitted = Model.fitted(Recipe.of(lesson))
    elif classifier or changes:
        raise InputError(f"{config}: is a model, whose settings are fixed. Give its config to --classifier and --set.")
    else:
        fitted = load_model(config)
    fitted.save(model)
    recipe = fitted.recipe
    print(
        f"Fitted {recipe.classifier.name} on {counted(len(recipe.clips), 'clip')} at {fitted.rate_hz:,g} Hz and "
        f"{counted(len(recipe.channels), 'example channel')}. Classes: {some_of(fitted.classes, 30)}."
    )
    if recipe.description.synthetic:
        print(f"Synthetic: {', '.join(recipe.description.synthetic)}.")
    print(f"The model is {model} ({model.stat().st_size / 1e6:.1f} MB). It contains the training clips.")
