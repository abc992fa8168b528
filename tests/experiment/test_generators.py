"""The ceiling, from its oracle to its rule."""

import numpy as np
import pytest
from scipy import stats

from jdc_cli.classifiers.ceiling import Ceiling, NoiselessLaw
from jdc_cli.errors import InputError
from jdc_cli.experiment import generators
from jdc_cli.experiment.checks import rehearse
from jdc_cli.experiment.loading import Override, load_experiment
from jdc_cli.experiment.study import Study
from jdc_cli.experiment.trial import Trial


def study_of(*changes):
    overrides = [Override.parse(change) for change in ("seed=7", "classifiers=[ceiling, joint-bayes]", *changes)]
    return Study.open(load_experiment("hard", overrides).variants[0].config)


@pytest.fixture
def small_draw(monkeypatch):
    monkeypatch.setattr(generators, "SIGNALS", 1024)
    monkeypatch.setattr(generators, "CHANNELS", 2048)


def law_of(study, repeat=0):
    return generators.generators(Trial(study, repeat, 0).lesson)()


def test_the_rule_is_bayes_rule_for_a_known_law():
    levels, bins, noise = np.linspace([-2, -1], [3, 4], 101), np.array([1, 5]), np.array([1.0, 3.0])
    probabilities, atoms = np.zeros((2, 101, 101)), [[(20, 70), (80, 10)], [(50, 40), (60, 60)]]
    received = np.random.default_rng(0).lognormal(1.5, 0.7, (4000, 2))
    densities = np.zeros((2, len(received)))
    for label, cells in enumerate(atoms):
        for cell in cells:
            probabilities[label, *cell] = 0.5
            centres = 2 * bins * np.exp(levels[cell, [0, 1]]) / noise
            densities[label] += stats.ncx2.pdf(2 * bins * received / noise, 2 * bins, centres).prod(axis=1)
    law = NoiselessLaw(("whale", "boat"), levels, probabilities)
    rule = Ceiling(bins_per_band=bins, priors={"whale": 3, "boat": 1})
    rule.fit([[7, 7], [9, 9]], law.classes, channels=[[5, 5]], noise_power=noise, generators=lambda: law)
    assert np.mean(rule.predict(received) == np.where(3 * densities[0] > densities[1], "whale", "boat")) > 0.99


@pytest.mark.parametrize(
    "change", ["features.bandwidth_hz=0", "features.bandwidth_hz=20", "features.frequencies_hz=400"]
)
def test_the_law_is_that_of_the_test_signals_and_joint_bayes_comes_close(small_draw, change):
    study = study_of(change)
    trial, law = Trial(study, 0, 0), law_of(study)
    logs = np.log(next(trial.received("features", 200))[1])
    for label, table in enumerate(law.probabilities):
        cdf = table.reshape(len(table), -1).sum(axis=1).cumsum()
        assert stats.kstest(np.interp(logs[trial.test.labels == label, 0], law.levels[:, 0], cdf), "uniform")[0] < 0.07
    limit, ours = (np.mean(trial.cell(each, 0).predictions == trial.test.labels) for each in study.config.classifiers)
    assert limit > 0.6
    assert -0.015 < limit - ours < 0.03


def test_one_draw_serves_a_study_whichever_repeat_comes_first(small_draw):
    study = study_of()
    first = law_of(study)
    assert law_of(study, repeat=3) is first
    assert np.array_equal(law_of(study_of(), repeat=5).probabilities, first.probabilities)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("features=filterbank", "at most 2 bands"),
        ("dataset=bowhead", "signals' true generator"),
        ("channel={kind: room, positions: 2, reverberation_s: 0.2}", "finite set"),
        ("noise.estimate=true", "known power"),
    ],
)
def test_what_has_no_true_limit_is_refused_before_the_draw(change, cause):
    draws = generators.noiseless_law.cache_info().misses
    with pytest.raises(InputError, match=f"classifier ceiling: needs .*{cause}"):
        rehearse(study_of(change))
    assert generators.noiseless_law.cache_info().misses == draws
