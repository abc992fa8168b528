"""report.html: one page that needs no other file and no network."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from jdc_cli.formats.yaml_text import yaml_text
from jdc_cli.report.confusions import confusions_of
from jdc_cli.report.grids import grid_of, legend
from jdc_cli.report.pictures import pictures_of
from jdc_cli.report.summary import Summary

TEMPLATES = Environment(
    loader=PackageLoader("jdc_cli.report", "templates"),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["inline_png"] = lambda png: f"data:image/png;base64,{b64encode(png).decode()}"


def page(summary: Summary, plot_png: bytes) -> str:
    (run, record), *others = summary.records.items()
    # Details are of the first variant, at the middle of its SNRs.
    first = summary.analyses[run][0]
    at, gallery = len(first.at_snr) // 2, None if others else record.gallery
    values = [f"{key} = {value}" for key, value in first.sweep.values.items()]
    setting = ", ".join([*values, f"SNR {first.snrs_db[at]:g} dB"])
    return TEMPLATES.get_template("report.html").render(
        summary=summary,
        plot=plot_png,
        grids=[grid_of(panel) for panel in summary.panels],
        legend=legend(summary),
        setting=setting,
        confusions=None if others else confusions_of(first, at),
        pictures=list(pictures_of(gallery, first.sweep.classes, setting, summary.marks)) if gallery else [],
        configs={name: yaml_text(each.config) for name, each in summary.records.items()},
        versions=record.versions,
    )
