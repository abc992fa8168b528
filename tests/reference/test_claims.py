import pytest

from jdc_cli import run_experiment
from jdc_cli.reference.exhibits import Claim, Exhibit
from jdc_cli.reference.index import write_index
from jdc_cli.reference.measures import drop, group_lead, lead, weakest
from jdc_cli.reference.workshop import analyses
from jdc_cli.report.statistics import Estimate


@pytest.mark.parametrize(
    ("low", "high", "limits", "verdict"),
    [
        (0.01, 0.05, (), "holds"),
        (-0.01, 0.05, (), "undecided"),
        (-0.05, -0.01, (), "does not hold"),
        (-0.01, 0.01, (-0.02, 0.02), "holds"),
        (-0.01, 0.03, (-0.02, 0.02), "undecided"),
        (0.03, 0.05, (-0.02, 0.02), "does not hold"),
        (float("nan"), float("nan"), (), "undecided"),
    ],
)
def test_the_verdict_follows_from_the_whole_interval(low, high, limits, verdict):
    assert Claim("", "", "", Estimate((low + high) / 2, low, high), *limits).verdict == verdict


def test_a_claim_about_every_panel_is_as_weak_as_the_weakest():
    assert weakest([Estimate(0.1, 0.05, 0.15), Estimate(0.2, -0.1, 0.5)]) == (0.1, -0.1, 0.15)


def test_the_measures_are_differences_of_the_tabled_accuracies(small, tmp_path):
    kinds = ["joint-qda", "deconv-1nn", "norm-qda"]
    results = run_experiment(small | {"classifiers": kinds}, out=tmp_path, jobs=1)
    quiet, loud = (
        {r["classifier"]: r["balanced_accuracy"] for r in results.accuracy if r["snr_db"] == s} for s in (0, 10)
    )
    first, *others = ((quiet[kind] + loud[kind]) / 2 for kind in kinds)
    (analysis,) = analyses(results.summary)
    measured = [
        lead(analysis.overall, kinds[0], kinds),
        group_lead(analysis.overall, kinds[:1], kinds[1:]),
        drop(analysis, kinds[0]),
    ]
    expected = [first - max(others), first - sum(others) / 2, quiet[kinds[0]] - loud[kinds[0]]]
    assert [each.value for each in measured] == pytest.approx(expected, abs=1e-3)


def test_the_index_shows_the_claim_its_interval_and_the_source_of_the_data(tmp_path):
    claim = Claim("Anderson 1.1", "a beats b", "its lead", Estimate(-0.03, -0.04, -0.02))
    write_index(tmp_path, [Exhibit("Figure", "", ["f.png"], "configs/x.yaml", True, (claim,))], quick=False)
    for page in ("README.md", "index.html"):
        text = (tmp_path / page).read_text("utf-8").lower()
        assert all(part in text for part in ("a beats b", "(-4.0 to -2.0)", "does not hold", "synthetic", "x.yaml"))
