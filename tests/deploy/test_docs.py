"""The examples of docs/deploy.md and of the README run as shown."""

import shlex
from pathlib import Path

import pytest

from jdc_cli.deploy import preparing
from jdc_cli.experiment import runner
from tests.deploy.toy import HIGH, LOW, heard, rows, write_calls
from tests.sounds import echoes, write
from tests.test_manual import BLOCK, ROOT


@pytest.fixture
def users_files(jdc, config, monkeypatch):
    monkeypatch.setattr(preparing, "DEFAULT_CLASSIFIER", "log-mel-svm")  # Quicker; test_field.py covers the default.
    write_calls(Path("calls"))
    for seed in range(4):
        write(Path(f"responses/{seed}.wav"), echoes(seed, 20))
    write(Path("clips/first.wav"), heard([(0.1, HIGH)], 0.4))
    write(Path("season/dawn.wav"), heard([(1, LOW)], 3))
    Path("annotations").mkdir()
    Path("annotations/dawn.txt").write_text(f"1\t1.1\t{LOW}\n")


def test_the_readme_leads_from_folders_to_events(jdc, users_files, monkeypatch):
    monkeypatch.setattr(runner, "usable_cores", lambda: 1)
    _, (_, commands) = BLOCK.findall((ROOT / "README.md").read_text("utf-8"))
    for line in commands.splitlines():
        jdc(*shlex.split(line, comments=True)[1:])
    assert [event["label"] for event in rows(Path("events/events.csv"))] == [f"'{LOW}"]


def test_the_examples_run(jdc, users_files, capsys):
    for language, text in BLOCK.findall((ROOT / "docs/deploy.md").read_text("utf-8")):
        if language == "yaml":
            Path("calls.yaml").write_text(text)
        elif language == "python":
            exec(text, {})
        else:
            assert all(jdc(*shlex.split(line)[1:]).stdout for line in text.splitlines())
    assert capsys.readouterr().out.startswith(HIGH)
    assert rows(Path("events/scores.csv"))[-1]["annotated"] == "1"
    assert rows(Path("predictions.csv"))[0]["label"] == f"'{HIGH}"
