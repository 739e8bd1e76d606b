import nbclient
import nbformat
import pytest

from tests.support import ROOT

NOTEBOOKS = [
    pytest.param(path, marks=[pytest.mark.full] * ("small-game" in path.stem), id=path.stem)
    for path in sorted((ROOT / "notebooks").glob("*.ipynb"))
]


def pictures(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return sum(any(kind.startswith("image/") for kind in each.get("data", {})) for each in outputs)


@pytest.mark.parametrize("path", NOTEBOOKS)
def test_a_notebook_has_its_pictures_and_runs_from_top_to_bottom(path, tmp_path, monkeypatch):
    notebook = nbformat.read(path, 4)
    committed = pictures(notebook)
    monkeypatch.setenv("GUINOTE_SMALL", "1")
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    assert pictures(notebook) == committed > 0
