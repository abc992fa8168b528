"""The default model, scanning real calls of talkers and rooms that it has not heard."""

from pathlib import Path

import numpy as np

from tests.deploy.field import RATE, drifting_noise, held_out, other_sounds, recording, share_found, write_labels
from tests.deploy.toy import rows
from tests.sounds import write


def test_recall_and_false_alarms_at_the_default_threshold(jdc, shared, record_property):
    config, calls, rooms = held_out(
        shared / "data", Path("train"), "spoken-digits/manifest.csv", "25", seed=11, every=4
    )
    rng = np.random.default_rng(11)
    others = [sound for sound in other_sounds(shared / "data", rng, 10) if sound[1] != "spoken-digits"]
    sounds = calls + others
    samples, marks = recording([sounds[index] for index in rng.permutation(len(sounds))], rooms, rng)
    write_labels(write(Path("season/calls.wav"), samples).with_suffix(".txt"), marks)
    for part in range(6):
        write(Path(f"season/noise-{part}.wav"), drifting_noise(600, rng, 1 + part % 2)[0], RATE, "PCM_16")

    assert "Fitted auto" in jdc("fit", config, "--model", "digits.jdc").stdout
    assert (
        "fitted again"
        not in jdc("scan", "digits.jdc", "season", "--out", "out", "--truth", "season", "--jobs", 1).stderr
    )
    events = rows(Path("out/events.csv"))
    assert float(rows(Path("out/scores.csv"))[-1]["recall"]) >= 0.8
    assert sum("noise" in event["path"] for event in events) <= 1
    mistaken = share_found([mark for mark in marks if mark[2] not in "25"], events)
    record_property("other sounds taken for calls", mistaken)
    assert mistaken < 0.2
