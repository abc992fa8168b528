"""`jdc fit` and `jdc predict`."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from jdc_cli import InputError, fit_model, kinds, load_model
from jdc_cli.deploy import preparing
from jdc_cli.deploy.calibration import Calibration, Scores
from jdc_cli.experiment.loading import Override
from tests.deploy.toy import HIGH, LOW, PITCHES, call, heard, rows
from tests.sounds import RATE, echoes, tones, write

PLUGIN = """
import numpy as np
from jdc_cli import register_classifier

@register_classifier("loudest-band")
class LoudestBand:
    def fit(self, X, y, *, channels, noise_power):
        self.bands = {label: X[y == label].mean(axis=0).argmax() for label in sorted(set(y))}

    def predict(self, X):
        return [max(self.bands, key=lambda label: row[self.bands[label]]) for row in X]
"""


@pytest.fixture
def config_file(config, tmp_path):
    (tmp_path / "config.yaml").write_text(json.dumps(config, default=str))
    return tmp_path / "config.yaml"


@pytest.mark.parametrize(
    "classifier",
    ["joint-bayes", "log-mel-svm", "pursuit", "norm-1nn", {"kind": "expected-svm", "search": "halving", "folds": 2}],
    ids=str,
)
def test_gain_delay_rate_length_and_snr_need_not_be_known(config, classifier, tmp_path):
    fit_model(config | {"classifiers": [classifier]}).save(tmp_path / "m.jdc")
    model = load_model(tmp_path / "m.jdc")
    for label in PITCHES:
        for gain, delay_s, rate, seconds, noise in [(1e-4, 0, 8000, 0.11, 1e-4), (30, 2.6, 44100, 3, 0.06)]:
            assert model.predict(gain * heard([(delay_s, label)], seconds, rate, noise), rate) == label


def test_a_classifier_of_samples_is_given_the_delay(tmp_path):
    rng = np.random.default_rng(0)
    clicks = rng.standard_normal((2, 48)) * np.exp(-np.arange(48) / 20)
    for index in range(12):
        write(tmp_path / f"{index % 2}/{index}.wav", 0.1 * (clicks[index % 2] + 0.05 * rng.standard_normal(48)))
    dataset = {"kind": "recordings", "path": tmp_path}
    model = fit_model({"dataset": dataset, "channel": "none", "features": "samples", "classifiers": ["joint-qda"]})
    labels = np.arange(20) % 2
    sounds = [
        np.pad(clicks[k], (delay, 400 - delay)) for k, delay in zip(labels, rng.integers(400, size=20), strict=True)
    ]
    assert [model.predict(sound + 0.1 * rng.standard_normal(448), RATE) for sound in sounds] == list(map(str, labels))


def test_calibration_recovers_known_posteriors():
    rng = np.random.default_rng(0)
    logits = 2 * rng.standard_normal((4000, 3))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    scores = Scores(40 * (logits.max(axis=1, keepdims=True) - logits)[:, None], np.ones((len(logits), 1)))
    found = Calibration.fitted(scores, labels, len(labels)).probabilities(scores)
    assert np.abs(found - softmax(logits, axis=1)).mean() < 0.01


def test_the_table_has_each_clips_class_probabilities_and_snr(jdc, model):
    window = load_model(model).recipe.description.window
    for name, label in {"a": LOW, "b": HIGH}.items():
        sound = np.pad(call(label), 4000)
        sound *= np.sqrt(10**0.6 * 0.01**2 * window / np.sum(sound**2))
        write(Path(f"clips/{name}.wav"), sound + heard([], len(sound) / RATE, noise=0.01))
    write(Path("louder-noise.wav"), heard([], 3, noise=0.01 * np.sqrt(2)))
    jdc("predict", model, "clips", "--csv", "out.csv")
    table = rows(Path("out.csv"))
    assert table == rows(jdc("predict", model, "clips").stdout)
    assert list(table[0]) == ["path", "label", "confidence", "snr_db", f"p_{LOW}", f"p_{HIGH}"]
    for row, label in zip(table, (LOW, HIGH), strict=True):
        assert (row["label"], row["confidence"]) == (f"'{label}", row[f"p_{label}"])
        assert float(row[f"p_{LOW}"]) + float(row[f"p_{HIGH}"]) == pytest.approx(1, abs=2e-4)
        assert float(row["snr_db"]) == pytest.approx(6, abs=1)
    told = rows(jdc("predict", model, "clips", "--noise", "louder-noise.wav").stdout)
    assert float(told[0]["snr_db"]) == pytest.approx(10 * np.log10((10**0.6 + 1) / 2 - 1), abs=0.5)


@pytest.mark.parametrize("rate", [8000, 22050])
def test_zeros_that_pad_or_interrupt_a_clip_are_not_taken_for_its_noise(jdc, model, rate):
    sound = heard([(0.5, HIGH)], 1, rate, noise=0.2) + 0.1
    write(Path("clips/a.wav"), sound, rate)
    write(Path("clips/padded.wav"), np.pad(sound, rate), rate)
    sound[rate // 10 : 4 * rate // 10] = 0
    write(Path("clips/with-dropout.wav"), sound, rate)
    plain, *others = rows(jdc("predict", model, "clips").stdout)
    for row in others:
        assert float(row[f"p_{HIGH}"]) == pytest.approx(float(plain[f"p_{HIGH}"]), abs=0.05)
        assert float(row["snr_db"]) == pytest.approx(float(plain["snr_db"]), abs=1)


def test_unreadable_clips_are_named_and_the_rest_classified(jdc, model):
    good = write(Path("clips/good.wav"), heard([(0.1, LOW)], 0.4))
    write(Path("clips/silent.wav"), np.zeros(800))
    write(Path("clips/one-sample-more.wav"), np.array([0.1, -0.1]))
    write(Path("clips/slow.wav"), heard([(0.1, LOW)], 0.4, 4000), 4000)
    Path("clips/cut.wav").write_bytes(good.read_bytes()[:5000])
    Path("clips/text.wav").write_text("not audio")
    result = jdc("predict", model, "clips", exit_code=2)
    assert [Path(row["path"]).stem for row in rows(result.stdout)] == ["good", "one-sample-more", "slow"]
    for words in ("silent.wav: is silent", "cut.wav: is cut short", "text.wav: cannot be read", "3 of 6", "below the"):
        assert words in result.stderr


def test_only_models_and_predictions_are_replaced(jdc, config_file, model):
    clip, manifest = write(Path("a.wav"), heard([(0.1, LOW)], 0.4)), Path("manifest.csv")
    manifest.write_text("path,label\n")
    jdc("fit", config_file, "--model", manifest, exit_code=2)
    jdc("predict", model, clip, "--csv", manifest, exit_code=2)
    assert manifest.read_text() == "path,label\n"
    assert "not a jdc model" in jdc("predict", clip, model, exit_code=2).stderr
    for _ in range(2):
        jdc("fit", config_file, "--model", "m.jdc")
        jdc("predict", "m.jdc", clip, "--csv", "out.csv")
    table = Path("out.csv").read_text()
    for reviewed in (table.replace(f"'{LOW}", f"'{HIGH}"), "".join(f"{line},ok\n" for line in table.splitlines())):
        Path("out.csv").write_text(reviewed)
        jdc("predict", model, clip, "--csv", "out.csv", exit_code=2)
        assert Path("out.csv").read_text() == reviewed
    assert "not a folder" in jdc("predict", model, clip, "--csv", "a.wav/out.csv", exit_code=2).stderr
    with zipfile.ZipFile("network.zip", "w") as other:
        other.writestr("model.json", '{"format": "layers-model"}')
    assert "not be replaced" in jdc("fit", config_file, "--model", "network.zip", exit_code=2).stderr


def test_a_plugins_classifier_needs_only_predict(jdc, config_file, monkeypatch):
    monkeypatch.setitem(kinds._registered, "classifier", kinds.kinds_of("classifier"))
    Path("mine.py").write_text(PLUGIN)
    jdc("fit", config_file, "--model", "m.jdc", "--classifier", "loudest-band", "--plugin", "mine.py")
    clip = write(Path("a.wav"), heard([(0.1, HIGH)], 0.4))
    (row,) = rows(jdc("predict", "m.jdc", clip, "--plugin", "mine.py").stdout)
    assert row["label"] == f"'{HIGH}" and 0.5 < float(row["confidence"]) < 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hard", "--classifier", "ceiling"], "no field recording comes with"),
        (["hard", "--classifier", "joint-qdaa"], "Did you mean 'joint-qda'"),
        (["example-channels"], "varies channel.examples"),
        (["digits-blurred"], "not sound with a sample rate"),
    ],
)
def test_what_cannot_be_a_model_is_refused(jdc, arguments, message):
    assert message in jdc("fit", *arguments, "--model", "m.jdc", exit_code=2).stderr


def test_a_large_set_of_responses_is_sampled_unless_the_config_says_otherwise(config, tmp_path, monkeypatch):
    monkeypatch.setattr(preparing, "MOST_PAIRED", 4)
    for seed in range(7):
        write(tmp_path / f"{seed}.wav", echoes(seed, 20))
    config = config | {"channel": {"kind": "files", "path": tmp_path}}
    cases = [([], None), ([Override("channel.examples", 6)], None), ([], "auto")]
    assert [len(preparing.whole_lesson(config, *case).examples) for case in cases] == [4, 6, 7]
    monkeypatch.setattr(preparing, "MOST_BYTES_PER_CELL", 1000)
    with pytest.raises(InputError, match="would need about"):
        fit_model(config)


def test_annotated_recordings_teach_a_background_class_that_is_never_an_event(jdc, config_file):
    marks = [(0.5 + index, label) for index, label in enumerate([LOW, HIGH] * 8)]
    samples = heard(marks, 22, noise=0.002)
    samples[17 * RATE :] += np.tile(tones([3200], 0.1), 50)
    write(Path("annotated/a.wav"), samples)
    Path("annotated/a.txt").write_text("".join(f"{start}\t{start + 0.1}\t{label}\n" for start, label in marks))
    changes = ["--set", "dataset.path=annotated", "--model", "m.jdc"]
    assert "background" not in jdc("fit", config_file, *changes, "--set", "dataset.background=false").stdout
    assert "background" in jdc("fit", config_file, *changes).stdout
    other = heard([], 0.4) + np.pad(tones([3200], 0.1), 1200)
    assert load_model("m.jdc").predict(other, RATE) == "background"
    jdc("scan", "m.jdc", write(Path("b.wav"), np.r_[heard([(1, LOW)], 3), other, heard([], 2)]), "--out", "out")
    assert [row["label"] for row in rows(Path("out/events.csv"))] == [f"'{LOW}"]
