"""What classifiers of waveforms refuse, and the least that they take."""

import numpy as np
import pytest

from jdc_cli.classifiers import Auto, LogMelSVM
from jdc_cli.errors import InputError

LABELS = np.arange(4) % 2


def tones(samples):
    return np.sin(np.outer(0.5 + 2 * LABELS, np.arange(samples)))


def fitted(kind, X=None, rate_hz=8000, **keywords):
    return kind(rate_hz=rate_hz).fit(
        tones(200) if X is None else X, LABELS, channels=[[1.0]], noise_power=0.01, **keywords
    )


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"X": [np.ones(200)] * 3 + [np.ones(90)]}, "rows of one length"),
        ({"X": ["a.wav"] * 4}, "must be numbers"),
        ({"X": 1j * tones(200)}, "complex"),
        ({"X": tones(200)[0]}, "a row of samples for each"),
        ({"X": tones(10)}, "too short"),
        ({"rate_hz": -8000}, "rate_hz is"),
        ({"rate_hz": np.nan}, "rate_hz is"),
        ({"noise_spectrum": np.zeros(151)}, "zero throughout"),
        ({"noise_spectrum": np.ones(65)}, "shorter than a clip"),
    ],
)
def test_bad_input_is_named(case, message):
    with pytest.raises(InputError, match=message):
        fitted(Auto, **case)


@pytest.mark.parametrize("kind", [Auto, LogMelSVM])
def test_the_shortest_recordings_are_classified(kind):
    recordings = tones(33) + 0.1 * np.random.default_rng(0).standard_normal((4, 33))
    assert list(fitted(kind, tones(33), noise_spectrum=np.ones(17)).predict(recordings)) == list(LABELS)


@pytest.mark.parametrize("samples", [200, 600])
def test_log_mel_svm_refuses_a_length_that_it_was_not_trained_for(samples):
    with pytest.raises(InputError, match=f"{samples} samples .* trained for 300"):
        fitted(LogMelSVM).predict(tones(samples))
