import numpy as np
import pytest
from scipy.signal import welch

from jdc_cli.datasets.vcv.synthesiser import RATE_HZ, draw_utterance, synthesise


def test_the_synthesiser_is_frozen():
    """Published accuracies rest on it. If this fails, they must all be measured again."""
    rng = np.random.default_rng(0)
    words = [("female", "aa", "b"), ("male", "ih", "d"), ("male", "aa", "g"), ("female", "ih", "g")]
    roughness = [np.abs(np.diff(synthesise(draw_utterance(*word, rng)))).sum() for word in words]
    np.testing.assert_allclose(roughness, [1573.6246, 707.9794, 1173.0044, 1274.3882], rtol=1e-6)


@pytest.mark.parametrize("vowel", ["aa", "ih"])
def test_the_vowel_has_its_energy_at_the_drawn_formants(vowel):
    word = draw_utterance("male", vowel, "d", np.random.default_rng(1))
    start, stop = (word.boundaries_s[:2] * RATE_HZ).astype(int)
    hz, power = welch(np.diff(synthesise(word)[start:stop]), RATE_HZ, nperseg=128, nfft=2048)
    for formant in word.formants_hz[:2]:
        near = np.abs(hz - formant) < 150
        assert abs(hz[near][power[near].argmax()] - formant) < 70


def test_the_closure_is_quiet_and_its_times_do_not_depend_on_the_consonant():
    words = [draw_utterance("female", "aa", consonant, np.random.default_rng(2)) for consonant in "bdg"]
    for word in words:
        np.testing.assert_array_equal(word.boundaries_s, words[0].boundaries_s)
        signal = synthesise(word)
        closure, release = (word.boundaries_s[2:4] * RATE_HZ).astype(int)
        assert np.mean(signal**2) == pytest.approx(1)
        assert np.mean(signal[closure:release] ** 2) < 0.05
