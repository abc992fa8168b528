import csv
import io

import numpy as np
import pytest

from jdc_cli.errors import InputError
from jdc_cli.formats.tables import csv_text, read_table, write_csv
from jdc_cli.formats.text import Numbers, natural_order

SAVED_AS = {
    "clean": b"path,label,start_s\na.wav,\xc3\xa9,0.5\nb.wav,01,12\n",
    "excel": b"\xef\xbb\xbfpath;label;start_s\r\na.wav;\xc3\xa9;0,5\r\nb.wav;01;12\r\n;;\r\n",
    "unicode text": 'path\tlabel\tstart_s\r\n"a.wav"\té\t0,5\r\nb.wav\t01\t12'.encode("utf-16"),
    "typed": 'Calls, 2019\n\n Path , LABEL, Start (s)\n\n# June\n"a.wav" , e\u0301 ,.5\nb.wav,01,1.2e1,\n'.encode(),
    "joined": 'label,path,start_s\ré,a.wav,"0,5"\rlabel,path,start_s\r01,b.wav,12\r'.encode(),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name):
    (tmp_path / "t.csv").write_bytes(SAVED_AS[name])
    table = read_table(tmp_path / "t.csv", ["path", "label"])
    numbers = table.numbers("start_s")
    read = [(row["path"], row["label"], numbers.read(row["start_s"], "")) for row in table.rows]
    assert read == [("a.wav", "é", 0.5), ("b.wav", "01", 12)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a.wav,x\n", "has no header"),
        (b"path,kind\n", "no column 'label' among path, kind"),
        (b"path,label,Label\n", "2 columns are called 'label'"),
        (b"path,label\n\na,b.wav,x\n", "line 3: has 3 cells"),
        (b'path,label\na.wav,"x\nb.wav,y\n', "line 2: cannot be split"),
        (b"path,label\na.wav,\xe9\n", "not UTF-8"),
    ],
)
def test_an_unusable_table_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"t.csv.*{message}"):
        read_table(tmp_path / "t.csv", ["path", "label"])


@pytest.mark.parametrize(
    ("text", "others", "value"),
    [
        ("1,234", ["0,5"], 1.234),
        ("1,234", ["0.5"], 1234),
        ("1.234", ["2"], 1.234),
        ("1.234", ["0,5"], 1234),
        ("1.234,5", [], 1234.5),
        ("1,234.5", [], 1234.5),
        ("1 234,5", [], 1234.5),
    ],
)
def test_other_numbers_settle_the_decimal_mark(text, others, value):
    assert Numbers([text, *others]).read(text, "") == value


@pytest.mark.parametrize("text", ["1,234", "nan", "1e999", "1:30", "", "1_0"])
def test_a_doubtful_number_is_refused(text):
    with pytest.raises(InputError, match="line 4"):
        Numbers([text, "950"]).read(text, "line 4")


def test_text_is_not_run_by_a_spreadsheet_but_numbers_stay_numbers():
    text = csv_text(["=a"], [["=1+1", "-2+3", "@x", " +x", "-10", "-1.5e-3", -5, np.float64(-0.5), None, "a,b"]])
    assert list(csv.reader(io.StringIO(text))) == [
        ["'=a"],
        ["'=1+1", "'-2+3", "'@x", "' +x", "-10", "-1.5e-3", "-5", "-0.5", "", "a,b"],
    ]


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_written_table_reads_back(tmp_path, delimiter):
    labels = ["=1+1", 'say "a", twice', "-x", "'tis"]
    write_csv(tmp_path / "t.csv", ["n", "label"], enumerate(labels), delimiter)
    assert [row["label"] for row in read_table(tmp_path / "t.csv", ["label"]).rows] == labels


def test_numbers_in_names_sort_by_value():
    assert sorted(["t10", "T2", "t01"], key=natural_order) == ["t01", "T2", "t10"]
