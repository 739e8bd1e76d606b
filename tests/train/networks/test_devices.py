import pytest

from guinote_env import GuinoteError
from guinote_train import read_curves, train
from tests.support import TINY


def losses(folder, **settings):
    train("quick-2p", folder, settings=TINY | {"steps": 512} | settings)
    return read_curves(folder)[["loss/value", "gradient/actor"]].to_numpy()


def test_a_run_through_torchs_passes_follows_one_through_the_kernels(tmp_path, monkeypatch):
    expected = losses(tmp_path / "kernels")
    assert losses(tmp_path / "auto", device="AUTO") == pytest.approx(expected, rel=0.01)
    monkeypatch.delattr("guinote_train.networks.compiled.forward")
    found = losses(tmp_path / "torch", **{"network.compiled": False})
    assert found == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("device", "words"), [("cuda:99", "device=auto"), ("gpu", "cpu, auto")])
def test_a_device_that_is_not_there_is_refused(device, words, tmp_path):
    with pytest.raises(GuinoteError, match=words):
        losses(tmp_path / "run", device=device)
    assert not list(tmp_path.iterdir())
