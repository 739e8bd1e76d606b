"""A batch on a GPU: an emulated one, or with --gpu a real one."""

import pickle
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from guinote_env import Batch, GuinoteError, Rules
from guinote_env.batch.batch import _check_gpu
from guinote_env.cuda import ptx
from guinote_env.cuda.gpu import Gpu
from guinote_env.engine import gpu_rows
from tests.support import SMALL, TABLES, same


def on_host(step):
    return [None if each is None else each.get() for each in step]


@pytest.mark.parametrize(
    "options",
    [
        {"state": True, "history": True},
        pytest.param({"autoreset": False, "reward": "points"}, marks=pytest.mark.full),
        pytest.param({"skip_forced": True}, marks=pytest.mark.full),
    ],
)
def test_it_gives_the_cpus_results_bit_for_bit(gpu, options):
    tables = [*TABLES, SMALL]
    on_cpu, on_gpu = (Batch(tables, 70, 3, device=each, **options) for each in ("cpu", "cuda"))
    for turn in range(130):
        expected, found = (each.step(each.random_actions()) for each in (on_cpu, on_gpu))
        assert isinstance(found.observation, gpu.ndarray)
        assert same(expected, on_host(found))
        if turn == 50:
            on_gpu = pickle.loads(pickle.dumps(on_gpu.copy()))
    assert same(on_cpu.snapshot().to_arrays(), on_gpu.snapshot().to_arrays())
    assert same(on_cpu.reset(5, rows=[1, 4]), on_host(on_gpu.reset(5, rows=[1, 4])))
    actions = on_cpu.random_actions()[[4, 1]]
    assert same(on_cpu.step(actions, rows=[4, 1]), on_host(on_gpu.step(actions, rows=[4, 1])))


@pytest.mark.parametrize("action", [55, 56, -1, 2**40])
def test_an_illegal_action_is_reported_and_moves_no_hand(gpu, action):
    batch = Batch(Rules(), 9, 0, device="cuda")
    before, actions = on_host(batch.observe()), batch.random_actions()
    actions[7] = action
    batch.step(actions)
    with pytest.raises(GuinoteError, match="7"):
        batch.check()
    assert same(before, on_host(batch.observe()))
    batch.step(batch.random_actions())
    batch.check()


def test_stepping_never_waits_for_the_gpu(gpu, monkeypatch):
    batch = Batch(Rules(), 9, 0, device="cuda")
    if not hasattr(device := batch.random_actions().device, "waits"):
        pytest.skip("only the emulated GPU counts its waits")
    waits, step = device.waits, batch.observe()
    for _ in range(5):
        batch.step(batch.random_actions(), out=step)
    assert device.waits == waits
    batch.check()
    assert device.waits > waits


def test_a_gpu_that_differs_from_the_cpu_is_refused(gpu, monkeypatch):
    def launch(self, kernel, size, *arguments, launch=Gpu.launch):
        launch(self, kernel, size - (kernel is gpu_rows.step_checked_row), *arguments)

    _check_gpu.cache_clear()
    monkeypatch.setattr(Gpu, "launch", launch)
    with pytest.raises(GuinoteError, match=r"gives another .* than on the CPU"):
        Batch(Rules(), 9, 0, device="cuda")


def test_torch_reads_and_gives_its_arrays_without_a_copy(real_gpu):
    import torch

    batch = Batch(Rules(), 1000, 0, device="cuda")
    step = batch.observe()
    mask = torch.from_dlpack(step.action_mask)
    assert mask.data_ptr() == step.action_mask.data.ptr
    for _ in range(100):
        batch.step(mask.argmax(dim=1), out=step)
    batch.check()


def test_what_is_missing_is_named(monkeypatch):
    def no_driver():
        raise RuntimeError("cudaErrorInsufficientDriver")

    with pytest.raises(GuinoteError, match="device must be 'cpu', 'cuda' or 'cuda:N'"):
        Batch(Rules(), 9, 0, device="gpu")
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(GuinoteError, match=r"the engine on a GPU.*cuda"):
        Batch(Rules(), 9, 0, device="cuda:1")
    runtime = SimpleNamespace(getDeviceCount=no_driver)
    cupy = SimpleNamespace(__spec__=np.__spec__, cuda=SimpleNamespace(runtime=runtime))
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    with pytest.raises(GuinoteError, match=r"no GPU cuda:1 here \(cudaErrorInsufficientDriver"):
        Batch(Rules(), 9, 0, device="cuda:1")


def test_ptx_is_kept_and_a_damaged_file_is_compiled_again(tmp_path, monkeypatch):
    kernel = SimpleNamespace(stats=SimpleNamespace(cache_path=tmp_path), __qualname__="kernel")
    texts = iter(["first", "second"])
    monkeypatch.setattr(ptx, "compile_ptx", lambda *_: next(texts))
    assert [ptx.ptx_of(kernel, ()) for _ in range(2)] == [b"first", b"first"]
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-2] + bytes(2))
    assert ptx.ptx_of(kernel, ()) == b"second"
