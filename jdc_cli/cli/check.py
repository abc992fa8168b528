"""`jdc check`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from jdc_cli.cli.options import Changes, ConfigName

if TYPE_CHECKING:
    from jdc_cli.experiment.trial import Trial


def check(config: ConfigName, changes: Changes = None) -> None:
    """Validate a config and its files, and show what a run would do."""
    from jdc_cli.experiment.loading import load_experiment, overrides_of

    experiment = load_experiment(config, overrides_of(changes or ()))

    from jdc_cli.cli.terminal import print_pairs
    from jdc_cli.experiment.checks import rehearse
    from jdc_cli.experiment.plan import count_cells, open_studies

    studies, shown = open_studies(experiment), set()
    for variant, study in zip(experiment.variants, studies, strict=True):
        # Later variants show only what is new.
        facts = [fact for fact in _facts(rehearse(study)) if fact not in shown]
        shown.update(facts)
        print(", ".join([experiment.name, *(f"{key} = {value}" for key, value in variant.values.items())]))
        print_pairs(facts)
    print(f"The config and its files are fine. A run has {sum(map(count_cells, studies)):,} cells.")


def _facts(trial: "Trial") -> Iterator[tuple[str, str]]:
    import numpy as np

    from jdc_cli.formats.text import counted, some_of

    study, lesson = trial.study, trial.lesson
    config, dataset, channel = study.config, study.dataset, study.channel

    def size(shape: tuple[int, ...]) -> str:
        samples = f"{' × '.join(f'{length:,}' for length in shape)} samples"
        return f"{shape[0] / dataset.rate_hz:.3g} s ({samples})" if dataset.rate_hz else samples

    def kind(name: str, part: str) -> str:
        return f"{name} (synthetic)" if part in study.synthetic else name

    rate = f" at {dataset.rate_hz:g} Hz" if dataset.rate_hz else ""
    yield "dataset", f"{kind(config.dataset.kind, 'signals')}: signals of {size(dataset.shape)}{rate}"
    sides = [np.bincount(clips.labels, minlength=len(dataset.classes)) for clips in (lesson.clips, trial.test)]
    counts = (f"{name} ({train} + {test})" for name, train, test in zip(dataset.classes, *sides, strict=True))
    yield "classes", f"{len(dataset.classes)}, with training + test signals in the first split: {some_of(counts, 50)}"
    if lesson.clips.groups is not None and trial.test.groups is not None:
        yield "groups", f"{len(set(lesson.clips.groups))} for training and {len(set(trial.test.groups))} for testing"
    others = f"{channel.size - len(lesson.examples)} others" if channel.size else "fresh draws"
    tested = "the test signals are real receptions" if dataset.test_is_received else f"{others} for testing"
    examples = counted(len(lesson.examples), "example")
    yield "channel", f"{kind(config.channel.kind, 'channels')}: {examples} of {size(channel.shape)}, and {tested}"
    yield "noise", kind(config.noise.kind, "noise")
    yield "window", size(study.window)
    if any(classifier.view() != "waveforms" for classifier in config.classifiers):
        names = lesson.features.names()
        yield "features", f"{config.features.kind}: {some_of(names, 8)}" if names else config.features.kind
    yield "SNR (dB)", some_of(("from the data" if snr is None else f"{snr:g}" for snr in study.snrs_db), 30)
    yield "classifiers", ", ".join(classifier.name for classifier in config.classifiers)
    yield "repeats", f"{config.repeats}, of {dataset.folds} folds each" if dataset.folds > 1 else f"{config.repeats}"
    yield from (("note", note) for note in study.notes)
    yield from (("warning", warning) for warning in [*study.warnings, *lesson.warnings])
