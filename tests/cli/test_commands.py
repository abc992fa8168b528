import csv
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

from jdc_cli.experiment.loading import load_experiment, shipped_configs

SMALL = ["--set", "dataset.train=20", "--set", "dataset.test=20", "--set", "repeats=2", "--jobs", 1]


def rows(folder):
    with (folder / "accuracy.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_sweep_from_flags_prints_its_table_and_ends_with_the_verdict(jdc):
    result = jdc("sweep-snr", "--snr", "-5,0,5", "--channel", "k-sparse", "--classifier", "joint-qda", *SMALL)
    (folder,) = Path("results").glob("sweep_*")
    assert [row["snr_db"] for row in rows(folder)] == ["-5", "0", "5"]
    assert f"{100 * float(rows(folder)[0]['accuracy']):.1f}" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("joint-qda scores")
    assert result.stdout.endswith(f"{folder}.\n")
    assert "cells to do" in result.stderr
    assert "\x1b" not in result.output


def test_on_hard_the_channel_aware_methods_are_well_above_the_agnostic_one(jdc):
    jdc(
        "run",
        "hard",
        "--out",
        "out",
        "--jobs",
        1,
        "--set",
        "repeats=1",
        "--set",
        "snr_db=5",
        "--set",
        "dataset.test=400",
    )
    accuracy = {row["classifier"]: float(row["accuracy"]) for row in rows(Path("out"))}
    assert accuracy.pop("agnostic-svm") < 0.55
    assert min(accuracy.values()) > 0.55
    assert statistics.median(accuracy.values()) > 0.65


def test_real_talkers_are_told_apart_through_a_real_room(jdc, shared):
    data = ["--dataset", shared / "data/spoken-digits/manifest_talkers.csv", "--channel", shared / "data/room-irs"]
    jdc("sweep-snr", *data, "--snr", 10, "--classifier", "joint-qda", "--set", "repeats=2", "--out", "out", "--jobs", 1)
    assert float(rows(Path("out"))[0]["accuracy"]) > 0.5


def test_several_configs_get_a_folder_each(jdc):
    jdc(
        "run", "easy", "medium", "--out", "out", "--set", "classifiers=[joint-qda]", "--set", "channel=k-sparse", *SMALL
    )
    assert rows(Path("out/easy")) != rows(Path("out/medium"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "hrad"], "Did you mean 'hard'?"),
        (["run", "hard", "--set", "features.frequencies_hz=[40, 2500]"], "2500 Hz is not below the Nyquist"),
        (["run", "hard", "--set", "dataset.trian=3"], "Did you mean 'train'?"),
        (["run", "hard", "--set", "channel=blur"], "acts on images"),
        (["run", "hard", "--plugin", "missing.py"], "is not a Python file"),
        (["run", "hard", "--set", "channel.examples=1000000000"], "more than 8 GiB"),
        (["run", "hard", "--set", "extends=easy"], "belongs in a config file"),
        (["run", "hard", "hard"], "would both write to"),
        (["sweep-snr", "--dataset", "calls/2024"], "neither a kind nor a file"),
        (["sweep-snr", "--snr", "-10:10"], "start:stop:step"),
        (["sweep-snr", "--set", "classifiers=[{kind: sklearn, estimator: os.system}]"], "not a classifier of scikit"),
        (["list", "classifiers", "joint-qad"], "Did you mean 'joint-qda'?"),
        (["report", "nowhere"], "Give a folder that `jdc run` wrote"),
    ],
)
def test_bad_input_exits_with_2_and_one_message_and_writes_nothing(jdc, arguments, message):
    result = jdc(*arguments, exit_code=2)
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert not list(Path().iterdir())


def test_check_shows_the_data_and_the_plan(jdc):
    stdout = jdc("check", "quick", "--set", "repeats=4").stdout
    assert "class 1 (100 + 150)" in stdout
    assert "4000 Hz" in stdout
    assert "100 cells" in stdout


def test_list_shows_keys_and_defaults(jdc):
    assert all(word in jdc("list").stdout for word in ("narrowband", "shallow-water", "filterbank", "ve-knn", "hard"))
    assert "[150]" in jdc("list", "channels", "shallow-water").stdout


@pytest.mark.parametrize("name", shipped_configs())
def test_init_writes_the_same_experiment_and_never_overwrites(jdc, name):
    original = load_experiment(name)
    jdc("init", name)
    assert load_experiment(f"{name}.yaml").variants == original.variants
    assert "already exists" in jdc("init", name, exit_code=2).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["run", "hard", "--set", "repeats=0"], ["list"]])
def test_help_lists_and_config_errors_load_no_numerical_library(tmp_path, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "jdc_cli", *arguments]
    imported = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "typer" in imported
    assert "numpy" not in imported
