"""`jdc scan`, on synthetic calls."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from jdc_cli.deploy import searching, stretches
from jdc_cli.deploy.events import Event, Hit, events_of
from jdc_cli.deploy.scan_folder import PICTURE
from jdc_cli.deploy.scanning import Scanned
from jdc_cli.deploy.truth import Truth
from jdc_cli.formats.annotations import read_annotations
from jdc_cli.formats.raven import read_raven
from jdc_cli.formats.spans import Span
from jdc_cli.report import detections
from tests.deploy.toy import CALL_S, HIGH, LOW, PITCHES, call, heard, rows
from tests.sounds import RATE, tones, write

MARKS = [(1.0, LOW), (3.0, HIGH), (3.4, LOW), (7.0, HIGH)]
STRETCH = 1 << 15


def found(folder="out"):
    return [(float(row["start_s"]), row["label"][1:]) for row in rows(Path(folder, "events.csv"))]


def near(marks):
    return [(pytest.approx(start_s, abs=0.04), label) for start_s, label in marks]


@pytest.fixture
def scan(jdc, model, monkeypatch):
    """With short stretches, and one recording ready."""
    monkeypatch.setattr(stretches, "SAMPLES", STRETCH)
    write(Path("site/dawn.wav"), heard(MARKS, 10))
    return lambda *more, out="out", **how: jdc("scan", model, "site", "--out", out, "--jobs", 1, *more, **how)


def test_tables_are_read_back_by_jdc_and_by_crowsetta(scan):
    import crowsetta

    scan()
    table = Path("out/dawn.jdc.selections.txt")
    assert [(mark.start_s, mark.label) for mark in read_raven(table)] == near(MARKS) == found()
    boxes = crowsetta.formats.bbox.Raven.from_file(table).to_bbox()
    assert [(box.onset, box.label) for box in boxes] == [(start_s, f"'{label}") for start_s, label in found()]
    assert 0 < boxes[0].low_freq < PITCHES[LOW] < boxes[0].high_freq < PITCHES[HIGH]
    assert boxes[0].offset == pytest.approx(1.1, abs=0.04)


@pytest.mark.parametrize("rate", [8000, 22050])
def test_an_event_is_found_once_wherever_a_stretch_ends(scan, rate):
    marks = [(index * STRETCH / RATE - 0.13 + 0.008 * index, (LOW, HIGH)[index % 2]) for index in range(1, 21)]
    marks = [(0.0, LOW), *marks, (89.89, HIGH)]
    write(Path("site/dawn.wav"), heard(marks, 90, rate), rate)
    scan()
    assert found() == near(marks)


def test_the_steps_along_a_long_sound_merge(scan):
    samples, start_s = heard([], 10), STRETCH / RATE - 0.3
    samples[round(start_s * RATE) :][: RATE // 2] += call(LOW, 4, seconds=0.5)
    write(Path("site/dawn.wav"), samples)
    scan("--threshold", 0, "--hop-s", 0.02)
    (event,) = rows(Path("out/events.csv"))
    assert [float(event[key]) for key in ("start_s", "end_s")] == pytest.approx([start_s, start_s + 0.5], abs=0.1)


def test_a_long_sound_changes_class_only_on_lasting_evidence():
    firsts = [0.9, 0.4, 0.8, 0.9, 0.02, 0.01, 0.6, 0.01, 0.02]
    hits = [Hit(step, step + 1, [first, 1 - first], 0, 0, 1, 1) for step, first in enumerate(firsts)]
    events = events_of(hits + hits[3:5], "ab", clip_s=2)
    assert [event[:4] for event in events] == [(0, 4, "a", pytest.approx(0.75)), (4, 9, "b", pytest.approx(0.868))]


def test_noise_that_jumps_hums_or_drops_out_and_other_sounds_are_no_calls(scan):
    samples = heard([], 60) * np.repeat([1, 3, 0, 1, 0.3, 1], 10 * RATE) + 0.05 * np.sin(0.55 * np.arange(60 * RATE))
    samples[2 * RATE :][:800] += tones([3100], CALL_S)
    samples[4 * RATE :][:800] *= 8
    write(Path("site/dawn.wav"), samples)
    scan()
    assert found() == []
    scan("--threshold", 0)
    assert [start_s for start_s, _ in found()][:2] == pytest.approx([2, 4], abs=0.05)


@pytest.mark.parametrize(("rate", "offset", "noise"), [(8000, 0, 0.1), (22050, 0.2, 0.1), (8000, 0, 0)])
def test_calls_between_stretches_of_digital_silence_are_found(scan, rate, offset, noise):
    marks = [(0.2 + index, (LOW, HIGH)[index % 2]) for index in range(10)]
    samples = heard(marks, 10, rate, noise) + offset
    write(Path("site/dawn.wav"), samples * (np.arange(len(samples)) % rate < 0.45 * rate), rate)
    scan()
    assert found() == near(marks)


def test_recordings_of_one_name_stay_apart_and_the_live_channel_is_read(scan):
    sounds = {"north/a.wav": LOW, "south/a.wav": HIGH, "south/a.flac": LOW}
    for name, label in sounds.items():
        write(Path("site", name), np.outer(heard([(1, label)], 3), [0, 1]), subtype="PCM_16")
    scan()
    events = read_annotations(sorted(Path("out").glob("*/*.txt")), list(Path("site").glob("*/a.*"))).events
    assert {event.audio.relative_to("site").as_posix(): event.label for event in events} == sounds
    assert {event.channel for event in events} == {2}


def test_bad_files_are_named_and_the_rest_go_on(scan):
    flac = write(Path("whole.flac"), heard(MARKS, 10), subtype="PCM_16")
    for name, whole in {"cut.flac": flac, "short.wav": Path("site/dawn.wav")}.items():
        Path("site", name).write_bytes(whole.read_bytes()[: whole.stat().st_size // 4])
    Path("site/text.wav").write_text("not audio")
    for _ in range(2):
        told = scan(exit_code=2).stderr
        assert all(words in told for words in ("cut.flac: is cut", "short.wav: is cut", "text.wav: cannot", "3 of 4"))
        assert found() == near([MARKS[0], *MARKS, MARKS[0]])


def test_what_follows_damage_is_still_searched(scan):
    samples = heard(MARKS, 10)
    samples[2 * RATE] = np.nan
    write(Path("site/dawn.wav"), samples)
    assert "damaged near 2 s" in scan(exit_code=2).stderr
    assert found() == near(MARKS)


def test_a_scan_resumes_and_ends_as_an_undisturbed_one(scan, monkeypatch):
    scan(out="calm")
    search, searched = searching.search, []

    def interrupted(listener, stretch, channel):
        searched.append(stretch.frames.start)
        if len(searched) == 3:
            raise KeyboardInterrupt
        return search(listener, stretch, channel)

    monkeypatch.setattr(searching, "search", interrupted)
    scan(exit_code=130)
    scan()
    assert searched[2:] == [searched[2]] * 2
    scan("--threshold", 0.4)
    assert len(searched) == 4
    next(Path("out/.jdc-scan/stretches").iterdir()).write_text("[[1")
    scan()
    assert Path("out/events.csv").read_bytes() == Path("calm/events.csv").read_bytes()
    write(Path("site/dawn.wav"), heard(MARKS[:1], 10))
    scan()
    assert found() == near(MARKS[:1])


def test_two_workers_write_what_one_does(scan, monkeypatch):
    scan(out="one")
    monkeypatch.setattr(searching, "WORTH_WORKERS", 0)
    monkeypatch.delattr(searching, "search")  # This process can no longer search.
    scan("--jobs", 2)
    assert Path("out/events.csv").read_bytes() == Path("one/events.csv").read_bytes()


def test_memory_does_not_grow_with_length(scan, monkeypatch):
    monkeypatch.setattr(stretches, "SAMPLES", 1 << 17)
    peaks = []
    for seconds in (50, 50, 500):
        write(Path("site/dawn.wav"), heard(MARKS, seconds))
        tracemalloc.start()
        scan()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.1 * peaks[1]


def test_users_files_and_edits_are_never_replaced(scan, jdc, model):
    for name in ("events.csv", "dawn.jdc.selections.txt", "scores.csv"):
        Path("site", name).write_text("mine")
        assert name in scan(out="site", exit_code=2).stderr
        assert Path("site", name).read_text() == "mine"
        Path("site", name).unlink()
    scan()
    table = Path("out/dawn.jdc.selections.txt")
    table.write_text(edited := table.read_text().replace(LOW, "checked"))
    assert "has been edited" in scan("--threshold", 0.9).stderr
    assert table.read_text() == edited
    scan(out="first")
    jdc("scan", model, write(Path("elsewhere/dawn.wav"), heard([], 2)), "--out", "first", exit_code=2)
    assert len(read_raven(Path("first/dawn.jdc.selections.txt"))) == len(MARKS)


def test_truth_gives_recall_precision_and_false_alarms(scan):
    write(Path("site/unannotated.wav"), heard(MARKS, 10))
    # One right, one of the other class, one of an unknown class, one left out, and one where nothing sounds.
    truth = [(1.0, LOW), (3.0, LOW), (3.4, "boat"), (9.0, LOW)]
    Path("site/dawn.txt").write_text("".join(f"{start}\t{start + CALL_S}\t{label}\n" for start, label in truth))
    result = scan("--truth", "site")
    assert "unannotated.wav" in result.stderr and "'boat'" in result.stderr and "33.3%" in result.stdout
    assert [list(row.values()) for row in rows(Path("out/scores.csv"))] == [
        [f"'{LOW}", "0.5", "3", "2", "1", "0.3333", "0.5", "360.0"],
        [f"'{HIGH}", "0.5", "0", "2", "0", "", "0.0", "720.0"],
        ["(all)", "0.5", "3", "4", "1", "0.3333", "0.25", "1080.0"],
    ]
    assert rows(Path("out/thresholds.csv"))[-1]["detected"] == "0"
    assert Path("out/recall_vs_false_alarms.png").read_bytes().startswith(b"\x89PNG")
    scan()
    assert not Path("out/scores.csv").exists()
    assert "against themselves" in scan("--truth", "site", out="site/scan", exit_code=2).stderr


@pytest.mark.parametrize(("hours", "alarms"), [(0.087, 0), (0.087, 4), (0.2, 40), (3, 1), (500, 2), (500, 9000)])
def test_the_axis_of_false_alarms_has_round_ticks(hours, alarms, monkeypatch):
    monkeypatch.setattr(detections, "rendered", lambda picture: picture.axes[0].get_xticks())
    truth, path = Truth([LOW], {Path("a"): [Span(Path("a"), LOW, "", 0, 1)]}, []), Path("a")
    truth.add(Scanned(path, hours * 3600, [Event(5, 6, LOW, 0.9, 0, 0, 1, 1)] * alarms, ""))
    ticks = detections.score_files(truth, 0.5)[PICTURE]
    assert len(ticks) >= 3 and [float(f"{tick:.2g}") for tick in ticks] == pytest.approx(ticks)


@pytest.mark.parametrize("option", ["--threshold=nan", "--hop-s=0", "--hop-s=inf", "--hop-s=60", "--channel=2"])
def test_a_bad_option_is_refused(scan, option):
    assert option.partition("=")[0].strip("-") in scan(option, exit_code=2).stderr
    assert not Path("out/events.csv").exists()
