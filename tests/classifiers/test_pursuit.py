import numpy as np
import pytest
from pydantic import ValidationError

from jdc_cli.classifiers import Pursuit
from jdc_cli.classifiers.settings.pursuit import PursuitSettings
from jdc_cli.datasets.settings.vcv import VcvSettings
from jdc_cli.errors import InputError

WORDS = VcvSettings().open().draw(60, np.random.default_rng(5))
SIGNALS, NAMES = WORDS.read(slice(None)), np.array(["aba", "ada", "aga"])[WORDS.labels]


def formants(names=NAMES, **keys):
    return Pursuit(rate_hz=16000, models="formants", **keys).fit(SIGNALS, names, channels=[[1.0]], noise_power=0)


def accuracy(**keys):
    return np.mean(formants(**keys).predict(SIGNALS, **WORDS.facts) == NAMES)


def glides(labels, rng):
    """Rising or falling through one band, so that only the order in time tells them apart."""
    frequencies = 0.15 + np.outer(2 * labels - 1, np.linspace(-0.08, 0.08, 2048))
    return np.hanning(2048) * np.sin(2 * np.pi * (np.cumsum(frequencies, axis=1) + rng.random((len(labels), 1))))


def test_the_default_formant_settings_beat_the_literal_method():
    assert accuracy() > max(0.75, accuracy(literal=True) + 0.15)


def test_the_parts_add_up_to_the_pooled_score():
    parts = [formants(parts=(part,)) for part in ("F1-to", "F1-from", "F2-to", "F2-from")]
    scores = [each.class_scores(SIGNALS, **WORDS.facts) for each in (formants(), *parts)]
    np.testing.assert_allclose(scores[0], sum(scores[1:]))
    np.testing.assert_allclose(formants(stop_lead=1e-9).class_scores(SIGNALS, **WORDS.facts)[:3], scores[1][:3])


def test_silence_ties_every_class():
    assert formants().tied_classes(0 * SIGNALS, **WORDS.facts).all()
    assert formants().tied_classes(SIGNALS, **WORDS.facts).sum() == len(SIGNALS)


def test_sampled_waits_depend_on_neither_gain_nor_batch():
    fitted, facts = formants(literal=True), {name: rows[2:5] for name, rows in WORDS.facts.items()}
    first = fitted.class_scores(SIGNALS[:5], **{name: rows[:5] for name, rows in WORDS.facts.items()})
    np.testing.assert_allclose(fitted.class_scores(1024 * SIGNALS[2:5], **facts), first[2:])


@pytest.mark.parametrize("models", ["learned", "induced"])
def test_trained_models_classify_at_any_length_gain_and_onset(models):
    rng, labels = np.random.default_rng(0), np.arange(8) % 2
    fitted = Pursuit(models=models).fit(glides(labels, rng), labels, channels=[[1, 0.3]], noise_power=[0.01, 0.1])
    for before, after, gain in [(0, 0, 1), (5000, 300, 1e-6), (77, 9000, 1e6)]:
        received = np.pad(glides(labels, rng), [(0, 0), (before, after)])
        received = gain * (received + 0.1 * rng.standard_normal(received.shape))
        assert list(fitted.predict(received)) == list(labels)
    assert np.isfinite(fitted.class_scores(np.zeros((1, 3)))).all()
    assert hasattr(fitted, "predict_proba") == (models == "learned")
    if models == "learned":
        assert fitted.predict_proba(received)[np.arange(8), labels].min() > 0.7


def test_formant_models_say_what_they_lack():
    with pytest.raises(InputError, match="transition_times_s"):
        formants().predict(SIGNALS)
    with pytest.raises(InputError, match="named after b, d and g"):
        formants(np.array(["cat", "dog", "bird"])[WORDS.labels])


def test_only_formant_models_are_given_the_truth():
    assert PursuitSettings().oracle_facts() == PursuitSettings(models="induced", literal=True).oracle_facts() == ()
    assert set(PursuitSettings(literal=True).oracle_facts()) == set(WORDS.facts)


@pytest.mark.parametrize(
    "keys",
    [
        {"atoms": 3},
        {"literal": True, "models": "learned"},
        {"literal": True, "frame_s": 0.01},
        {"literal": True, "priors": "empirical"},
        {"models": "induced", "parts": "F1-to"},
    ],
)
def test_keys_that_could_not_take_effect_are_refused(keys):
    with pytest.raises(ValidationError, match=list(keys)[-1]):
        PursuitSettings(**keys)
