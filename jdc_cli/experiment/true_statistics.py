"""The oracle of Anderson's section 3.3.1: the moments from which a simulation draws its signals and channels."""

from jdc_cli.channels.multipath import KSparse, Laplacian
from jdc_cli.datasets.gaussian_signals import GaussianSignals
from jdc_cli.errors import InputError
from jdc_cli.experiment.lesson import Lesson
from jdc_cli.propagation.base import TrueStatistics


def true_statistics(lesson: Lesson) -> TrueStatistics:
    dataset, channel = lesson.study.dataset, lesson.study.channel
    if isinstance(dataset, GaussianSignals) and isinstance(channel, Laplacian | KSparse):
        if channel.settings.normalize:
            raise InputError("the true statistics of a normalised channel are not known. Remove channel.normalize.")
        return TrueStatistics(dataset.moments(), channel.moments())
    raise InputError(
        "the true statistics are known only for the dataset gaussian-signals with the channel laplacian or k-sparse. "
        "Remove true_statistics, and they are estimated."
    )
