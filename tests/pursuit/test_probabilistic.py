import numpy as np
import pytest
from scipy.stats import ks_2samp

from jdc_cli.pursuit.dictionary import Dictionary
from jdc_cli.pursuit.matching import matching_pursuit
from jdc_cli.pursuit.priors import ridge
from jdc_cli.pursuit.probabilistic import Selection, probabilistic_pursuit
from jdc_cli.pursuit.race import Race
from tests import literal_pursuit as literal

LENGTH, SCALES, BETA, DRAWS = 128, (8, 32), 0.6, 4000
DICTIONARY = Dictionary(LENGTH, SCALES)
SIGNAL = np.random.default_rng(0).standard_normal(LENGTH)
MATCHES, BEST = literal.plane(SIGNAL, SCALES, range(0, LENGTH, 4))
ACCEPTED = MATCHES >= BETA * BEST
PRIOR = np.random.default_rng(1).random(MATCHES.shape) ** 4
PRIOR /= PRIOR.sum()


def first_atoms(prior, selection, count=DRAWS):
    """What the prior would take first, in many independent trials."""
    race = Race(LENGTH, SCALES, selection, 1, shared_path=True, measure="log-waiting")
    priors = np.broadcast_to(prior, (count, 1, *prior.shape))
    return np.array(list(race.run(np.tile(SIGNAL, (count, 1)), priors, np.random.default_rng(2)))).ravel()


def pursue(signal, prior, count, **selection):
    rng = np.random.default_rng(0)
    return probabilistic_pursuit(DICTIONARY, signal, prior, Selection(**selection), rng, max_atoms=count)


def test_waiting_times_and_atoms_match_theorem_3_and_a_literal_sampler():
    atoms, rng, p = first_atoms(PRIOR, Selection(BETA)), np.random.default_rng(3), PRIOR[ACCEPTED].sum()
    waits, points = np.transpose([literal.draw_until_accepted(PRIOR, ACCEPTED, rng) for _ in range(DRAWS)])
    assert 0.05 < p < 0.5
    assert atoms["waiting_time"].mean() == pytest.approx(1 / p, rel=0.05)
    assert ks_2samp(atoms["waiting_time"], waits).pvalue > 0.01
    assert ks_2samp(atoms["coefficient"].round(2), MATCHES.flat[points].round(2)).pvalue > 0.01


def test_the_expected_wait_is_exact_and_comes_with_the_best_atom_allowed():
    prior = PRIOR * (MATCHES < 0.9 * BEST)
    (atom,) = first_atoms(prior, Selection(BETA, sampled=False), 1)
    assert atom["waiting_time"] == pytest.approx(prior.sum() / prior[ACCEPTED].sum())
    assert atom["coefficient"] == pytest.approx(MATCHES[prior > 0].max(), rel=1e-4)


def test_a_graded_threshold_averages_the_chance_over_log_uniform_betas():
    (atom,) = first_atoms(PRIOR, Selection(0.1, sampled=False, graded=True), 1)
    chances = [PRIOR[beta * BEST <= MATCHES].sum() for beta in np.geomspace(0.1, 1, 4000)]
    assert 1 / atom["waiting_time"] == pytest.approx(np.mean(chances), rel=1e-3)


def test_time_averaging_uses_the_set_of_equation_6_2():
    signal, rows = np.random.default_rng(5).standard_normal(320), range(80)
    matches, _ = literal.plane(signal, SCALES, range(0, 320, 4))
    weights = np.exp(-0.5 * (np.subtract.outer(rows, rows) / 3) ** 2)
    averaged = matches**2 @ (weights / weights.sum(axis=0))
    race = Race(320, SCALES, Selection(0.7, sampled=False, averaging=3.0), 1, True, "log-waiting")
    (atoms,) = race.run(signal[None], np.ones((1, 1, *matches.shape)), np.random.default_rng(0))
    assert 1 / atoms["waiting_time"].item() == pytest.approx(np.mean(averaged >= 0.7**2 * averaged.max()))


def test_time_averaging_takes_a_frame_of_more_rows_than_memory_could_pair():
    dictionary, rng = Dictionary(1 << 17, (8,)), np.random.default_rng(0)
    signal = rng.standard_normal(dictionary.length)
    signal[1000] += 100  # the best match, but brief
    signal[90_000:90_400] += 15 * np.cos(np.pi / 2 * np.arange(400))
    prior, selection = np.ones((9, dictionary.length)), Selection(0.99, cap=1e9, averaging=30.0)
    (atom,), _ = probabilistic_pursuit(dictionary, signal, prior, selection, rng, max_atoms=1)
    assert matching_pursuit(dictionary, signal, max_atoms=1)[0]["position"] == 1000
    assert 90_000 < atom["position"] < 90_400


def test_the_bound_of_theorem_2_holds():
    noise, delta = np.zeros(MATCHES.shape, bool), 0.03
    noise[18:] = True  # above a quarter of the rate, on the lattice of either scale
    prior = np.where(noise, delta / noise.sum(), (1 - delta) / (~noise).sum())
    share = np.mean(first_atoms(prior, Selection(BETA))["frequency"] > 17.5 / 64)
    assert share == pytest.approx(prior[ACCEPTED & noise].sum() / prior[ACCEPTED].sum(), abs=0.008)
    assert 0 < share <= delta / prior[ACCEPTED].sum()


def test_with_a_right_prior_signal_atoms_come_before_noise_atoms_more_often():
    dictionary, rng, firsts = Dictionary(256, (32, 128)), np.random.default_rng(4), []
    prior = 1e-4 + ridge(dictionary, np.full(16, 0.125), 0.003)
    for _ in range(100):
        signal = 2.5 * literal.real_atom(256, 128, 128, 0.125) + rng.standard_normal(256)
        guided, _ = probabilistic_pursuit(dictionary, signal, prior, Selection(0.6), rng, max_atoms=1)
        firsts.append([guided[0], matching_pursuit(dictionary, signal, max_atoms=1)[0][0]])
    atoms = np.array(firsts)
    guided, plain = np.mean((abs(atoms["frequency"] - 0.125) < 0.01) & (abs(atoms["position"] - 128) <= 64), axis=0)
    assert guided > plain + 0.25


def test_energy_is_conserved():
    atoms, residual = pursue(SIGNAL, PRIOR, 200, refine=True)
    assert np.sum(atoms["coefficient"] ** 2) + residual @ residual == pytest.approx(SIGNAL @ SIGNAL)
    assert residual @ residual < 1e-3


@pytest.mark.parametrize("prior", [np.zeros_like(PRIOR), PRIOR * (MATCHES < 0.2 * BEST)], ids=["no mass", "wrong"])
def test_a_prior_that_does_not_fit_falls_back_or_stops(prior):
    (atom,), _ = pursue(SIGNAL, prior, 1, cap=50.0)
    assert (atom["fell_back"], atom["waiting_time"], atom["coefficient"]) == (True, 50, pytest.approx(BEST, rel=1e-4))
    assert len(pursue(SIGNAL, prior, 5, fall_back=False)[0]) == 0


def test_on_a_shared_path_every_prior_faces_the_residuals_of_matching_pursuit():
    race = Race(LENGTH, SCALES, Selection(BETA, sampled=False), 3, shared_path=True, measure="log-waiting")
    (atoms,) = race.run(SIGNAL[None], np.array([[PRIOR[::-1], PRIOR]]), np.random.default_rng(0))
    matches, best = literal.plane(matching_pursuit(DICTIONARY, SIGNAL, max_atoms=2)[1], SCALES, range(0, LENGTH, 4))
    assert 1 / atoms["waiting_time"][1, 2] == pytest.approx(PRIOR[matches >= BETA * best].sum(), rel=0.02)


def test_the_distance_is_counted_in_bins_from_the_priors_peak():
    prior = ridge(DICTIONARY, np.full(32, 10 / 64), 2 / 64)
    (atom,), _ = pursue(literal.real_atom(LENGTH, 32, 32, 13 / 64), prior, 1, beta=0.99)
    assert (atom["frequency"], atom["distance"]) == (13 / 64, 3)
