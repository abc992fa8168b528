"""The manual's commands and examples run as shown, at small sizes, and its links and generated parts are current."""

import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest

from jdc_cli.experiment import loading, runner

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "data/README.md", ROOT / "results/README.md"]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def small_sizes(monkeypatch):
    typed_config = loading.typed_config

    def shrunk(raw, source):
        config = typed_config(raw, source)
        sizes = {"train": 20, "test": 20} if config.dataset.kind == "narrowband" else {}
        smaller = {"dataset": config.dataset.model_copy(update=sizes), "snr_db": config.snr_db and config.snr_db[-2:]}
        return config.model_copy(update=smaller | {"repeats": 1})

    monkeypatch.setattr(loading, "typed_config", shrunk)
    monkeypatch.setattr(runner, "usable_cores", lambda: 1)


@pytest.mark.parametrize("page", ["commands", "configs", "python", "extending"])
def test_the_examples_run(page, jdc, small_sizes):
    blocks = BLOCK.findall((ROOT / f"docs/{page}.md").read_text("utf-8"))
    for language, text in blocks:
        if named := re.match(r"# file: (\S+)", text):
            Path(named[1]).write_text(text, "utf-8")
        elif language == "python":
            exec(text, {})
        elif language == "sh":
            for line in text.splitlines():
                assert jdc(*shlex.split(line, comments=True)[1:]).stdout
    assert any(Path().rglob("accuracy.csv"))


def test_the_example_of_the_methods_names_the_class_that_was_sent(capsys):
    ((_, text),) = BLOCK.findall((ROOT / "docs/methods.md").read_text("utf-8"))
    exec(text, names := {})
    assert capsys.readouterr().out == "[1]\n"
    assert np.corrcoef(names["signals"][0], names["clean"][1])[0, 1] > 0.9


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_generated_parts_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run: make docs"
