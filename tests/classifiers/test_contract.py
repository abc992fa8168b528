"""What every classifier promises, on each kind of input that it declares. A new kind is covered once it exists."""

import pickle
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest
from scipy.signal import convolve
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from jdc_cli import classifiers
from jdc_cli.arrays import fit_length
from jdc_cli.classifiers.settings import TunedSettings
from jdc_cli.classifiers.settings.anderson import RbfSettings
from jdc_cli.errors import InputError
from jdc_cli.kinds import kinds_of

NAMES = np.array(["whale", "boat", "no"])
RATE_HZ = 8000.0
TESTS = 60
# Short searches, which still run the folds.
QUICK = {RbfSettings: {"beta": [0.5, 1.0], "C": [10]}, TunedSettings: {"folds": 2}}


@dataclass(frozen=True)
class Data:
    clean: np.ndarray
    labels: np.ndarray
    channels: np.ndarray
    noise_power: float
    received: np.ndarray
    truth: np.ndarray


def clean_signals(form, labels, rng):
    """Three classes that any method can tell apart."""
    if form == "images":
        patterns = np.array([np.eye(4), np.outer([0, 1, 0, 0], np.ones(4)), np.outer(np.ones(4), [1, 0, 0, 1])])
        return patterns[labels] + 0.1 * rng.standard_normal((len(labels), 4, 4))
    length, cycles = (2048, [64, 192, 448]) if form == "waveforms" else (16, [1, 3, 6])
    time = np.arange(length) / length
    tones = np.cos(2 * np.pi * np.array(cycles)[labels, None] * time) * np.exp(-3 * time)
    return tones + 0.05 * rng.standard_normal(tones.shape)


def responses(form, count, rng):
    direct = np.outer([0, 1, 0], [0, 1, 0]) if form == "images" else np.eye(4)[0]
    return direct + 0.1 * rng.standard_normal((count, *direct.shape))


@cache
def draw(form, each=8):
    rng, deviation = np.random.default_rng(0), 0.03
    labels, truth = np.arange(3 * each) % 3, np.arange(TESTS) % 3
    clean, channels = clean_signals(form, labels, rng), responses(form, 6, rng)
    pairs = zip(clean_signals(form, truth, rng), responses(form, TESTS, rng), strict=True)
    received = np.array([convolve(signal, response) for signal, response in pairs])
    if form == "waveforms":  # Unless told otherwise, they expect a recording half as long again as a clip.
        received = fit_length(received, clean.shape[1] * 3 // 2)
    received += deviation * rng.standard_normal(received.shape)
    return Data(clean, NAMES[labels], channels, deviation**2, received, NAMES[truth])


def in_view(data, form):
    """Waveforms as the runner hands them to a classifier of this form of input."""
    if form in ("waveforms", "signals", "images"):
        return data
    window = data.received.shape[1]

    def bins(signals):
        return np.fft.rfft(signals, window)[:, 1:9]

    def energies(signals, total=form == "energies-and-total"):
        bands = np.abs(bins(signals)) ** 2
        return np.column_stack([bands, np.sum(signals**2, axis=1)]) if total else bands

    clean = bins(data.clean) if form == "bins" else energies(data.clean)
    channels, noise_power = energies(data.channels, total=False), window * data.noise_power
    return Data(clean, data.labels, channels, noise_power, energies(data.received), data.truth)


@dataclass(frozen=True)
class Case:
    settings: object
    form: str

    def build(self):
        estimator = self.settings.build()
        known = {"rate_hz": RATE_HZ, "domain": "samples" if self.form in ("signals", "images") else "energies"}
        return estimator.set_params(**{key: value for key, value in known.items() if key in estimator.get_params()})

    def fit(self, data, estimator=None, **keywords):
        data, estimator = in_view(data, self.form), estimator or self.build()
        return estimator.fit(data.clean, data.labels, channels=data.channels, noise_power=data.noise_power, **keywords)

    def predict(self, data, fitted=None):
        return (fitted or self.fit(data)).predict(in_view(data, self.form).received)

    def accuracy(self, data):
        return np.mean(self.predict(data) == data.truth)


def all_cases():
    kinds = kinds_of("classifier")
    variants = [(name, {}) for name in kinds] + [
        ("expected-svm", {"dependent": True}),
        ("sklearn", {"training": "clean"}),
    ]
    for name, keys in variants:
        quick = {key: value for base in QUICK if issubclass(kinds[name], base) for key, value in QUICK[base].items()}
        settings = kinds[name](**quick, **keys)
        if settings.oracle_facts():
            continue  # It learns from a simulation's truth, which these data do not have.
        forms = [settings.view()]
        if settings.view() == "features":
            by_domain = {"energies": ["energies"], "samples": ["signals"] + ["images"] * (name != "cabrelli")}
            forms = [form for domain in settings.domains for form in by_domain[domain]]
        yield from (pytest.param(Case(settings, form), id="-".join([name, *keys, form])) for form in forms)


@pytest.fixture(scope="module", params=list(all_cases()))
def case(request):
    return request.param


@pytest.fixture(scope="module")
def data(case):
    return draw(case.form)


@pytest.fixture(scope="module")
def fitted(case, data):
    return case.fit(data)


def test_it_tells_three_named_classes_apart(case, data, fitted):
    assert list(fitted.classes_) == sorted(NAMES)
    assert np.mean(case.predict(data, fitted) == data.truth) >= least_accuracy(case)


def least_accuracy(case):
    return 0.5 if case.settings.kind == "cabrelli" else 0.8  # Blind deconvolution whitens away the tones themselves.


def test_units_do_not_matter(case, data, fitted):
    gain = 1 if case.settings.kind == "agnostic-svm" else 1e-3  # It alone is never told the channel's gain.
    level = 1e6
    scaled = replace(
        data,
        clean=level * data.clean,
        channels=gain * data.channels,
        noise_power=(level * gain) ** 2 * data.noise_power,
        received=level * gain * data.received,
    )
    assert list(case.predict(scaled)) == list(case.predict(data, fitted))


def test_fewer_signals_than_features(case):
    assert case.accuracy(draw(case.form, each=2)) >= least_accuracy(case) - 0.25


def test_duplicate_signals(case):
    few = draw(case.form, each=3)
    doubled = replace(few, clean=few.clean.repeat(2, axis=0), labels=few.labels.repeat(2))
    assert case.accuracy(doubled) >= least_accuracy(case) - 0.25


def test_shuffled_labels_give_chance(case):
    """One shuffle may happen to name a whole cluster rightly, so the three rotations of its names are averaged."""
    few, shuffle = draw(case.form, each=3), np.random.default_rng(1).permutation(9) % 3
    accuracies = [case.accuracy(replace(few, labels=NAMES[(shuffle + turn) % 3])) for turn in range(3)]
    assert np.mean(accuracies) == pytest.approx(1 / 3, abs=0.15)


def test_clone_pipeline_and_pickle(case, data, fitted):
    expected, view = list(case.predict(data, fitted)), in_view(data, case.form)
    assert list(case.predict(data, pickle.loads(pickle.dumps(fitted)))) == expected
    pipeline = make_pipeline(FunctionTransformer(), clone(fitted))
    step = pipeline.steps[-1][0]
    pipeline.fit(
        view.clean, view.labels, **{f"{step}__channels": view.channels, f"{step}__noise_power": view.noise_power}
    )
    assert list(pipeline.predict(view.received)) == expected
    assert getattr(classifiers, type(fitted).__name__) is type(fitted)


def test_a_prediction_does_not_depend_on_the_others_in_its_batch(case, data, fitted):
    assert list(case.predict(replace(data, received=data.received[4:7]), fitted)) == list(
        case.predict(data, fitted)[4:7]
    )


def test_bad_input_is_refused(case, data, fitted):
    with pytest.raises(NotFittedError):
        case.predict(data, case.build())
    with pytest.raises(InputError, match="one class"):
        case.fit(replace(data, labels=np.full(len(data.labels), "whale")))
    with pytest.raises(InputError, match="NaN"):
        case.predict(replace(data, received=data.received * np.nan), fitted)
