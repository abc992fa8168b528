import csv
import gzip
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from jdc_cli import run_experiment
from jdc_cli.kinds import kinds_of
from jdc_cli.report.analysis import Analysis
from jdc_cli.report.confusions import confusions_of
from jdc_cli.report.curves import accuracy_plot
from jdc_cli.report.files import read_record
from jdc_cli.report.panels import Curve, Panel, Point, overlaid
from jdc_cli.report.statistics import Estimate
from jdc_cli.report.style import looks, rendered

LABELS = ["<b>x</b>", "a_b&c", "$x^", "p|q", "=1+1", "_hidden"]


@pytest.fixture
def folder(tmp_path, small):
    classifiers = [{"kind": "joint-qda", "label": label} for label in LABELS]
    return run_experiment(small | {"classifiers": classifiers}, out=tmp_path / "first", jobs=1).folder


def read(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_users_text_stays_text_and_the_page_needs_no_network(folder):
    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            links.extend(value for name, value in attributes if name in ("src", "href"))

        def handle_data(self, data):
            texts.add(data)

    tags, links, texts = set(), [], set()
    Page().feed((folder / "report.html").read_text(encoding="utf-8"))
    assert texts >= set(LABELS)
    assert not tags & {"b", "script"}
    assert len(links) >= 4
    assert all(link.startswith("data:") for link in links)
    latex = (folder / "accuracy.tex").read_text(encoding="utf-8")
    assert all(text in latex for text in [r"a\_b\&c &", r"\$x\textasciicircum{} &", r"p\textbar{}q &"])
    rows = [line for line in (folder / "accuracy.md").read_text(encoding="utf-8").splitlines() if line.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {5}
    assert "'=1+1" in {row["classifier"] for row in read(folder / "accuracy.csv")}


def test_every_file_says_that_the_data_are_synthetic(folder):
    for name in ("accuracy.md", "accuracy.tex", "report.html"):
        assert "synthetic signals" in (folder / name).read_text(encoding="utf-8")
    for name in ("accuracy", "trials", "per_class", "comparison"):
        assert read(folder / f"{name}.csv")[0]["synthetic"] == "signals channels noise"
    assert json.loads((folder / "run.json").read_text())["synthetic"] is True


def test_the_tables_agree_with_each_other(folder):
    header = (folder / "accuracy.csv").read_text().partition("\n")[0]
    assert header.startswith("classifier,snr_db,accuracy,balanced_accuracy,ci_low,ci_high,n_test,repeats")
    row = read(folder / "accuracy.csv")[0]
    for name, column in (("trials", "accuracy"), ("per_class", "recall")):
        parts = [float(each[column]) for each in read(folder / f"{name}.csv")[:2]]
        assert np.mean(parts) == pytest.approx(float(row["accuracy"]), abs=1e-5)
    assert (row["n_test"], row["repeats"]) == ("30", "2")
    assert {each["significant"] for each in read(folder / "comparison.csv")} == {"False"}


def test_report_redraws_selects_and_overlays(folder, jdc, small):
    table = (folder / "accuracy.csv").read_bytes()
    jdc("report", "first", "--width-in", 3.5, "--format", "svg")
    assert Image.open(folder / "accuracy_vs_snr.png").width == 700
    assert (folder / "accuracy_vs_snr.svg").is_file()
    run_experiment(small | {"snr_db": [5, 10]}, out="second", jobs=1)
    jdc("report", "first", "second", "--only", "p|q", "--only", "deconv-1nn", "--out", "both")
    rows = {(row["run"], row["classifier"]) for row in read(folder.parent / "both/accuracy.csv")}
    assert rows == {("first", "p|q"), ("second", "deconv-1nn")}
    jdc("report", "first", "--only", "a_b&c")
    assert (folder / "accuracy.csv").read_bytes() == table


def test_a_record_of_format_1_gives_its_known_tables(jdc):
    """Every later release must pass this with the files as they are."""
    kept = Path(__file__).parent / "format-1"
    jdc("report", kept, "--out", "again")
    for name in ("accuracy", "trials", "per_class", "comparison"):
        known = read(kept / f"{name}.csv")
        assert [{column: row[column] for column in known[0]} for row in read(Path(f"again/{name}.csv"))] == known
    page = Path("again/report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("PARTIAL", "The feature shift", "座头鲸", "&lt;b&gt;=1+1"))


def test_confusions_of_many_classes_keep_those_that_are_confused():
    (sweep,) = read_record(Path(__file__).parent / "format-1").sweeps[:1]
    labels = np.repeat(np.arange(40), 4)
    cell = sweep.entries[0].cells[0][0].model_copy(update={"predictions": np.append(labels[:-1], 30)})
    many = {
        "classes": [f"c{index}" for index in range(40)],
        "snrs_db": [0],
        "draws": [sweep.draws[0].model_copy(update={"labels": labels, "ids": None})],
        "entries": [sweep.entries[0].model_copy(update={"cells": [[cell]]})],
    }
    names, percents, left_out = confusions_of(Analysis(sweep.model_copy(update=many), "accuracy"), 0)
    assert (names[-2:], left_out) == (["c30", "c39"], 16)
    assert [row[-2:] for row in percents["joint-qda"][-2:]] == [[100, 0], [25, 75]]


def test_overlaid_runs_keep_their_lines_where_their_snrs_differ():
    def panel(*places):
        points = dict.fromkeys(places, Point(Estimate(0.6, 0.5, 0.7), False))
        return [Panel("", "snr_db", "SNR (dB)", [*places], [Curve("a", "a", [], False, points, None)], 0.5)]

    with accuracy_plot(overlaid({"coarse": panel("0", "10"), "fine": panel("0", "5", "10")}), "x", "y") as picture:
        assert picture.axes[0].lines[0].get_xydata().tolist() == [[0, 60], [10, 60]]
        assert b"colorimage" in rendered(picture, "eps"), "the bands are pixels, which can be pale"
        assert b"<image" not in rendered(picture, "svg")


def test_a_damaged_or_newer_record_gets_a_message(folder, jdc):
    record = folder / "record.json.gz"
    record.write_bytes(record.read_bytes()[:500])
    assert "is damaged" in jdc("report", folder, exit_code=2).stderr
    record.write_bytes(gzip.compress(b'{"format_version": 99}'))
    assert "Upgrade jdc" in jdc("report", folder, exit_code=2).stderr


def test_each_kind_has_a_look_of_its_own_whatever_it_is_drawn_with():
    kinds = [name for name, kind in kinds_of("classifier").items() if isinstance(kind.implementation, str)]
    assert looks(kinds) == [looks([kind])[0] for kind in kinds]
    assert len({(look.color, look.marker) for look in looks(kinds)}) == len(kinds)


@pytest.mark.parametrize("width_in", [3.3, 7])
def test_a_legend_of_fifteen_curves_covers_no_data(width_in):
    points = {"0": Point(Estimate(0.6, 0.5, 0.7), False), "5": Point(Estimate(0.7, 0.6, 0.8), False)}
    curves = [Curve(kind, kind, [], False, points, None) for kind in list(kinds_of("classifier"))[:15]]
    with accuracy_plot(
        [Panel("", "snr_db", "SNR (dB)", ["0", "5"], curves, 0.5)], "x", "accuracy", width_in
    ) as picture:
        FigureCanvasAgg(picture).draw()
        legend = picture.legends[0].get_window_extent()
        assert not legend.overlaps(picture.axes[0].get_window_extent())
        assert picture.bbox.contains(*legend.min)
        assert picture.bbox.contains(*legend.max)
