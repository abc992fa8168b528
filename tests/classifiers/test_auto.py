"""`auto` on recordings unlike its training examples, and its parts against plain formulas. All sounds are synthetic."""

from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy import signal, stats
from scipy.special import logsumexp, softmax

from jdc_cli.classifiers.auto.chains import DEGREES_OF_FREEDOM, Chains, Design, Mixtures
from jdc_cli.classifiers.auto.classifier import Auto
from jdc_cli.classifiers.auto.event import Events
from jdc_cli.classifiers.auto.floor import noise_floor
from jdc_cli.classifiers.auto.vote import train_vote
from jdc_cli.deploy.state import decode, encode
from jdc_cli.errors import InputError
from jdc_cli.features.spectrogram import mel_bands, power_spectrogram, short_time_spectra

SAMPLES, DEVIATION = 2400, 0.3
TRUTH = np.arange(45) % 3


def calls(labels, rng, samples=SAMPLES):
    """A rise, a fall and a warble. They share a range of pitch, so a mean spectrum hardly tells them apart."""
    time = np.linspace(0, 1, samples)
    contours = np.array([time - 0.5, 0.5 - time, 0.4 * np.sin(4 * np.pi * time)])
    pitches = rng.uniform(0.07, 0.1, (len(labels), 1)) * (1 + 0.4 * contours[labels])
    angles = 2 * np.pi * np.cumsum(pitches, axis=1)
    return (np.sin(angles) + 0.5 * np.sin(2 * angles)) * signal.windows.tukey(samples, 0.3)


def echoes(count, rng):
    return np.eye(60)[0] + 0.12 * rng.standard_normal((count, 60)) * np.exp(-np.arange(60) / 20)


def received(labels, rng, samples=SAMPLES):
    wet = signal.fftconvolve(calls(labels, rng, samples), echoes(len(labels), rng), axes=1)
    return np.pad(wet, [(0, 0), (samples // 4, samples // 4)])


def train(labels, samples=SAMPLES, rate_hz=8000, channels=6, noise_power=DEVIATION**2, **keywords):
    rng = np.random.default_rng(0)
    clips, examples = calls(labels, rng, samples), echoes(channels, rng)
    return Auto(rate_hz=rate_hz).fit(clips, labels, channels=examples, noise_power=noise_power, **keywords)


def hiss(shape):
    return DEVIATION * np.random.default_rng(2).standard_normal(shape)


def noisy(sounds):
    return sounds + hiss(sounds.shape)


@pytest.fixture(scope="module")
def auto():
    return train(np.arange(18) % 3, noise_power=DEVIATION**2 * np.array([0.3, 1, 3]))


@pytest.fixture(scope="module")
def sounds():
    return received(TRUTH, np.random.default_rng(1))


CONDITIONS = {
    "as trained": noisy,
    "late in a long recording": lambda x: noisy(np.pad(x, [(0, 0), (20_000, 3000)])),
    "cut short": lambda x: noisy(x[:, 700:2900]),
    "no noise": lambda x: x,
    "red noise": lambda x: x + signal.lfilter([0.5], [1, -0.95], hiss(x.shape)),
    "hum and an offset": lambda x: noisy(x) + 3 + 2 * np.sin(0.1 * np.arange(x.shape[1])),
    "padded with digital silence": lambda x: np.pad(noisy(x), [(0, 0), (0, 6000)]),
    "16-bit integers": lambda x: (5000 * noisy(x)).astype(np.int16),
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_it_copes_with_a_recording_that_is(auto, sounds, condition):
    assert np.mean(auto.predict(CONDITIONS[condition](sounds)) == TRUTH) >= 0.9


@pytest.mark.parametrize("gain", [1e-30, 1e30])
def test_gain_changes_no_probability(auto, sounds, gain):
    recordings, noise = noisy(sounds[:6]), hiss(8000)
    assert auto.predict_proba(gain * recordings) == pytest.approx(auto.predict_proba(recordings), abs=1e-3)
    given = auto.predict_proba(gain * recordings, gain * noise)
    assert given == pytest.approx(auto.predict_proba(recordings, noise), abs=1e-3)
    assert list(given.argmax(axis=1)) == list(TRUTH[:6])


@pytest.mark.parametrize("recording", [np.arange(2), np.eye(1, 5000, 9)[0]])
def test_a_click_still_gets_probabilities(auto, recording):
    assert auto.predict_proba(recording[None]).sum() == pytest.approx(1)


@pytest.mark.parametrize("recording", [np.zeros(1), np.zeros(5000), np.ones(7)])
def test_digital_silence_gets_the_priors(auto, recording):
    assert auto.predict_proba(recording[None])[0] == pytest.approx([1 / 3] * 3)


def test_a_noise_sample_is_one_channel_and_counts_only_if_it_varies(auto, sounds):
    recordings = noisy(sounds[:2])
    assert np.array_equal(auto.predict_proba(recordings, np.ones(4000)), auto.predict_proba(recordings))
    for noise in (hiss((4000, 2)), 0.01, []):
        with pytest.raises(InputError, match="noise has the shape"):
            auto.predict(recordings, noise)


def test_it_is_less_sure_of_noise_than_of_calls(auto, sounds):
    of_noise, of_calls = (auto.predict_proba(x).max(axis=1).mean() for x in (hiss(sounds.shape), noisy(sounds)))
    assert of_noise < 0.75 < 0.9 < of_calls


def test_its_state_needs_no_pickle(auto, sounds):
    arrays, recordings = {}, noisy(sounds[:3])
    assert np.array_equal(
        decode(encode(auto, arrays), arrays).predict_proba(recordings), auto.predict_proba(recordings)
    )


@pytest.mark.parametrize(
    "case",
    [
        {"labels": np.arange(3), "channels": 1},
        {"labels": np.arange(6) % 3, "rate_hz": 192_000, "samples": 600},
        {"labels": np.arange(6) % 3, "rate_hz": 250, "noise_power": 0},
        {
            "labels": np.r_[np.zeros(200, int), 1, 1, 2, 2],
            "groups": np.r_[np.zeros(199), 1, 0, 1, 0, 1],
            "samples": 600,
        },
    ],
    ids=["one clip and one channel", "3 ms of ultrasound", "infrasound and no noise", "one group is nearly a class"],
)
def test_it_learns_from(case):
    recordings = noisy(3 * received(TRUTH, np.random.default_rng(1), case.get("samples", SAMPLES)))
    least = 0.8 if len(case["labels"]) > 3 else 0.6  # One clip cannot show that its pitch is not what matters.
    assert np.mean(train(**case).predict(recordings) == TRUTH) >= least


def test_a_sound_that_fills_the_recording_is_not_taken_for_coloured_noise():
    rng, labels = np.random.default_rng(0), np.arange(16) % 2

    def rumbles(tilts):
        return np.array([signal.lfilter([1], [1, -0.2 - 0.5 * tilt], rng.standard_normal(SAMPLES)) for tilt in tilts])

    white = np.ones(SAMPLES // 2 + 1)
    auto = Auto().fit(rumbles(labels), labels, channels=[[1.0]], noise_power=DEVIATION**2, noise_spectrum=white)
    assert list(auto.predict(noisy(rumbles(labels)))) == list(labels)


def test_the_floor_beneath_a_loud_sound_is_the_noise_spectrum():
    rng = np.random.default_rng(0)
    recordings = signal.lfilter([1], [1, -0.7], rng.standard_normal((20, 12_000)))
    recordings[:, 3000:9000] += 30 * calls(TRUTH[:20], rng, 6000)
    floor = noise_floor(power_spectrogram(recordings, 512, 128), lines=False).mean(axis=(0, 1))
    expected = np.abs(signal.freqz([1], [1, -0.7], 257, include_nyquist=True)[1]) ** 2
    assert np.abs(10 * np.log10(floor / expected)).max() < 1.5


def test_longer_frames_keep_the_units_of_the_noise():
    noise = np.random.default_rng(0).standard_normal((20, 12_000))
    events = Events(short_time_spectra(noise, 512, 128), mel_bands(96, 512, 8000))
    assert events.fine_bands.mean() == pytest.approx(1, abs=0.03)


def test_a_chain_scores_the_best_of_all_its_paths():
    rng, states, frames = np.random.default_rng(0), 2, 5
    means, levels = rng.standard_normal((3 * states + 1, 2, 2)), 1.5 * rng.standard_normal((frames, 2))
    whiteners = np.concatenate([np.broadcast_to(np.eye(2)[:, None, None], (2, *means.shape)), -means[None]])
    chains = Chains(Design(2, 2, 0, states, 2, 2), np.eye(2), Mixtures(whiteners, np.zeros(means.shape[:2])))
    densities = logsumexp(
        [[stats.multivariate_t(mean, df=DEGREES_OF_FREEDOM).logpdf(levels) for mean in state] for state in means],
        axis=1,
    )
    paths = [path for path in combinations_with_replacement(range(states + 2), frames) if {1, 2} <= set(path)]
    best = np.array(
        [
            max(densities[np.array([-1, first, first + 1, -1])[list(path)], range(frames)].sum() for path in paths)
            for first in range(0, 3 * states, states)
        ]
    )
    assert chains.scores(levels[None])[0] == pytest.approx((best - best.mean()) / np.sqrt(best.std() + 2), abs=1e-4)


def test_the_vote_recovers_true_probabilities_and_ignores_a_guesser():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=5000)
    # With unit Gaussian noise about one-hot means, the observations are themselves the log-likelihoods.
    first, second = np.eye(4)[labels] + rng.standard_normal((2, 5000, 4))
    scores = {"first": 100 * first, "second": second / 100, "guesser": rng.standard_normal((5000, 4))}
    found = softmax(train_vote(scores, labels, len(labels)).log_likelihoods(scores), axis=1)
    assert np.abs(found - softmax(first + second, axis=1)).mean() < 0.015
