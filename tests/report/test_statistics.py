import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score

from jdc_cli.experiment.record import Draw
from jdc_cli.report.statistics import Design, holm


def design(labels, ids=None, groups=None, training_size=10):
    """One draw for each row of labels."""
    ids, groups = ([None] * len(labels) if rows is None else rows for rows in (ids, groups))
    draws = [
        Draw(repeat=repeat, fold=0, labels=row, ids=own, groups=group, training_size=training_size, warnings=[])
        for repeat, (row, own, group) in enumerate(zip(labels, ids, groups, strict=True))
    ]
    return Design(draws, "balanced_accuracy")


def scores(plan, right):
    return plan.scores(np.where(np.ravel(right), plan.labels, plan.labels + 1))


def test_the_score_is_the_mean_over_repeats_of_scikit_learns():
    rng = np.random.default_rng(0)
    labels, guesses = rng.choice(3, (4, 60), p=[0.6, 0.25, 0.15]), rng.integers(3, size=(4, 60))
    expected = np.mean([balanced_accuracy_score(*pair) for pair in zip(labels, guesses, strict=True)])
    assert design(labels).scores(guesses.ravel()).value == pytest.approx(expected)


def test_when_repeats_differ_much_the_interval_and_the_test_are_students():
    rng, plan = np.random.default_rng(0), design(np.tile([0, 1], (6, 500)))
    first, second = rng.random((2, 6, 1000)) < rng.uniform(0.5, 0.9, (2, 6, 1))
    expected = stats.ttest_1samp(first.mean(axis=1), 0).confidence_interval()
    assert plan.interval(scores(plan, first))[1:] == pytest.approx(expected)
    p_value = plan.p_value(scores(plan, first).minus(scores(plan, second)))
    assert p_value == pytest.approx(stats.ttest_rel(first.mean(axis=1), second.mean(axis=1)).pvalue)


def test_a_perfect_score_has_wilsons_interval_for_the_distinct_clips():
    plan = design(np.tile([0, 1], (50, 7)), ids=np.tile(np.arange(14), (50, 1)))
    wilson = stats.binomtest(14, 14).proportion_ci(method="wilson")
    assert plan.interval(scores(plan, np.ones((50, 14))))[1:] == pytest.approx(wilson, abs=1e-5)


def test_many_splits_of_a_small_set_keep_their_coverage_and_their_level():
    """Each clip has a difficulty of its own for each of two classifiers, which are equally good on average."""
    rng, covered, rejected = np.random.default_rng(0), 0, 0
    for _ in range(200):
        ease = rng.beta(1.4, 0.6, (2, 24))
        ids = np.array([np.concatenate([2 * rng.permutation(12)[:7] + side for side in (0, 1)]) for _ in range(40)])
        plan = design(ids % 2, ids)
        first, second = (scores(plan, rng.random(ids.shape) < each[ids]) for each in ease)
        _, low, high = plan.interval(first)
        covered += low <= 0.7 <= high
        rejected += plan.p_value(first.minus(second)) < 0.05
    assert covered >= 188
    assert rejected <= 12


@pytest.mark.parametrize("sizes", [[200, 150, *[10] * 10], [40] * 6], ids=["uneven", "two to a class"])
def test_leaving_out_each_of_a_few_groups_keeps_coverage_and_level(sizes):
    """Each group has one class, and a difficulty of its own. The plain clustered error covered 68% of the uneven."""
    rng, groups, covered, rejected = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes), 0, 0
    classes = 3 if len(sizes) == 6 else 2
    plan = design(*(np.tile(row, (8, 1)) for row in (groups % classes, np.arange(len(groups)), groups)), 10**6)
    for _ in range(1000):
        ease = rng.normal(0.7, 0.1, (2, len(sizes)))
        first, second = (scores(plan, rng.random((8, len(groups))) < each[groups]) for each in ease)
        _, low, high = plan.interval(first)
        covered += low <= 0.7 <= high
        rejected += plan.p_value(first.minus(second)) < 0.05
    assert covered >= 935
    assert rejected <= 65


def test_the_error_between_groups_is_bell_and_mccaffreys():
    """With whole matrices, for groups of uneven size that each hold both classes."""
    rng, groups = np.random.default_rng(0), np.repeat(range(6), [300, 90, 60, 40, 30, 20])
    labels, right = rng.integers(2, size=540), rng.random(540) < np.array([0.5, 0.8, 0.3, 0.6, 0.2, 0.9])[groups]
    weights, members = 0.5 / np.bincount(labels)[labels], np.eye(6)[groups]
    residuals = (members.T * weights) @ (np.eye(540) - (labels[:, None] == labels) / np.bincount(labels)[labels])
    covariance = residuals @ members @ members.T @ residuals.T
    factors = (weights @ members) ** 2 / np.diag(covariance)
    spectrum = np.linalg.eigvals(factors[:, None] * covariance).real
    margin = stats.t.ppf(0.975, spectrum.sum() ** 2 / np.sum(spectrum**2)) * np.sqrt(factors @ (residuals @ right) ** 2)
    plan = design([labels], [np.arange(540)], [groups])
    assert plan._margin(scores(plan, right)) == pytest.approx(margin)


def test_a_few_groups_or_one_repeat_carry_no_claim():
    labels, ids = np.tile([0, 1], (10, 150)), np.tile(np.arange(300), (10, 1))
    plan = design(labels, ids, groups=ids // 100)
    assert plan.p_value(scores(plan, np.ones((10, 300))).minus(scores(plan, np.zeros((10, 300))))) == 0.25
    once = design(labels[:1])
    assert once.p_value(scores(once, np.ones(300)).minus(scores(once, np.zeros(300)))) is None


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
