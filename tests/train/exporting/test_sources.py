import pytest

from guinote_env import GuinoteError
from guinote_train import export


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("expert", "is a search on top of a network.*export policy$"),
        ("Expert-v1:policy=runs/a,worlds=9", "export runs/a$"),
        ("heuristic", "no network to export.*guinote imitate"),
        ("pimc:worlds=9", "no network to export"),
        ("mine:Bot", "no network to export"),
        ("runs/missing", "there is no run in runs/missing"),
    ],
)
def test_what_cannot_be_exported_is_told_why(source, words, tmp_path):
    with pytest.raises(GuinoteError, match=words):
        export(source, tmp_path / "cpu.safetensors")
