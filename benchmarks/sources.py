"""Datasets, channels, readers and commands at their usual size and at ten times it: python -m benchmarks.sources"""

import tempfile
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import soundfile

from benchmarks.cost import call_cost, header, jdc_cost, row
from jdc_cli.arrays import blocks
from jdc_cli.deploy.event_tables import raven_table
from jdc_cli.deploy.events import Event
from jdc_cli.experiment.validation import typed_kind
from jdc_cli.formats.annotations import read_marks
from jdc_cli.formats.arrivals import read_arrivals
from jdc_cli.formats.audio import read_sound
from jdc_cli.formats.sofa import read_sofa
from jdc_cli.seeds import Seeds

RATE_HZ = 8000
RNG = np.random.default_rng(0)


def write_sounds(folder, clips):
    """One-second clips of four classes, a tenth as many responses, and a config."""
    time = np.arange(RATE_HZ) / RATE_HZ
    for index in range(clips):
        tone = np.sin(2 * np.pi * (300 + 90 * (index % 4)) * RNG.normal(1, 0.03) * time) * np.hanning(RATE_HZ)
        write(folder / f"clips/{index % 4}/{index}.wav", 0.5 * tone + 0.01 * RNG.normal(size=RATE_HZ))
    for index in range(clips // 10):
        write(folder / f"responses/{index}.wav", 0.1 * RNG.normal(size=2000) * np.geomspace(1, 0.001, 2000))
    (folder / "config.yaml").write_text(
        "dataset: {kind: recordings, path: clips}\nchannel: {kind: files, path: responses}\n"
        "repeats: 2\nsnr_db: [0, 10]\nclassifiers: [joint-qda]\n"
    )
    write(folder / "long.wav", 0.01 * RNG.normal(size=clips * RATE_HZ // 100))
    return folder


def write(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE_HZ)
    return path


def dataset(**keys):
    for clips in typed_kind("dataset", keys, "").open().split(Seeds(0), 0):
        for block in blocks(len(clips), RATE_HZ):
            clips.read(block)


def channel(count, **keys):
    typed_kind("channel", keys, "").open(None if keys["kind"] == "blur" else RATE_HZ).draw(count, RNG)


def readers(folder, scale):
    events = [(index, index + 0.5, "call") for index in range(1000 * scale)]
    found = [Event(*event, 1, 10, 0, 4000, 1) for event in events]
    (folder / "raven.txt").write_bytes(raven_table(folder / "long.wav", found))
    (folder / "audacity.txt").write_text("".join(f"{start}\t{end}\t{label}\n" for start, end, label in events))
    count = len(events)
    head = f'"ooTextFile"\n"TextGrid"\n0 {count} <exists> 1\n"IntervalTier" "calls" 0 {count} {count}\n'
    (folder / "praat.TextGrid").write_text(head + "".join(f'{each[0]}\n{each[0] + 1}\n"call"\n' for each in events))
    ranges, arrivals = 100 * scale, "".join(f"1e-3 0 {0.7 + path / 100} 0 0 0 0 0\n" for path in range(30))
    head = f"'2D'\n500\n1 50\n1 50\n{ranges} {' '.join(str(1000 + each) for each in range(ranges))}\n30\n"
    (folder / "sea.arr").write_text(head + f"30\n{arrivals}" * ranges)
    with h5py.File(folder / "room.sofa", "w") as file:
        file["Data.IR"], file["Data.SamplingRate"] = RNG.normal(size=(50 * scale, 2, 4000)), [RATE_HZ]
    audio = write(folder / "minutes.flac", 0.1 * RNG.normal(size=60 * scale * RATE_HZ))
    return {
        "Audio, resampled: 1 minute": partial(read_sound, audio, 6000),
        "Raven: 1,000 selections": partial(read_marks, folder / "raven.txt"),
        "Audacity: 1,000 labels": partial(read_marks, folder / "audacity.txt"),
        "TextGrid: 1,000 intervals": partial(read_marks, folder / "praat.TextGrid"),
        "Arrivals: 100 receivers": partial(read_arrivals, folder / "sea.arr"),
        "SOFA: 100 responses": partial(read_sofa, folder / "room.sofa"),
    }


def calls(folder, scale):
    return readers(folder, scale) | {
        "`recordings`: 1,000 clips": partial(dataset, kind="recordings", path=folder / "clips"),
        "`narrowband`: 1,800 to test": partial(dataset, kind="narrowband", test=1800 * scale),
        "`gaussian-signals`: 1,000 to test": partial(dataset, kind="gaussian-signals", test=1000 * scale),
        "`vcv`: 120 words": partial(dataset, kind="vcv", train=60 * scale, test=60 * scale),
        "`trumpet`: 10 takes": partial(dataset, kind="trumpet", takes=10 * scale),
        "`bowhead`: 1 reception": partial(dataset, kind="bowhead", receptions=scale),
        "`images`: 5 of each to test": partial(dataset, kind="images", test_per_class=5 * scale),
        "`files`: 100 responses": partial(channel, 100 * scale, kind="files", path=folder / "responses"),
        "`bellhop`: 100 responses": partial(channel, 100 * scale, kind="bellhop", path=folder / "sea.arr"),
        "`room`: 10 positions": partial(channel, 10 * scale, kind="room", positions=10 * scale),
        **{
            f"`{kind}`: 500 responses": partial(channel, 500 * scale, kind=kind)
            for kind in ("shallow-water", "laplacian", "k-sparse", "blur")
        },
    }


COMMANDS = {
    "`check`: 1,000 clips, 100 responses": ["check", "config.yaml"],
    "`run`: the same, `joint-qda`": ["run", "config.yaml", "--jobs", 1],
    "`report`": ["report", "results/config"],
    "`fit`: the same": ["fit", "config.yaml", "--model", "model.jdc"],
    "`predict`: 250 clips": ["predict", "model.jdc", "clips/0"],
    "`scan`: 10 s": ["scan", "model.jdc", "long.wav", "--out", "scanned"],
    "`decompose`: 10 s": ["decompose", "long.wav", "--residual-db", -3],
    "`channel simulate`: 100 responses": ["channel", "simulate", "config.yaml", "--out", "simulated"],
}


def growth(usual, tenfold):
    return f"{usual.seconds:.2f} s", f"{tenfold.seconds / usual.seconds:.1f}×"


def main(scratch):
    folders = [write_sounds(scratch / str(scale), 1000 * scale) for scale in (1, 10)]
    # Commands come first, since a child's peak memory is never reported below its parent's.
    header("From the command line", "Usual", "At 10×", "Memory at 10×")
    for name, arguments in COMMANDS.items():
        usual, tenfold = (jdc_cost(*arguments, cwd=folder) for folder in folders)
        row(name, *growth(usual, tenfold), f"{tenfold.megabytes:.0f} MB")
    header("From Python", "Usual", "At 10×")
    larger = calls(folders[1], 10)
    for name, call in calls(folders[0], 1).items():
        call()  # Loads libraries and compiled code.
        row(name, *growth(call_cost(call), call_cost(larger[name])))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
