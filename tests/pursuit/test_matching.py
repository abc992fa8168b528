import numpy as np
import pytest

from jdc_cli.pursuit.atoms import ATOM, resynthesise
from jdc_cli.pursuit.decomposition import Guide, Track, decompose
from jdc_cli.pursuit.dictionary import Dictionary, dyadic_scales
from jdc_cli.pursuit.matching import matching_pursuit
from jdc_cli.pursuit.probabilistic import Selection
from jdc_cli.pursuit.tracks import extract_tracks
from tests import literal_pursuit as literal

SHAPE = ["scale", "position", "frequency"]


def summed(atoms, length):
    return sum(a["coefficient"] * literal.real_atom(length, *a[SHAPE].item(), a["phase"]) for a in atoms)


@pytest.mark.parametrize("refine", [False, True])
def test_energy_is_conserved_and_the_residual_is_that_of_a_resynthesis(refine):
    signal = np.random.default_rng(0).standard_normal(256)
    atoms, residual = matching_pursuit(Dictionary(256, dyadic_scales(2, 128)), signal, max_atoms=150, refine=refine)
    assert np.sum(atoms["coefficient"] ** 2) + residual @ residual == pytest.approx(signal @ signal, rel=1e-12)
    np.testing.assert_allclose(signal - summed(atoms, 256), residual, atol=1e-4)
    np.testing.assert_allclose(signal - resynthesise(atoms, 256), residual, atol=1e-10)


def test_each_atom_is_the_best_of_the_whole_dictionary():
    """So the patches that update the inner products are right, at 0 Hz, at Nyquist and around the period too."""
    residual, scales = np.random.default_rng(1).standard_normal(64) + 0.5, (2, 8, 32)
    for atom in matching_pursuit(Dictionary(64, scales), residual, max_atoms=12)[0]:
        best = max(literal.match(residual, *each) for each in literal.lattice(64, scales))
        assert atom["coefficient"] == pytest.approx(best, rel=5e-3)
        residual = residual - summed([atom], 64)


def test_planted_atoms_are_recovered():
    planted = [(256, 512, 40 / 512, 0.5, 3.0), (16, 1200, 9 / 32, -2.0, 2.0), (64, 1696, 50 / 128, 1.0, 1.0)]
    signal = sum(size * literal.real_atom(2048, *atom) for *atom, size in planted)
    atoms, residual = matching_pursuit(Dictionary(2048, dyadic_scales(16, 512)), signal, max_atoms=3)
    np.testing.assert_allclose(atoms[[*SHAPE, "phase", "coefficient"]].tolist(), planted, atol=1e-4)
    assert residual @ residual < 1e-8


def test_refinement_finds_an_atom_off_the_lattice():
    signal = literal.real_atom(1024, 90, 437, 0.1234, 1.0)
    (atom,), _ = matching_pursuit(Dictionary(1024, dyadic_scales(16, 256)), signal, max_atoms=1, refine=True)
    np.testing.assert_allclose(atom[[*SHAPE, "coefficient"]].item(), (90, 437, 0.1234, 1), rtol=5e-3)


@pytest.mark.parametrize("level", [1e-12, 1, 1e12])
def test_it_converges_far_below_single_precision_at_any_level(level):
    signal = level * np.random.default_rng(2).standard_normal(64)
    _, residual = matching_pursuit(Dictionary(64, (4, 16)), signal, max_atoms=1500)
    assert np.linalg.norm(residual) < 1e-8 * np.linalg.norm(signal)


def test_blocks_reach_the_target_together_and_spend_nothing_on_a_quiet_stretch():
    signal = np.random.default_rng(3).standard_normal(6000) * np.repeat([1, 1e-3, 0.5], 2000)
    signal += 30 * literal.real_atom(6000, 64, 1000, 0.1)  # on the edge between two blocks
    residual = signal.copy()
    atoms = np.concatenate(list(decompose(residual, (16, 64), residual_db=-15, block=500)))
    assert 10 * np.log10(residual @ residual / (signal @ signal)) == pytest.approx(-15.03, abs=0.03)
    assert not np.any((atoms["position"] >= 2000) & (atoms["position"] < 4000))
    np.testing.assert_allclose(resynthesise(atoms, 7000)[:6000], signal - residual, atol=1e-9)
    at_once, _ = matching_pursuit(Dictionary(6000, (16, 64)), signal, max_atoms=6000, energy=0.9684 * signal @ signal)
    assert len(atoms) < 1.05 * len(at_once)


def test_an_evolving_prior_learns_where_a_tone_is():
    def waits(evolves):
        guide = Guide(Selection(sampled=False, cap=1e6), [], 0.002, evolves, np.random.default_rng(0))
        return [atoms["waiting_time"][0] for atoms in decompose(np.sin(0.7 * np.arange(8192)), (256,), guide=guide)]

    assert waits(True)[-1] < waits(True)[0] / 20
    assert set(waits(False)) == {1e6}


def test_tracks_follow_two_glides_through_clutter():
    rng, times = np.random.default_rng(4), np.arange(0, 16000, 200)
    glides = [Track(times, np.linspace(0.05, 0.12, 80)), Track(times[20:], np.linspace(0.3, 0.25, 60))]
    atoms = np.zeros(240, ATOM)
    atoms["scale"], atoms["coefficient"] = 400, 1
    atoms["position"] = np.r_[glides[0].times, glides[1].times, rng.integers(16000, size=100)]
    atoms["frequency"] = np.r_[glides[0].frequencies, glides[1].frequencies, rng.uniform(0, 0.5, 100)]
    for found, glide in zip(extract_tracks(atoms, 2, 0.003, 800), glides, strict=True):
        assert set(glide.times) <= set(found.times)
        np.testing.assert_allclose(found.frequencies, np.interp(found.times, *glide), atol=0.006)
