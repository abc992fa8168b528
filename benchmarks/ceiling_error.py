"""How far the ceiling's finite draw can leave it below the true Bayes rule.

The test signals come from a separate draw of six times as many channels, unsmoothed. The rule built from that very
draw is the best possible on it, and so better than the true rule. Its lead over the ceiling bounds the ceiling's loss.
"""

from unittest.mock import patch

import numpy as np

from jdc_cli.classifiers.ceiling import Ceiling
from jdc_cli.experiment import generators
from jdc_cli.experiment.loading import Override, load_experiment
from jdc_cli.experiment.study import Study
from jdc_cli.experiment.trial import Trial

SAMPLES = 1_000_000
SNRS_DB = (-10, 0, 10, 40)


def lesson_of(config, seed):
    changes = [Override("seed", seed), Override("classifiers", ["ceiling"])]
    return Trial(Study.open(load_experiment(config, changes).variants[0].config), 0, 0).lesson


def law_of(lesson):
    return lesson.facts(lesson.study.config.classifiers[0])["generators"]()


def gaps(config):
    lesson, rng = lesson_of(config, 1), np.random.default_rng(0)
    other = law_of(lesson_of(config, 2))
    with patch.multiple(generators, CHANNELS=6 * generators.CHANNELS, SIGNALS_AT_ONCE=128, BLURS=(0,)):
        own = law_of(lesson)
    shares = own.probabilities.ravel()
    labels, *cells = np.unravel_index(
        rng.choice(len(shares), SAMPLES, p=shares / shares.sum()), own.probabilities.shape
    )
    amplitudes = np.exp(np.take_along_axis(own.levels, np.transpose(cells), axis=0) / 2)
    noise = rng.standard_normal(amplitudes.shape) + 1j * rng.standard_normal(amplitudes.shape)
    names, (clean, channels, unit_noise) = np.array(own.classes), lesson.inputs("features")
    for snr_db in SNRS_DB:
        power = unit_noise * lesson.noise_variance(snr_db)
        received = np.abs(amplitudes + np.sqrt(power / 2) * noise) ** 2
        rules = (
            Ceiling().fit(clean, names[lesson.clips.labels], channels=channels, noise_power=power, generators=draw)
            for draw in (lambda: own, lambda: other)
        )
        above, below = (np.mean(rule.predict(received) == names[labels]) for rule in rules)
        yield f"{100 * (above - below):z.2f}"


if __name__ == "__main__":
    print("| largest loss, points | " + " | ".join(f"{snr_db} dB" for snr_db in SNRS_DB) + " |")
    print("| --- " * (1 + len(SNRS_DB)) + "|")
    for name in ("easy", "medium", "hard"):
        print(f"| `{name}` | " + " | ".join(gaps(name)) + " |")
