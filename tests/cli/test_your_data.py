"""The guide's commands, and sweeps on the files that field researchers bring."""

import csv
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from tests.sounds import class_folders, echoes, tones, write

GUIDE = Path(__file__).parents[2] / "docs/your-data.md"


def accuracy(folder, snr_db):
    with (folder / "accuracy.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["classifier"] == "joint-qda"]
    return next(float(row["balanced_accuracy"]) for row in rows if float(row["snr_db"]) == snr_db)


def test_the_guide_leads_from_raven_tables_to_a_plot(jdc):
    rng, rate = np.random.default_rng(0), 22050
    Path("tables").mkdir()
    for name in ("dawn", "noon", "dusk"):
        sound = 0.001 * rng.standard_normal(9 * rate)
        rows = ["Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tSpecies"]
        for second in range(8):
            species, hertz = [("owl", 500), ("wren", 2500)][second % 2]
            call = tones([hertz + rng.uniform(0, 20)], 0.4, rate)
            sound[second * rate : second * rate + len(call)] += call
            rows.append(f"{second + 1}\tSpectrogram 1\t1\t{second}\t{second + 0.4}\t{species}")
        write(Path(f"audio/{name}.wav"), sound, rate, "PCM_16")
        Path(f"tables/{name}.Table.1.selections.txt").write_text("\r\n".join(rows))
    for seed in range(20):
        write(Path(f"responses/buoy-{seed}.wav"), echoes(seed), 16000)

    guide = GUIDE.read_text(encoding="utf-8").split("\n## ")[1]
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", guide, re.DOTALL))
    Path("calls.yaml").write_text(blocks["yaml"])
    check, run = (shlex.split(line)[1:] for line in blocks["sh"].splitlines())
    assert "24 clips in 3 groups: owl 12, wren 12" in jdc(*check).stdout
    jdc(*run, "--jobs", 1)
    plot = Path(re.search(r"The plot is `(.*?)`", guide)[1])
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert accuracy(plot.parent, 10) > 0.9


@pytest.mark.parametrize(("channel", "warns"), [("bellhop/MunkB_Arr.arr", True), ("sofa", False)])
def test_a_sweep_runs_on_real_channel_files_in_recorded_noise(jdc, shared, tmp_path, channel, warns):
    noise = write(tmp_path / "sea.wav", np.random.default_rng(0).standard_normal(30 * 8000))
    result = jdc(
        *(
            "sweep-snr",
            "--dataset",
            class_folders(tmp_path / "calls", (12, 12)),
            "--channel",
            shared / "data" / channel,
        ),
        *("--noise", noise, "--snr", 20, "--jobs", 1, "--classifier", "joint-qda", "--out", tmp_path / "out"),
    )
    assert accuracy(tmp_path / "out", 20) > 0.8
    assert ("outside the signals' band" in result.stderr) == warns
