"""`jdc fit`, `predict` and `scan` on real sounds, through the command line: python -m benchmarks.scan SHARED"""

import csv
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.cost import command_cost, header, jdc_cost, row
from jdc_cli.experiment.workers import ONE_THREAD
from tests.deploy import field
from tests.deploy.toy import rows

SEED, NOISE_HOURS = 20, 2
CALLS, TAUGHT, UNTAUGHT = "258", "0134", "679"
# A child's peak memory starts at its parent's, so a small process stands between this one and the scan.
LAUNCHER = "import resource, subprocess, sys; subprocess.check_call(sys.argv[1:]); print(resource.getrusage(-1)[2])"


def cpu_seconds(run, *arguments):
    """Of a command and its workers."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(*arguments)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def exam(shared, folder):
    script, data, model = shared / "yardsticks/field_exam.py", shared / "data", folder / "exam.jdc"
    command_cost(script, "build", data / "spoken-digits/manifest_talkers.csv", data / "room-irs", folder)
    fit = cpu_seconds(jdc_cost, "fit", folder / "config.yaml", "--model", model)
    peer, clips = cpu_seconds(command_cost, script, "peer", folder), sorted((folder / "test").iterdir())
    row("`fit` over the peer's whole run", f"{fit:.0f} s / {peer:.0f} s = {fit / peer:.1f}", "5 or less")
    one, every = (cpu_seconds(jdc_cost, "predict", model, path) for path in (clips[0], folder / "test"))
    sound_s = sum(soundfile.info(clip).duration for clip in clips[1:])
    row("`predict`, start-up aside", f"{sound_s / (every - one):,.0f}× real time", "100× or more")


def scanned(model, recording, *options):
    """The folder of results, and the peak memory in megabytes."""
    out = recording.with_suffix(".scan")
    command = [sys.executable, "-m", "jdc_cli", "scan", model, recording, "--out", out, "--jobs", "1", *options]
    told = subprocess.run([sys.executable, "-c", LAUNCHER, *command], capture_output=True, check=True).stdout
    return out, int(told.split()[-1]) / 1024


def write_pieces(path, pieces):
    with soundfile.SoundFile(path, "w", field.RATE, 1, "PCM_16") as file:
        for piece in pieces:
            file.write(piece)
    return path


def detection(data, folder, model):
    """Returns a recording with a call every four seconds."""
    config, calls, rooms = field.held_out(data, folder, "spoken-digits/manifest.csv", CALLS, SEED)
    jdc_cost("fit", config, "--model", model)
    rng = np.random.default_rng(SEED)
    samples, marks = field.recording(calls, rooms, rng)
    field.write_labels(folder / "calls.txt", marks)
    out, _ = scanned(model, write_pieces(folder / "calls.wav", [samples]), "--truth", folder / "calls.txt")
    score = rows(out / "scores.csv")[-1]
    row(f"Recall of {len(calls)} calls, with the right class", f"{float(score['recall']):.2f}", "0.8 or more")
    row("Precision", f"{float(score['precision']):.2f}", "")

    (folder / "noise").mkdir()
    for part in range(6 * NOISE_HOURS):
        write_pieces(folder / f"noise/{part}.wav", [field.drifting_noise(600, rng, exponent=part % 3)[0]])
    alarms = len(rows(scanned(model, folder / "noise")[0] / "events.csv"))
    row(f"False alarms in {NOISE_HOURS} hours of noise", str(alarms), "1 an hour or less")

    crackling = write_pieces(folder / "crackle.wav", (field.crackle(600, rng.spawn(1)[0]) for _ in range(3)))
    alarms = len(rows(scanned(model, crackling)[0] / "events.csv"))
    row("False alarms in half an hour of crackle", str(alarms), "")

    others = [sound for sound in field.other_sounds(data, rng, 40) if sound[1] != "spoken-digits"]
    digits = field.held_out(data, folder / "others", "spoken-digits/manifest.csv", TAUGHT + UNTAUGHT, SEED)[1]
    others += [(digits[index][0], "other digits") for index in rng.choice(len(digits), 40, replace=False)]
    mixed, marks = field.recording(others, rooms, rng)
    events = rows(scanned(model, write_pieces(folder / "others.wav", [mixed]))[0] / "events.csv")
    for kind in dict.fromkeys(label for _, label in others):
        share = field.share_found([mark for mark in marks if mark[2] == kind], events)
        row(f"Taken for a call, of 40: {kind}", f"{share:.0%}", "")
    return samples


def look_alikes(data, folder):
    """Four other digits are taught as background, and three more are never heard."""
    manifest, rng = "spoken-digits/manifest.csv", np.random.default_rng(SEED)
    config, sounds, rooms = field.held_out(data, folder, manifest, CALLS + TAUGHT + UNTAUGHT, SEED)
    known = [each for each in rows(folder / "train.csv") if each["label"] not in UNTAUGHT]
    with (folder / "train.csv").open("w", newline="") as file:
        relabelled = ([r["path"], r["label"] if r["label"] in CALLS else "background", r["group"]] for r in known)
        csv.writer(file).writerows([["path", "label", "group"], *relabelled])
    jdc_cost("fit", config, "--model", folder / "model.jdc")
    samples, marks = field.recording(sounds, rooms, rng)
    field.write_labels(folder / "all.txt", marks)
    out, _ = scanned(folder / "model.jdc", write_pieces(folder / "all.wav", [samples]), "--truth", folder / "all.txt")
    row("With `background`: recall", f"{float(rows(out / 'scores.csv')[-1]['recall']):.2f}", "")
    for kind, digits in {"digits taught as such": TAUGHT, "digits never heard": UNTAUGHT}.items():
        own = [mark for mark in marks if mark[2] in digits]
        share = field.share_found(own, rows(out / "events.csv"))
        row(f"With `background`: taken for a call, of {len(own)} {kind}", f"{share:.0%}", "")


def growth(folder, model, samples):
    peaks = []
    for hours in (1, 10):
        copies = round(hours * 3600 * field.RATE / len(samples))
        recording = write_pieces(folder / f"{hours}-hours.wav", [samples] * copies)
        seconds = cpu_seconds(lambda path: peaks.append(scanned(model, path)[1]), recording)
        speed = soundfile.info(recording).duration / seconds
        row(f"`scan` of {hours} h, a call every 4 s", f"{speed:,.0f}× real time, {peaks[-1]:.0f} MB", "200× or more")
    row("Memory for 10 h over that for 1 h", f"{peaks[1] / peaks[0]:.2f}", "about 1")


def main(shared, folder):
    header("Measure", "Result", "Aim")
    exam(shared, folder / "exam")
    model = folder / "digits.jdc"
    samples = detection(shared / "data", folder / "field", model)
    look_alikes(shared / "data", folder / "look-alikes")
    growth(folder, model, samples)


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)  # For the peer too. Idle threads spin, which would count as CPU time.
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
