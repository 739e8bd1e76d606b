import pytest

from guinote_env.support.folders import public_name, without_folders


@pytest.mark.parametrize(
    ("spec", "short"),
    [
        ("heuristic+mine:Bot:depth=2", "heuristic+mine:Bot:depth=2"),
        ("/home/ana/my runs/a+b/lr=1,seed=0/cpu.onnx:plays=best", "cpu.onnx:plays=best"),
        ("~/runs/first/", "first"),
        (r"C:\Users\ana\first@0.5", "first@0.5"),
        ("expert:worlds=9,policy=runs/a/cpu.onnx", "expert:worlds=9,policy=cpu.onnx"),
        ('mine:Bot:path="/home/ana/a,b.pt"', 'mine:Bot:path="a,b.pt"'),
        ("/home/ana/a+/home/ana/b", "b"),
    ],
)
def test_no_folder_is_left(spec, short):
    assert without_folders(spec) == short


def test_players_from_two_folders_keep_two_names():
    first, second = map(public_name, ["a/cpu.onnx", "b/cpu.onnx"])
    assert first != second
    assert first.partition("#")[0] == "cpu.onnx"
    assert public_name(first) == first
