"""What another writer saves, our readers read back; and damaged bytes give a result or a message, never a crash."""

import contextlib
import csv
import io

import h5py
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio import textgrid

from jdc_cli.errors import InputError
from jdc_cli.formats.annotations import read_marks
from jdc_cli.formats.arrivals import read_arrivals
from jdc_cli.formats.audio import read_sound
from jdc_cli.formats.sofa import read_sofa
from jdc_cli.formats.spans import read_manifest
from jdc_cli.formats.track_table import read_tracks

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
WORDS = st.text("aZ09é鯨,;|#!=[]\\.", min_size=1, max_size=4) | st.sampled_from(
    ["item [2]:", 'a "b"', "xmin = 1", "NA"]
)
LABELS = st.lists(WORDS, min_size=1, max_size=2).map(" ".join)
# Whole numbers of 1/65536 s: the smallest are written with an exponent, and none could be read as thousands.
TIMES = st.lists(st.integers(0, 9) | st.integers(0, 2**28), min_size=2, max_size=6, unique=True).map(
    lambda ticks: [(2 * tick + 1) / 2**16 for tick in sorted(ticks)]
)
EVENTS = st.builds(lambda t, labels: list(zip(t, t[1:], labels, strict=False)), TIMES, st.tuples(*[LABELS] * 5))
STYLES = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from("\t,;"),
        "decimal": st.sampled_from(".,"),
        "newline": st.sampled_from(["\n", "\r\n"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        "title": st.sampled_from(["", "Site 4, spring\n\n"]),
        "case": st.sampled_from([str, str.upper, " {} ".format]),
    }
)
DAMAGE = st.lists(st.tuples(st.integers(0, 60) | st.integers(0, 2500), st.integers(0, 255)), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


def saved(path, header, rows, delimiter, decimal, newline, encoding, title, case):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(case, header))
    writer.writerows([str(cell).replace(".", decimal) if isinstance(cell, float) else cell for cell in r] for r in rows)
    path.write_text(title + text.getvalue() + 2 * delimiter + "\n", encoding, newline=newline)
    return path


def events(marks):
    return [(mark.start_s, mark.end_s, mark.label) for mark in marks]


@seeded
@given(written=EVENTS, style=STYLES)
def test_raven_tables(folder, written, style):
    header = ["Selection", "View", "Begin Time (s)", "End Time (s)", "Species"]
    rows = [[number, view, *event] for number, event in enumerate(written) for view in ("Waveform 1", "Spectrogram 1")]
    assert events(read_marks(saved(folder / "raven.txt", header, rows, **style))) == written


@seeded
@given(written=EVENTS, style=STYLES)
def test_audacity_labels(folder, written, style):
    rows = [row for event in written for row in (event, ("\\", 80.5, 300.25))]
    path = saved(folder / "labels.txt", [], rows, **style | {"delimiter": "\t", "title": ""})
    assert events(read_marks(path)) == written


@seeded
@given(written=EVENTS, style=STYLES)
def test_manifests(folder, written, style):
    (folder / "a, é.wav").touch()
    rows = [[".\\a, é.wav", *event] for event in written]
    spans = read_manifest(saved(folder / "list.csv", ["path", "start_s", "end_s", "label"], rows, **style))
    assert events(spans) == written
    assert {span.audio for span in spans} == {folder / "a, é.wav"}


@seeded
@given(times=TIMES, style=STYLES)
def test_track_tables(folder, times, style):
    rows = [[track, time, track * 100 + time] for time in reversed(times) for track in (1, 2)]
    tracks = read_tracks(saved(folder / "tracks.csv", ["track", "time_s", "frequency_hz"], rows, **style))
    np.testing.assert_array_equal(tracks, [[times, np.add(times, track * 100)] for track in (1, 2)])


@seeded
@given(written=EVENTS, shift=st.sampled_from([0, 2.5]), form=st.sampled_from(["long_textgrid", "short_textgrid"]))
def test_textgrids(folder, written, shift, form):
    written = [(start - shift, end - shift, label) for start, end, label in written]
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.PointTier("clicks", [(1, "calls")], -3, 9000))
    grid.addTier(textgrid.IntervalTier("calls", written, -3, 9000))
    grid.save(str(folder / "t.TextGrid"), form, includeBlankSpaces=True)
    assert events(read_marks(folder / "t.TextGrid")) == written


@seeded
@given(shape=st.tuples(*[st.integers(1, 3)] * 3), is_tagged=st.booleans(), seed=st.integers(0, 99))
def test_arrivals(folder, shape, is_tagged, seed):
    rng = np.random.default_rng(seed)
    axes = [" ".join(str(10 * (1 + index)) for index in range(size)) for size in shape]
    counted = [f"{size} {axis}" for size, axis in zip(shape, axes, strict=True)]
    lines, written = ["'2D'", "50", *counted] if is_tagged else ["50 {} {} {}".format(*shape), *axes], []
    for place in np.ndindex(shape):
        rows = rng.random((rng.integers(3), 3))
        lines += ["2"] * (place[1:] == (0, 0)) + [str(len(rows))]
        lines += [f"{amplitude:.17E} {360 * turns} {delay} 0 5 -5 1 0" for amplitude, turns, delay in rows]
        written.append((10 * np.add(place, 1), rows[:, 0] * np.exp(2j * np.pi * rows[:, 1]), rows[:, 2]))
    (folder / "sea.arr").write_text("\n".join(lines))
    for receiver, expected in zip(read_arrivals(folder / "sea.arr").receivers, written, strict=True):
        np.testing.assert_allclose(np.hstack(receiver), np.hstack(expected))


def damaged(path, changes):
    data = bytearray(path.read_bytes())
    for at, byte in changes:
        data[at % len(data)] = byte
    path.write_bytes(data)
    return path


@settings(seeded, max_examples=200)
@given(changes=DAMAGE, name=st.sampled_from(["x.wav", "x.flac", "x.aiff", "x.caf"]))
def test_damaged_audio(folder, changes, name):
    soundfile.write(folder / name, np.sin(np.arange(800)) / 2, 8000)
    with contextlib.suppress(InputError):
        assert np.isfinite(read_sound(damaged(folder / name, changes), 4000)).all()


@settings(seeded, max_examples=200)
@given(changes=DAMAGE)
def test_damaged_sofa_files(folder, changes):
    with h5py.File(folder / "room.sofa", "w") as file:
        file["Data.IR"], file["Data.SamplingRate"] = np.ones((2, 2, 8)), [8000.0]
    with contextlib.suppress(InputError):
        responses, rate_hz = read_sofa(damaged(folder / "room.sofa", changes))
        assert np.isfinite(responses**2).all()
        assert rate_hz >= 1
