"""Long recordings of real calls that a model has not heard, for the tests and the benchmark of `jdc scan`."""

import csv

import numpy as np
import soundfile
import soxr
from scipy import fft
from scipy.signal import fftconvolve, lfilter

RATE = 8000
# The SNR is measured as in an experiment: over a clip of one second and the room's tail.
WINDOW = 11_200


def load(path):
    samples, rate = soundfile.read(path)
    return soxr.resample(samples, rate, RATE)


def held_out(data, folder, manifest, classes, seed, every=1):
    """A config of half the groups and 20 rooms; the other half's (clip, label) pairs; and the other rooms."""
    rng, manifest = np.random.default_rng(seed), data / manifest
    rows = [row for row in csv.DictReader(manifest.read_text().splitlines()) if row["label"] in classes]
    groups = sorted({row["group"] for row in rows})
    unseen = set(rng.permutation(groups)[: len(groups) // 2])
    rooms = [load(path) for path in rng.permutation(sorted((data / "room-irs").glob("*.flac")))]
    (folder / "rooms").mkdir(parents=True, exist_ok=True)
    for index, room in enumerate(rooms[:20]):
        soundfile.write(folder / f"rooms/{index}.wav", room, RATE, "FLOAT")
    with (folder / "train.csv").open("w", newline="") as file:
        known = (
            [manifest.parent / r["path"], r["label"], r["group"]] for r in rows[::every] if r["group"] not in unseen
        )
        csv.writer(file).writerows([["path", "label", "group"], *known])
    (folder / "config.yaml").write_text(
        f"dataset: {{kind: recordings, path: train.csv, rate_hz: {RATE}, duration_s: 1}}\n"
        "channel: {kind: files, path: rooms}\nnoise: {kind: coloured, exponent: 1}\nsnr_db: [0, 5, 10]\n"
    )
    calls = [(load(manifest.parent / r["path"])[:RATE], r["label"]) for r in rows if r["group"] in unseen]
    return folder / "config.yaml", calls, rooms[20:]


def drifting_noise(seconds, rng, exponent=1.0, period_s=180):
    """Coloured noise whose level swings by 10 dB, and that level as an amplitude."""
    length = round(seconds * RATE)
    colour = np.maximum(fft.rfftfreq(length, 1 / RATE), 50).astype(np.float32) ** (-exponent / 2)
    noise = fft.irfft(fft.rfft(rng.standard_normal(length, dtype=np.float32)) * colour, length)
    level = 0.003 * 10 ** (np.sin(np.arange(length, dtype=np.float32) * (2 * np.pi / RATE / period_s)) / 4)
    return noise / noise.std() * level, level


def crackle(seconds, rng):
    """Hiss and twenty clicks a second, a few of them loud, as of snapping shrimp or rain."""
    length = round(seconds * RATE)
    clicks = (rng.random(length) < 20 / RATE) * rng.standard_t(3, length)
    return 0.003 * rng.standard_normal(length) + 0.03 * lfilter([1], [1, -0.5], clicks)


def recording(sounds, rooms, rng, spacing_s=4.0, **noise):
    """Each (clip, label) through a room at 0 to 10 dB, and the (start_s, end_s, label) of each."""
    samples, level = drifting_noise((len(sounds) + 2) * spacing_s, rng, **noise)
    marks = []
    for index, (clip, label) in enumerate(sounds):
        wet = fftconvolve(clip, rooms[rng.integers(len(rooms))])
        start = round((index + 0.5 + rng.uniform(0, 0.5)) * spacing_s * RATE)
        gain = level[start] * np.sqrt(WINDOW * 10 ** rng.uniform(0, 1) / np.sum(wet**2))
        samples[start : start + len(wet)] += gain * wet
        marks.append((start / RATE, (start + len(clip)) / RATE, label))
    return samples, marks


def other_sounds(data, rng, each):
    """Real sounds of other kinds, and synthetic knocks, gusts and beeps."""
    time = np.arange(RATE // 2) / RATE
    sounds = []
    for kind in ("orca-calls", "trumpets", "spoken-digits"):
        files = rng.choice(sorted((data / kind).rglob("*.flac")), each)
        sounds += [(load(file)[: 2 * RATE], kind) for file in files]
    for _ in range(each):
        hiss = rng.standard_normal(len(time))
        sounds += [(hiss * np.exp(-time * rng.uniform(30, 300)), "knocks"), (hiss * np.hanning(len(time)), "gusts")]
        sounds.append((np.sin(2 * np.pi * (rng.uniform(300, 3000) + rng.uniform(-200, 500) * time) * time), "beeps"))
    return sounds


def write_labels(path, marks):
    path.write_text("".join(f"{start_s}\t{end_s}\t{label}\n" for start_s, end_s, label in marks))


def share_found(marks, events):
    """Of the marks, those that a row of events.csv overlaps, whatever its label."""
    starts, ends = (np.array([float(event[key]) for event in events]) for key in ("start_s", "end_s"))
    return float(np.mean([np.any((starts < end_s) & (ends > start_s)) for start_s, end_s, _ in marks]))
