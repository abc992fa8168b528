import numpy as np
import pytest

from jdc_cli.datasets.settings.theses import BowheadSettings, TrumpetSettings
from jdc_cli.experiment.loading import Override, load_experiment
from jdc_cli.seeds import Seeds
from tests.sounds import class_folders


def spectra(dataset):
    clips = dataset.training_set(Seeds())
    return np.fft.rfftfreq(dataset.shape[0], 1 / dataset.rate_hz), np.abs(np.fft.rfft(clips.read(slice(None))))


def test_bowhead_notes_follow_the_description():
    dataset = BowheadSettings().open()
    hertz, amplitudes = spectra(dataset)
    assert dataset.synthetic
    spreads = []
    for label, expected in enumerate([(163, 258), (207, 588)]):
        notes = amplitudes[dataset.labels == label]
        first = hertz[notes.mean(axis=0).argmax()]
        second = hertz[(notes.mean(axis=0) * (np.abs(hertz - first) > 40)).argmax()]
        assert sorted([first, second]) == pytest.approx(expected, rel=0.03)
        spreads.append(np.log(hertz[(notes * (np.abs(hertz - expected[0]) < 25)).argmax(axis=1)]).std())
    assert spreads[1] > 1.5 * spreads[0]
    power = amplitudes[dataset.labels == 0] ** 2
    seal, beyond = (power[:, np.abs(hertz - centre) < 190].sum(axis=1) for centre in (1000, 1500))
    assert 3 <= np.sum(seal > 10 * beyond) <= 12


def test_the_bowhead_config_trains_on_five_notes_of_each_whale():
    config = load_experiment("bowhead").variants[0].config
    train, test = config.dataset.open().split(Seeds(1), 0)
    assert (list(np.bincount(train.labels)), list(np.bincount(test.labels)), config.repeats) == ([5, 5], [10, 4], 50)


def test_trumpet_notes_are_concert_f_and_cornets_are_mellower():
    dataset = TrumpetSettings().open()
    hertz, amplitudes = spectra(dataset)
    assert np.all(np.abs(hertz[amplitudes[:, :500].argmax(axis=1)] - 349.2) < 3)
    centroids = amplitudes**2 @ hertz / np.sum(amplitudes**2, axis=1)
    mean = {name: centroids[dataset.labels == label].mean() for label, name in enumerate(dataset.classes)}
    assert mean["ed-cornet"] < mean["ed-trumpet"]
    assert mean["matt-cornet"] < mean["matt-trumpet"]


def test_the_trumpet_config_poses_six_problems_and_leaves_twins_out():
    variants = load_experiment("trumpet").variants
    assert len({frozenset(variant.config.dataset.classes) for variant in variants}) == 6
    dataset = variants[0].config.dataset.open()
    train, test = dataset.split(Seeds(), 3)
    assert (dataset.folds, len(train), sorted(set(test.ids))) == (20, 38, [6, 7])
    note, twin = test.read(slice(1, 3))
    assert np.corrcoef(note, twin)[0, 1] > 0.99 > np.abs(np.corrcoef(note, train.read(slice(None)))[0, 1:]).max()


@pytest.mark.parametrize("name", ["bowhead", "trumpet"])
def test_a_path_swaps_in_real_recordings(tmp_path, name):
    class_folders(tmp_path)
    (tmp_path / "a").rename(tmp_path / "matt-cornet")
    (tmp_path / "b").rename(tmp_path / "ed-cornet")
    dataset = load_experiment(name, [Override("dataset.path", tmp_path)]).variants[0].config.dataset.open()
    assert not dataset.synthetic
    assert sum(map(len, dataset.split(Seeds(), 0))) == (12 if name == "bowhead" else 13)
