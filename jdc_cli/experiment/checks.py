"""Finding what would stop a study before any long work, by preparing the training side of its first trial."""

from math import prod

from jdc_cli.errors import InputError
from jdc_cli.experiment.study import Study
from jdc_cli.experiment.trial import Trial

MOST_BYTES_PER_CELL = 8 << 30


def rehearse(study: Study) -> Trial:
    if 8 * (study.config.channel.examples or 0) * prod(study.channel.shape) > MOST_BYTES_PER_CELL:
        raise InputError(f"channel.examples: so many would fill more than {MOST_BYTES_PER_CELL >> 30} GiB. Lower it.")
    trial = Trial(study, 0, 0)
    lesson = trial.lesson
    for settings in study.config.classifiers:
        if settings.view() == "waveforms":
            width = prod(study.dataset.shape)
            values = 2 * len(lesson.clips) * width
        else:
            width = lesson.features.of_signals(lesson.clips.read(slice(1))).size
            values = (len(lesson.clips) * (2 + len(lesson.examples)) + 5 * len(trial.test)) * width
        needed = 8 * values + settings.bytes_needed(len(lesson.clips), len(lesson.examples), width)
        try:
            if needed > MOST_BYTES_PER_CELL:
                raise InputError(
                    f"would need about {needed / 2**30:,.0f} GiB, and the limit is {MOST_BYTES_PER_CELL >> 30} GiB. "
                    "Use fewer signals, example channels or features."
                )
            lesson.facts(settings)
        except InputError as error:
            raise InputError(f"classifier {settings.name}: {error}") from error
    return trial
