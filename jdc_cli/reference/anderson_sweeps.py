"""Anderson's accuracy figures and table, and the claims that he draws from them."""

from functools import partial

from jdc_cli.experiment.loading import Override
from jdc_cli.formats.tables import write_csv
from jdc_cli.reference.exhibits import Claim, Exhibit
from jdc_cli.reference.measures import averaged, drop, group_lead, lead, weakest
from jdc_cli.reference.workshop import Workshop, analyses
from jdc_cli.report.analysis import Analysis
from jdc_cli.report.statistics import Estimate, mean_of

# Two classifiers are alike, and a score is at chance, within this much.
ALIKE, NEAR_CHANCE = 0.02, (0.45, 0.55)
# The thesis's −10 to 10 dB in Figure 3.2, in jdc's decibels.
SNR_DEFINITIONS = {"per sample": (-10, 10), "as printed": (-33, -13)}
DECONVOLVING, NORMALIZING = ([f"{way}-{rule}" for rule in ("qda", "svm", "1nn")] for way in ("deconv", "norm"))
# Table 6.1 of Anderson (2010), in percent, in the order of the problems in configs/trumpet.yaml.
PUBLISHED_TRUMPET = {
    "expected-svm": (74.8, 72.0, 82.9, 60.3, 82.3, 60.4),
    "expected-svm-clean": (68.6, 52.0, 57.9, 52.4, 57.3, 60.4),
    "projected-svm": (57.6, 56.4, 73.7, 57.4, 68.0, 59.1),
    "projected-svm-clean": (55.2, 63.9, 76.9, 57.1, 69.8, 58.1),
    "local-joint-qda": (73.2, 72.0, 80.7, 61.2, 81.1, 65.4),
    "ve-svm": (73.0, 68.0, 72.5, 51.0, 66.9, 61.1),
    "ve-knn": (71.0, 56.4, 77.7, 60.4, 73.8, 60.4),
    "agnostic-svm": (51.2, 49.7, 57.7, 51.3, 52.5, 62.8),
}
CHAPTER_6 = list(PUBLISHED_TRUMPET)


def signals(workshop: Workshop) -> list[Exhibit]:
    cases = ("separated means, Laplacian", "close means, Laplacian", "separated means, sparse", "close means, sparse")
    runs = {f"({panel}) {case}": workshop.run(f"figure-3-2{panel}") for panel, case in zip("abcd", cases, strict=True)}
    each = {name[:3]: analyses(summary)[0] for name, summary in runs.items()}
    claim, claims = partial(Claim, "Anderson 3.3.3"), []
    for first, second in (("joint-qda", "matched-filter"), ("joint-qda", "joint-map"), ("joint-map", "cabrelli")):
        for definition, snrs_db in SNR_DEFINITIONS.items():
            least = weakest([_lead_between(analysis, first, second, *snrs_db) for analysis in each.values()])
            statement = f"{first} beats {second}, with SNR {definition}"
            claims.append(claim(statement, "its least lead in the four panels", least))
    for panel in ("(a)", "(b)", "(d)"):
        fall = drop(each[panel], "joint-map")
        claims.append(claim(f"joint-map degrades at high SNR in {panel}", "its fall from its peak to 10 dB", fall))
    fall = drop(each["(c)"], "joint-map")
    claims.append(claim("joint-map does not degrade in (c)", "its fall from its peak to 10 dB", fall, -1, ALIKE))
    caption = (
        "Classifying raw signals, given their true statistics. The thesis prints SNR as a whole signal's energy over "
        "the noise variance: its −10 to 10 dB is −33 to −13 dB here. The sparse channel has a mean of zero."
    )
    sparse = {"": workshop.run("figure-3-3")}
    return [
        workshop.curves("Anderson, Figure 3.2", caption, runs, claims),
        workshop.curves("Anderson, Figure 3.3", "The sparse channel, with 500 test signals.", sparse),
    ]


def _lead_between(analysis: Analysis, first: str, second: str, low_db: float, high_db: float) -> Estimate:
    chosen = [at for at, snr_db in zip(analysis.at_snr, analysis.snrs_db, strict=True) if low_db <= snr_db <= high_db]
    return analysis.design.difference(mean_of([at.scores[first].minus(at.scores[second]) for at in chosen]))


def dependence(workshop: Workshop) -> list[Exhibit]:
    summary = workshop.run("dependent-kernel")
    gap = lead(analyses(summary)[0].overall, "dependent", ["independent"])
    claim = Claim("Anderson 5.1.6", "The two expected kernels tie", "the dependent one's lead", gap, -ALIKE, ALIKE)
    caption = "expected-svm on hard, when two training signals cross the same channel and noise, and when they do not."
    return [workshop.curves("Anderson, Section 5.1.6", caption, {"": summary}, [claim])]


def deconvolution(workshop: Workshop) -> list[Exhibit]:
    summary = workshop.run("figure-4-3")
    overall = {each.sweep.values["dataset.difficulty"]: each.overall for each in analyses(summary)}
    claim, gaps = partial(Claim, "Anderson 4.3.1"), [group_lead(s, DECONVOLVING, NORMALIZING) for s in overall.values()]
    claims = [
        claim(
            "joint-qda is markedly better when classes are hard to separate",
            "its lead over the best baseline on hard",
            lead(overall["hard"], "joint-qda", DECONVOLVING + NORMALIZING),
            ALIKE,
        ),
        claim("Deconvolution beats normalisation", "the gap between the groups' means", averaged(gaps)),
        claim(
            "On easy, deconv-svm and deconv-1nn are like joint-qda",
            "joint-qda's lead over their mean",
            group_lead(overall["easy"], ["joint-qda"], ["deconv-svm", "deconv-1nn"]),
            -ALIKE,
            ALIKE,
        ),
    ]
    caption = "Joint QDA against deconvolving or normalising first, with 1,000 training signals and example channels."
    return [workshop.curves("Anderson, Figure 4.3", caption, {"": summary}, claims)]


def narrowband(workshop: Workshop) -> list[Exhibit]:
    runs = {name: workshop.run(name) for name in ("easy", "medium", "hard")}
    overall = {name: analyses(summary)[0].overall for name, summary in runs.items()}
    claim, over_rest = partial(Claim, "Anderson 6.2.2"), "its lead over the best other thesis method"
    claims = [
        claim(f"{best} is best on {name}", over_rest, lead(overall[name], best, CHAPTER_6))
        for name, best in (("hard", "expected-svm-clean"), ("medium", "expected-svm-clean"), ("easy", "ve-svm"))
    ]

    def gap(first: str, second: str, *names: str) -> Claim:
        measured = averaged([lead(overall[name], first, [second]) for name in names])
        return claim(f"{first} beats {second} on {', '.join(names)}", "its lead", measured)

    agnostic = averaged([each.estimates["agnostic-svm"] for each in overall.values()])
    tie = gap("expected-svm", "projected-svm", "hard")
    claims += [
        tie._replace(statement="expected-svm and projected-svm tie on hard", least=-ALIKE, most=ALIKE),
        gap("ve-svm", "local-joint-qda", "hard"),
        claim("agnostic-svm is at chance", "its accuracy", agnostic, *NEAR_CHANCE),
        gap("expected-svm-clean", "expected-svm", *runs)._replace(source="Anderson 6.5"),
        gap("expected-svm-clean", "projected-svm-clean", *runs)._replace(source="Anderson 6.5"),
        gap("projected-svm-clean", "agnostic-svm", *runs)._replace(source="Anderson 6.5"),
    ]
    caption = "Narrowband signals in a shallow sea. joint-bayes and the ceiling are ours, on the same two subbands."
    return [workshop.curves("Anderson, Figure 6.2", caption, runs, claims)]


def bowhead(workshop: Workshop) -> list[Exhibit]:
    summary = workshop.run("bowhead", [Override("repeats", 1000)])
    (analysis,), claim = analyses(summary), partial(Claim, "Anderson 6.3.1")
    overall, lowest = analysis.overall, lead(analysis.at_snr[0], "local-joint-qda", CHAPTER_6)
    claims = [
        claim("local-joint-qda is best on the whales", "its lead", lead(overall, "local-joint-qda", CHAPTER_6)),
        claim("At −10 dB it leads by about 10 points", "its lead there", lowest, 0.05),
        claim("ve-svm beats expected-svm-clean", "its lead", lead(overall, "ve-svm", ["expected-svm-clean"])),
        claim("agnostic-svm is at chance", "its accuracy", overall.estimates["agnostic-svm"], *NEAR_CHANCE),
    ]
    caption = "Two bowhead whales, over 1,000 partitions of 24 notes. So few notes leave wide intervals."
    return [workshop.curves("Anderson, Figure 6.4", caption, {"": summary}, claims)]


def trumpet(workshop: Workshop) -> list[Exhibit]:
    summary = workshop.run("trumpet")
    problems, claim = [each.overall for each in analyses(summary)], partial(Claim, "Anderson 6.4.1")
    rows = [
        [label, *(f"{100 * s.estimates[label].value:.1f} ({p})" for s, p in zip(problems, published, strict=True))]
        for label, published in PUBLISHED_TRUMPET.items()
    ]
    header = ["ours (published)", *(place.replace(", ", " v ") for place in summary.panels[0].places)]
    write_csv(workshop.folder / "anderson-table-6.1.csv", header, rows)

    def gap(label: str, rivals: list[str]) -> Claim:
        measured = averaged([lead(standing, label, rivals) for standing in problems])
        return claim(f"{label} beats {rivals[0]} on the trumpets", "its mean lead in the six problems", measured)

    claims = [
        gap(label, CHAPTER_6)._replace(statement=f"{label} is best on the trumpets, or close to it", least=-ALIKE)
        for label in ("expected-svm", "local-joint-qda")
    ]
    claims.append(gap("expected-svm", ["expected-svm-clean"]))
    claims += [gap("expected-svm", [rival])._replace(source="Anderson 6.5") for rival in ("ve-svm", "projected-svm")]
    caption = (
        "Percent correct in six pairwise problems. The published values, in brackets, come from other recordings: "
        "real players in a real breezeway. Ours are synthetic, so only the patterns can be compared."
    )
    exhibit = workshop.curves("Anderson, Table 6.1", caption, {"": summary}, claims)
    return [exhibit._replace(files=["anderson-table-6.1.csv", *exhibit.files])]
