"""The store, determinism and plug-ins, through the Python interface."""

import csv
import json

import numpy as np
import pytest
import soundfile

from jdc_cli import InputError, JdcError, register_classifier, run_experiment
from jdc_cli.experiment import fingerprint

PLUGIN = """
import numpy as np
from jdc_cli import register_classifier

@register_classifier("always")
class Always:
    def __init__(self, fails_above=None):
        self.fails_above = fails_above

    def fit(self, X, y, *, channels, noise_power):
        self.answer = sorted(set(y))[{answer}]
        if self.fails_above is not None and np.mean(noise_power) > self.fails_above:
            raise RuntimeError("too noisy")

    def predict(self, X):
        return [self.answer] * len(X)
"""


@pytest.fixture
def run(tmp_path, small):
    return lambda changes=(), **options: run_experiment(
        small | dict(changes), **{"out": tmp_path / "out", "jobs": 1} | options
    )


def rows_of(results, label):
    return [row for row in results.accuracy if row["classifier"] == label]


def test_only_what_is_new_is_computed_and_no_other_number_changes(run):
    first = run()
    stamp = (first.folder / "report.html").stat().st_mtime_ns
    assert (first.computed, run().computed) == (8, 0)
    assert (first.folder / "report.html").stat().st_mtime_ns == stamp
    grown = {"classifiers": ["norm-qda", "joint-qda"], "snr_db": [0, 5, 10]}
    assert run(grown).computed == 6 + 2
    again = run(grown, fresh=True)
    assert again.computed == 12
    assert [row for row in rows_of(again, "joint-qda") if row["snr_db"] != 5] == rows_of(first, "joint-qda")
    assert "deconv-1nn" not in (first.folder / "accuracy.csv").read_text()


def test_workers_give_the_same_bytes(run, tmp_path):
    changes = {"repeats": 3, "classifiers": ["expected-svm", "local-joint-qda", "sklearn"]}
    one, two = (run(changes, jobs=jobs, out=tmp_path / str(jobs)).folder for jobs in (1, 2))
    assert (one / "accuracy.csv").read_bytes() == (two / "accuracy.csv").read_bytes()


def test_changed_data_or_code_is_never_served_stale(run, tmp_path, monkeypatch):
    (tmp_path / "irs").mkdir()
    responses = np.random.default_rng(0).normal(size=(5, 30)) / 10
    for index in range(4):
        soundfile.write(tmp_path / f"irs/{index}.wav", responses[index], 4000, "FLOAT")
    changes = {"channel": {"kind": "files", "path": tmp_path / "irs"}}
    assert run(changes).computed == 8
    soundfile.write(tmp_path / "irs/0.wav", responses[4], 4000, "FLOAT")
    assert run(changes).computed == 8
    monkeypatch.setattr(fingerprint, "computing_code", lambda: "edited")
    assert run(changes).computed == 8


def test_a_truncated_store_file_is_computed_again(run):
    first = run()
    for batch in first.folder.glob(".store/*/*.json.gz"):
        batch.write_bytes(batch.read_bytes()[:-9])
    second = run()
    assert (second.computed, second.accuracy) == (8, first.accuracy)


def test_an_edited_plugin_is_computed_again_and_the_rest_is_not(run, tmp_path):
    plugin, recalls = tmp_path / "mine.py", []
    for answer, cells in ((0, 8), (1, 4)):
        plugin.write_text(PLUGIN.format(answer=answer))
        results = run({"classifiers": ["always", "joint-qda"]}, plugins=[plugin])
        assert results.computed == cells
        recalls.append([row["recall"] for row in results.per_class[:2]])
    assert recalls == [[1, 0], [0, 1]]


@pytest.mark.parametrize("package", ["with_init", "without_init"])
def test_an_edit_to_what_a_plugin_imports_is_computed_again(run, tmp_path, package):
    """From a sub-folder, and edited while this process lives."""
    (tmp_path / package).mkdir()
    if package == "with_init":
        (tmp_path / package / "__init__.py").touch()
    source = PLUGIN.format(answer="choice.ANSWER").replace(
        "import numpy", f"from {package} import choice\nimport numpy"
    )
    (tmp_path / "mine.py").write_text(source)
    for text, recalls in (("ANSWER = 0", [1, 0]), ("ANSWER = -1", [0, 1])):
        (tmp_path / package / "choice.py").write_text(text)
        results = run({"classifiers": ["always"]}, plugins=tmp_path / "mine.py")
        assert [row["recall"] for row in results.per_class[:2]] == recalls


def test_a_plugins_constructor_gets_the_runners_values_and_keeps_its_own_defaults(run, tmp_path):
    @register_classifier("particular")
    class Particular:
        def __init__(self, rate_hz, reduce=np.mean, shape=(1, 2), name="n", kind="k", load=3, depth=3):
            self.chosen_ = {
                "nyquist": rate_hz / 2,
                "own": repr((reduce([1, 3]).item(), shape, name, kind, load, depth)),
            }

        def fit(self, X, y, *, channels, noise_power):
            self.answer = y[0]

        def predict(self, X):
            return [self.answer] * len(X)

    first = run({"classifiers": [{"kind": "particular"}]}, set="classifiers.particular.depth=None")
    assert json.loads(first.trials[0]["chosen"]) == {"nyquist": 2000, "own": "(2.0, (1, 2), 'n', 'k', 3, None)"}
    assert run_experiment(first.folder / "config.yaml", out=first.folder).computed == 0


@pytest.mark.parametrize(
    ("typed", "mistyped", "message"),
    [
        ('("always")', "", "needs a kind"),
        ('"always"', '"joint-qda"', "called 'joint-qda' already"),
        ('"always"', '"always", view="waveform"', "Did you mean 'waveforms'"),
        (", *, channels, noise_power", "", r"needs fit\(self, X, y, \*, channels"),
    ],
)
def test_a_plugin_that_cannot_work_is_refused_as_it_loads(run, tmp_path, typed, mistyped, message):
    (tmp_path / "mine.py").write_text(PLUGIN.format(answer=0).replace(typed, mistyped))
    with pytest.raises(InputError, match=message):
        run(plugins=tmp_path / "mine.py")


def test_numpy_values_and_tuples_mean_what_lists_do(run):
    vary = {"channel.examples": list(np.arange(5, 7)), "repeats": range(2, 3)}
    results = run({"vary": vary}, set={"snr_db": np.arange(0, 11, 10), "classifiers": ("joint-qda",)})
    with (results.folder / "accuracy.csv").open() as file:
        rows = [(row["snr_db"], row["channel.examples"], row["synthetic"]) for row in csv.DictReader(file)]
    assert rows == [(snr_db, examples, "signals channels noise") for examples in "56" for snr_db in ("0", "10")]


def test_a_failing_classifier_leaves_the_others_and_shows_no_number(run, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN.format(answer=0))
    changes = {"classifiers": [{"kind": "always", "fails_above": 1}, "joint-qda"], "snr_db": [0, 200]}
    with pytest.raises(JdcError, match="always failed: RuntimeError: too noisy") as caught:
        run(changes, plugins=[tmp_path / "mine.py"])
    results = caught.value.results
    assert [row["accuracy"] for row in rows_of(results, "always")] == [None, 0.5]
    assert all(row["accuracy"] for row in rows_of(results, "joint-qda"))
    assert json.loads((results.folder / "run.json").read_text())["partial"]
    table = (results.folder / "accuracy.md").read_text()
    assert "PARTIAL" in table
    assert "| always | n/a |" in table


def test_files_that_jdc_did_not_write_are_left_alone(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/config.yaml").write_text("mine")
    with pytest.raises(InputError, match=r"config\.yaml, which jdc did not write"):
        run(fresh=True)
    (tmp_path / "out/config.yaml").rename(tmp_path / "out/notes.yaml")
    run(fresh=True)
    assert (tmp_path / "out/notes.yaml").read_text() == "mine"


def test_the_written_config_runs_again_from_the_store(run):
    first = run({"vary": {"channel.examples": [3, 6]}})
    second = run_experiment(first.folder / "config.yaml", out=first.folder)
    assert (second.computed, second.accuracy) == (0, first.accuracy)
    assert [row["channel.examples"] for row in first.accuracy] == ["3"] * 4 + ["6"] * 4


def test_accuracy_falls_with_range_and_the_verdict_says_where(run):
    channel = {"kind": "shallow-water", "range_m": [100, 1000, 6000], "examples": 20}
    levels = {"snr_db": None, "source_level_db": 120, "noise": {"level_db": 85}, "usable_accuracy": 0.75}
    data = {"dataset": {"kind": "narrowband", "difficulty": "easy", "train": 40, "test": 200}}
    results = run(levels | data | {"channel": channel, "classifiers": ["joint-qda"]})
    for column in ("accuracy", "snr_db"):
        near, middle, far = (row[column] for row in results.accuracy)
        assert near > middle > far
    assert "joint-qda falls below it at about" in results.verdict


def test_range_under_a_fixed_snr_says_what_it_does(run):
    results = run({"channel": {"kind": "shallow-water", "range_m": [200]}, "snr_db": 0})
    assert "accuracy at 0 dB" in results.verdict
    assert "not the loudness" in results.summary.warnings[0]
