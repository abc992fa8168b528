"""What folds hold out, and what a search chooses."""

from types import SimpleNamespace

import numpy as np
import pytest

from jdc_cli.classifiers.problem import Problem
from jdc_cli.classifiers.tuning import Fold, choose, deal_signals, grid_of, make_folds
from jdc_cli.propagation.energy import EnergyProduct
from jdc_cli.seeds import Seeds

SIGNALS, CHANNELS = 60, 20
GROUPS = np.arange(SIGNALS) // 3


def traceable(noise_power=0.0):
    """A received vector spells out its signal in the first band, and its channel in the second."""
    clean = np.column_stack([np.arange(SIGNALS), np.ones(SIGNALS)])
    gains = np.column_stack([np.ones(CHANNELS), np.arange(CHANNELS)])
    channel = EnergyProduct(gains[None], np.full(2, noise_power), np.ones(2))
    return Problem(clean, GROUPS % 2, np.full(2, 0.5), channel, Seeds(0))


@pytest.mark.parametrize("count", [2, 10])
def test_folds_hold_out_each_group_and_each_channel_once(count):
    held_groups, held_channels = [], []
    for known, queries, truth in make_folds(traceable(), GROUPS, count, corrupt=True, rough=False):
        signals, channels = np.rint(queries.T).astype(int)
        assert list(truth) == list(GROUPS[signals] % 2)
        assert set(GROUPS[known.clean[:, 0].astype(int)]) == set(GROUPS) - set(GROUPS[signals])
        assert set(known.propagation.gains[0, :, 1]) == set(range(CHANNELS)) - set(channels)
        held_groups += set(GROUPS[signals])
        held_channels += set(channels)
    assert sorted(held_groups) == sorted(held_channels) == list(range(20))


def test_validation_data_are_noisy_unless_the_channel_is_ignored():
    noisy, clean = (make_folds(traceable(5.0), GROUPS, 2, corrupt=each, rough=False) for each in (True, False))
    queries = np.concatenate([fold.queries for fold in noisy])
    assert len(np.unique(queries)) == queries.size
    assert queries.mean(axis=0) == pytest.approx([29.5 + 5, 9.5 + 5], rel=0.05)
    assert sorted(np.concatenate([fold.queries[:, 0] for fold in clean])) == list(range(SIGNALS))


def test_few_signals_make_fewer_folds_and_never_empty_a_class():
    labels = np.array([0] * 12 + [1] * 3)
    held = deal_signals(labels, np.arange(15), 10, np.random.default_rng(0))
    assert [list(np.bincount(labels[each])) for each in held] == [[4, 1]] * 3


def test_the_bandwidth_runs_between_squared_distances_and_ignores_zeros():
    problem = Problem(np.array([[0.0], [0], [2], [8]]), np.arange(4) % 2, np.full(2, 0.5), None, Seeds(0))
    assert [problem.width(beta) for beta in (0, 0.5, 1, 2)] == pytest.approx([4, 16, 64, 1024])


def chosen(accuracy, betas=range(17), *, halving=True, seed=0):
    """Of rules that are right for a given share of the queries. A fold's problem is the number of folds."""

    def learn(folds, path):
        shares = np.array([accuracy(setting["beta"], folds) - setting["C"] / 100 for setting in path])
        return SimpleNamespace(scores=lambda queries: np.eye(2)[(queries >= shares[:, None]).astype(int)])

    def folds_of(count):
        return [Fold(count, np.arange(200) / 200, np.zeros(200, int))] * count

    grid, rng = grid_of({"beta": list(betas), "C": [2, 1, 3]}), np.random.default_rng(seed)
    return choose(learn, grid, folds_of, 10, np.ones(2), halving=halving, rng=rng)


def test_halving_drops_what_screens_badly_and_an_exhaustive_search_does_not():
    def accuracy(beta, folds):
        return 0.99 if (beta, folds) == (0, 10) else 0.5 + beta / 50

    assert chosen(accuracy) == {"beta": 16, "C": 1}
    assert chosen(accuracy, halving=False) == {"beta": 0, "C": 1}


def test_bandwidths_that_are_all_alike_do_not_crowd_out_the_others():
    def accuracy(beta, folds):
        return 0.7 if beta < 10 else {2: 0.68, 10: 0.75}[folds] if beta == 10 else 0.5

    assert chosen(accuracy) == {"beta": 10, "C": 1}


def test_the_seed_breaks_ties_and_a_value_may_be_listed_twice():
    assert {chosen(lambda *_: 0.7, [1, 1, 2], seed=seed)["beta"] for seed in range(10)} == {1, 2}
