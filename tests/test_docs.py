import re
from pathlib import Path
from shutil import copy

import pytest

from benchmarks import page as measurements
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples(page)), {"__name__": "example"})


def test_the_readme_has_the_measured_headlines():
    headlines = measurements.headlines(measurements.PAGE.read_text("utf-8"))
    assert f"-->\n{headlines}\n<!--" in measurements.README.read_text("utf-8")


def test_writing_a_section_renews_its_headline(tmp_path, monkeypatch):
    for name in ("PAGE", "README"):
        monkeypatch.setattr(measurements, name, Path(copy(getattr(measurements, name), tmp_path)))
    monkeypatch.setattr("sys.argv", ["shipped", "--write"])
    rows = "\n".join(f"| `expert-v2` | `policy-v2` | {n} | 7 | {n}% |" for n in (2, 4))
    measurements.publish("expert", rows)
    assert rows in measurements.PAGE.read_text("utf-8")
    assert "| `expert` | `policy` | 7 | 2% | 4% |" in measurements.README.read_text("utf-8")
