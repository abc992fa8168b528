import contextlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jdc_cli.errors import InputError
from jdc_cli.formats.annotations import read_annotations, read_marks
from jdc_cli.formats.spans import read_manifest

TIMES = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)"
TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"

0\n9\n<exists>\n2
"TextTier"\n"clicks"\n0\n9\n1\n4\n"x"
"IntervalTier"\n"calls"\n0\n9\n4\n0\n1.5\n""\n1.5\n2\n"up"\n2\n3.25\n"é b"\n3.25\n9\n" "
"""
SAVED_AS = {
    "raven": f"{TIMES}\tLow Freq (Hz)\tCall\n"
    "1\tSpectrogram 1\t1\t1.5\t2\t80\tup\n2\tSpectrogram 1\t1\t2\t3.25\t90\té b\n",
    "raven in two views": f"{TIMES}\tAnnotation\tNotes\r\n"
    + "".join(
        f"{n}\t{view} 1\t1\t{row}\tfaint\r\n"
        for n, row in enumerate(["1,5\t2\tup", "2\t3,25\té b"])
        for view in ("Waveform", "Spectrogram")
    ),
    "raven from excel": "\ufeffSite 4\n\nbegin time (s) ;END TIME (S);Species\n1,5;2;up\n;;\n2;3,25;é b\n",
    "audacity": "1.500000\t2.000000\tup\n\\\t80.0\t300.0\n2.000000\t3.250000\té b\n\\\t90.0\t200.0\n",
    "audacity from numpy": "1.5e+00\t2e+00\tup\n2e+00\t3.25e+00\té b\n",
    "raven with measurements": f"{TIMES}\tBegin Hour\tPeak Time Relative\tCall\n"
    "1\tW\t1\t1.5\t2\t5\t0.1\tup\n2\tW\t1\t2\t3.25\t5\t0.2\té b\n",
    "audacity in german": "1,500000\t2,000000\tup\r\n2,000000\t3,250000\té b\r\n",
    "praat": TEXTGRID,
    "praat from an old mac": TEXTGRID.replace("\n", "\r"),
}


def events(marks):
    return [(mark.start_s, mark.end_s, mark.label) for mark in marks]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", SAVED_AS)
def test_every_format_gives_the_same_events(tmp_path, name, encoding):
    (tmp_path / "t.txt").write_bytes(SAVED_AS[name].encode(encoding))
    assert events(read_marks(tmp_path / "t.txt")) == [(1.5, 2, "up"), (2, 3.25, "é b")]


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        (f"{TIMES}\n1\tW\t1\t1\t2\n", None, "has no label column"),
        (f"{TIMES}\tBegin Hour\n1\tW\t1\t1\t2\t5\n", None, "has no label column"),
        (f"{TIMES}\tFile Offset (s)\tWho\n1\tW\t1\t1\t2\t1\tx\n2\tW\t1\t61\t62\t1\tx\n", None, "3: .*Begin File"),
        (f"{TIMES}\tWho\tWhat\n1\tW\t1\t1\t2\ta\tb\n", None, "could be in Who, What"),
        (f"{TIMES}\tWho\n1\tW\t1\t1\t2\ta\n", "Species", "no column 'Species'"),
        (f"{TIMES}\tWho\n1\tW\t1\t1\t2\ta\n1\tS\t1\t1\t2\tb\n", None, "line 3: labels a selection"),
        (f"{TIMES}\tBegin File\tWho\n1\tW\t1\t1\t2\ta.wav\tx\n2\tW\t1\t61\t62\tb.wav\tx\n", None, "File Offset"),
        ("1\t2\ta\n3\t0:04\tb\n", None, "line 2: '0:04' is not a number"),
        ("Notes from the boat\n", None, "is not a Raven selection table"),
        (TEXTGRID, "call", "Did you mean 'calls'"),
        (TEXTGRID.replace("1.5\n2", "1.5\nx"), None, "damaged TextGrid"),
        (TEXTGRID[:-20], None, "damaged TextGrid"),
    ],
)
def test_an_unusable_table_is_refused_with_the_cause(tmp_path, text, column, message):
    (tmp_path / "t.txt").write_text(text)
    with pytest.raises(InputError, match=f"t.txt.*{message}"):
        read_marks(tmp_path / "t.txt", column)


def test_notes_never_stand_in_for_a_blank_species(tmp_path):
    (tmp_path / "t.txt").write_text(f"{TIMES}\tSpecies\tNotes\n1\tW\t1\t1\t2\t\tfaint\n")
    assert events(read_marks(tmp_path / "t.txt")) == [(1, 2, "")]


def test_tables_find_their_recordings(tmp_path):
    recordings = [Path(name) for name in ("site1/Dawn.WAV", "site2/Dawn.WAV", "dusk.1.flac", "dusk.flac", "calm.wav")]
    (tmp_path / "dusk.1.Table.1.selections.txt").write_text(f"{TIMES}\tWho\n1\tW\t1\t1\t2\ta\n")
    (tmp_path / "calm.Table.1.selections.txt").write_text(f"{TIMES}\tWho")
    (tmp_path / "README.txt").write_bytes(b"caf\xe9")
    (tmp_path / "season.txt").write_text(
        f"{TIMES}\tBegin Path\tFile Offset (s)\tWho\n"
        "1\tW\t2\t5\t6\tD:\\site2\\dawn.wav\t5\tb\n2\tW\t1\t3607\t3607.5\tD:\\dusk.wav\t7\tc\n"
    )
    read = read_annotations([tmp_path], recordings)
    assert [(str(span.audio), span.channel) for span in read.events] == [
        ("dusk.1.flac", 1),
        ("site2/Dawn.WAV", 2),
        ("dusk.flac", 1),
    ]
    assert events(read.events) == [(1, 2, "a"), (5, 6, "b"), (7, 7.5, "c")]
    assert Path("calm.wav") in read.recordings
    assert ["calm.Table.1.selections.txt has only a header" in warning for warning in read.warnings] == [True]
    with pytest.raises(InputError, match=r"season\.txt: no recording is called"):
        read_annotations([tmp_path], recordings[2:])
    assert len(read_annotations([tmp_path], recordings[2:], skip_other_recordings=True).events) == 2
    (tmp_path / "dawn.txt").write_text("1\t2\ta\n")
    with pytest.raises(InputError, match=r"dawn\.txt: could belong to"):
        read_annotations([tmp_path], recordings)


@pytest.mark.parametrize(
    ("name", "tier", "count", "first"),
    [
        ("raven/Recording_1_Segment_01.Table.1.selections.txt", None, 0, None),
        ("raven/Recording_1_Segment_02.Table.1.selections.txt", None, 6, (154.387792767, 154.911598217, "EATO")),
        ("audacity/spinetail.txt", None, 18, (0.101385, 0.36752, "SP")),
        ("audacity/100_marron1_May_24_2016_62101389.audacity.txt", None, 77, (0, 0.35, "SIL")),
        ("praat/mary.TextGrid", "word", 4, (0.3154201182247563, 0.6755499913498981, "mary")),
        ("praat/AVO-maea-basic.TextGrid", "Samoan", 7, (0, 0.051451575248407266, "'o")),
        ("praat/the_north_wind_and_the_sun.utf16.TextGrid", None, 15, (0.06834975785384344, 0.08867687921858255, "ð")),
    ],
)
def test_real_annotations_agree_with_a_direct_look(shared, name, tier, count, first):
    read = events(read_marks(shared / "data/annotations" / name, tier))
    assert (len(read), next(iter(read), None)) == (count, first)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    text=st.sampled_from([*SAVED_AS.values(), "path,label,group,start_s,end_s\nt.txt,a,g,1,2\n"]),
    cuts=st.lists(st.tuples(st.integers(0, 200), st.integers(0, 9), st.text('\t\n\0,;."\\/-e19 é', max_size=4))),
)
def test_any_damage_gives_events_or_a_message(tmp_path_factory, text, cuts):
    for at, removed, added in cuts[:4]:
        text = text[:at] + added + text[at + removed :]
    (path := tmp_path_factory.getbasetemp() / "t.txt").write_text(text)
    for read in (read_manifest, lambda path: read_annotations([path], [Path("t.wav")]).events):
        with contextlib.suppress(InputError):
            assert all(isinstance(span.start_s, float) and isinstance(span.label, str) for span in read(path))
