"""The model file: what it keeps, and what it does with one that is old, new or damaged."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

from jdc_cli import InputError, fit_model, load_model
from jdc_cli.deploy import archive
from jdc_cli.experiment.lesson import Lesson
from jdc_cli.kinds import kinds_of
from tests.deploy.toy import HIGH, LOW, heard
from tests.sounds import RATE

FORMAT_1 = Path(__file__).with_name("format-1.jdc")
SETTINGS, NOTHING = "jdc_cli.classifiers.settings", ["dict", []]
SOUND = heard([(0.3, HIGH)], 0.6, noise=0.25)


def rewritten(source, target, change=lambda document: None, members=None):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        document = json.loads(old.read("model.json"))
        change(document)
        content = {name: old.read(name) for name in old.namelist()} | {"model.json": json.dumps(document)}
        for name, data in (content | (members or {})).items():
            new.writestr(name, data)
    return target


def npy(array):
    np.save(data := io.BytesIO(), array)
    return data.getvalue()


def test_a_model_is_json_and_arrays_and_loads_without_fitting(config, model, tmp_path, monkeypatch):
    fitted = fit_model(config)
    fitted.save(tmp_path / "again.jdc")
    assert (tmp_path / "again.jdc").read_bytes() == model.read_bytes()
    with np.load(model, allow_pickle=False) as members:
        assert json.loads(members["model.json"])["version"] == 1
        assert all(members[name].dtype.kind in "fiubcU" for name in members if name != "model.json")
    monkeypatch.delattr(Lesson, "teach")
    monkeypatch.delattr(pickle, "loads")
    assert np.array_equal(load_model(model).predict_proba(SOUND, RATE), fitted.predict_proba(SOUND, RATE))


def test_what_other_code_fitted_is_fitted_again_to_the_same_effect(model, tmp_path):
    told, stale = [], {"code": "other", "judge": ["jdc_cli.classifiers.gone:Gone", []]}
    refitted = load_model(rewritten(model, tmp_path / "old.jdc", lambda d: d.update(fitted=stale)), tell=told.append)
    assert "fitted again" in told[0]
    assert refitted.predict_proba(SOUND, RATE) == pytest.approx(load_model(model).predict_proba(SOUND, RATE))


def test_format_1_opens_whole_and_can_be_brought_up_to_date(jdc):
    jdc("fit", FORMAT_1, "--model", "new.jdc")
    loaded = load_model("new.jdc", tell=pytest.fail)
    assert (loaded.classes, loaded.rate_hz, loaded.recipe.classifier.kind) == ((LOW, HIGH), RATE, "joint-qda")
    with np.load(FORMAT_1) as stored:
        assert all(np.array_equal(getattr(loaded.recipe, name), stored[name]) for name in ("clips", "channels"))
    assert [loaded.predict(heard([(0.2, label)], 0.5), RATE) for label in (LOW, HIGH)] == [LOW, HIGH]


def test_the_settings_that_format_1_stored_for_every_kind_are_still_understood():
    """A model stores its defaults too, so a key that is renamed or dropped would lock old models out."""
    for section, settings in json.loads(FORMAT_1.with_name("format-1-settings.json").read_text()):
        read = kinds_of(section)[settings.pop("kind")].model_validate(settings)
        assert read.as_config().items() >= settings.items()


def test_another_librarys_estimator_is_refitted_from_the_stored_clips(config, tmp_path):
    forest = {"kind": "sklearn", "estimator": "ExtraTreesClassifier", "params": {"n_estimators": 5}}
    fitted = fit_model(config | {"classifiers": [forest]})
    fitted.save(tmp_path / "forest.jdc")
    loaded = load_model(tmp_path / "forest.jdc", tell=pytest.fail)
    assert np.array_equal(loaded.predict_proba(SOUND, RATE), fitted.predict_proba(SOUND, RATE))


@pytest.mark.parametrize(
    ("change", "members", "message"),
    [
        (lambda d: d.update(version=2), None, "format 2.*Upgrade jdc"),
        (lambda d: d["recipe"].pop("window"), None, "damaged"),
        (lambda d: d["recipe"]["classifier"].update(kind="mine"), None, "unknown kind 'mine'.*--plugin"),
        (lambda d: d["recipe"].update(classifier={"kind": "sklearn", "estimator": "this.Zen"}), None, "not a classif"),
        (lambda d: d["fitted"].update(judge=["fractions:Fraction", []]), None, "no part of a model"),
        (lambda d: d["fitted"].update(judge=["jdc_cli.deploy.model:Path", []]), None, "no part of a model"),
        (lambda d: d["fitted"].update(more=["jdc_cli.deploy.scan_folder:ScanFolder", NOTHING]), None, "no part of"),
        (lambda d: d["fitted"].update(more=[f"{SETTINGS}:ClassifierSettings", NOTHING]), None, "no part of"),
        (lambda d: None, {"labels.npy": npy(np.array([{}, {}]))}, "damaged"),
        (lambda d: None, {"labels.npy": npy(np.zeros(18, int))}, "do not fit together"),
    ],
)
def test_a_newer_or_altered_model_is_refused(model, tmp_path, change, members, message):
    with pytest.raises(InputError, match=message):
        load_model(rewritten(model, tmp_path / "bad.jdc", change, members))


def test_damage_anywhere_gives_our_error_or_the_same_model(model, tmp_path):
    whole, rng, path = model.read_bytes(), np.random.default_rng(0), tmp_path / "bad.jdc"
    expected, refused = load_model(model).predict_proba(SOUND, RATE), 0
    for trial in range(90):
        data = bytearray(whole)
        place = [rng.integers(len(data)), rng.integers(2000), len(data) - 1 - rng.integers(2500)][trial % 3]
        data[place] ^= rng.integers(1, 256)
        path.write_bytes(data[:place] if trial % 5 == 0 else data)
        try:
            assert np.array_equal(load_model(path).predict_proba(SOUND, RATE), expected)
        except InputError as error:
            refused += str(path) in str(error)
    assert refused > 45


def test_a_model_past_the_limit_is_refused_before_it_is_unpacked(model, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 10_000)
    monkeypatch.delattr(zipfile.ZipFile, "read")
    with pytest.raises(InputError, match="limit for a model"):
        load_model(model)
