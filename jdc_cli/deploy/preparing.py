"""From a config to the lesson that a model learns: one classifier, and all the clean data."""

from collections.abc import Sequence

from jdc_cli.datasets.settings.recordings import RecordedSettings
from jdc_cli.deploy.archive import MOST_BYTES
from jdc_cli.errors import InputError
from jdc_cli.experiment.checks import MOST_BYTES_PER_CELL
from jdc_cli.experiment.config import Config
from jdc_cli.experiment.lesson import Lesson
from jdc_cli.experiment.loading import ConfigSource, Override, load_experiment
from jdc_cli.experiment.study import Study
from jdc_cli.formats.text import some_of
from jdc_cli.formats.yaml_text import Text
from jdc_cli.seeds import Seeds

DEFAULT_CLASSIFIER = "auto"
# Classifiers of features pair every clip with every example channel, so by default they get a random few.
MOST_PAIRED = 100


def whole_lesson(source: ConfigSource, overrides: Sequence[Override], classifier: str | None) -> Lesson:
    config = _with_one_classifier(source, overrides, classifier)
    if facts := config.classifiers[0].oracle_facts():
        raise InputError(
            f"classifier {config.classifiers[0].name}: is told the true {facts[0].replace('_', ' ')}, which no field "
            "recording comes with. Choose another with --classifier."
        )
    if isinstance(dataset := config.dataset, RecordedSettings):
        changes = {"background": dataset.background is not False, "test_path": None, "test_annotations": None}
        config = config.model_copy(update={"dataset": dataset.model_copy(update=changes)})
    study, seeds = Study.open(config), Seeds(config.seed, "fit")
    if study.dataset.rate_hz is None:
        raise InputError(
            f"dataset: {config.dataset.kind} is not sound with a sample rate, and a model classifies audio."
        )
    clips = study.dataset.training_set(seeds.child("dataset"))
    if (size := 4 * len(clips) * study.dataset.shape[0]) > MOST_BYTES // 2:
        raise InputError(
            f"dataset: its clips fill {size / 2**30:.1f} GiB, and a model holds {MOST_BYTES >> 31} GiB of them. "
            "Use fewer, or lower dataset.rate_hz or dataset.duration_s."
        )
    examples = study.channel.examples_only(seeds.rng("channels"))
    if config.classifiers[0].view() == "waveforms":
        return Lesson(study, clips, examples, seeds)
    lesson = Lesson(study, clips, examples[: config.channel.examples or MOST_PAIRED], seeds)
    _check_memory(lesson)
    return lesson


def _check_memory(lesson: Lesson) -> None:
    settings, sizes = lesson.study.config.classifiers[0], (len(lesson.clips), len(lesson.examples))
    width = lesson.features.of_signals(lesson.clips.read(slice(1))).size
    if (needed := 8 * sizes[0] * sizes[1] * width + settings.bytes_needed(*sizes, width)) > MOST_BYTES_PER_CELL:
        raise InputError(
            f"classifier {settings.name}: would need about {needed / 2**30:,.0f} GiB, and the limit is "
            f"{MOST_BYTES_PER_CELL >> 30} GiB. Use fewer clips, example channels or features."
        )


def _with_one_classifier(source: ConfigSource, overrides: Sequence[Override], wanted: str | None) -> Config:
    """That which is asked for, with the config's settings if it has any; or else the config's only one; or `auto`."""
    config = _only_config(source, overrides)
    if wanted is None and len(config.classifiers) == 1:
        return config
    wanted = wanted or DEFAULT_CLASSIFIER
    listed = [each for each in config.classifiers if each.name == wanted]
    listed = listed or [each for each in config.classifiers if each.kind == wanted]
    if len(listed) > 1:
        raise InputError(f"--classifier: {wanted} could be {some_of(each.name for each in listed)}. Give its label.")
    if listed:
        return config.model_copy(update={"classifiers": tuple(listed)})
    return _only_config(source, [*overrides, Override("classifiers", [Text.at(wanted, "--classifier")])])


def _only_config(source: ConfigSource, overrides: Sequence[Override]) -> Config:
    first, *others = load_experiment(source, overrides).variants
    if others:
        raise InputError(
            f"The config varies {some_of(first.values)}, and a model is fitted for one value. "
            "Choose it with --set KEY=VALUE, and drop any `vary` with --set vary=null."
        )
    return first.config
