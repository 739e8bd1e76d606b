import os

import pytest

os.environ["LANGUAGE"] = "en"  # whatever the developer's locale

# Workers then begin by compiling different kernels, and no long file is left for the end.
EARLY = (
    "test_search",
    "test_own_networks",
    "test_commands",
    "test_cluster",
    "test_examples",
    "test_browser",
    "test_hosting",
)


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run every test, at its full size")
    parser.addoption("--gpu", action="store_true", help="run the tests of a GPU, on a real one")


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        if config.getoption("--gpu"):
            return bool({"gpu", "real_gpu"} & set(item.fixturenames))
        is_sized = config.getoption("--full") or "full" not in item.keywords
        return is_sized and "real_gpu" not in item.fixturenames

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)
    places = {name: place for place, name in enumerate(EARLY)}
    items.sort(key=lambda item: places.get(item.path.stem, len(EARLY)))


@pytest.fixture(scope="session")
def scale(request):
    """What a test multiplies its number of cases by."""
    return 10 if request.config.getoption("--full") else 1


@pytest.fixture
def real_gpu():
    """CuPy. A test that asks for it runs only with --gpu, as in `make test-gpu`."""
    from guinote_env.cuda.gpu import find_gpu

    return find_gpu(0).cupy


@pytest.fixture
def gpu(request, monkeypatch):
    """CuPy with --gpu, and else its stand-in."""
    if request.config.getoption("--gpu"):
        return request.getfixturevalue("real_gpu")
    pytest.importorskip("numba_cuda", reason="NVIDIA's compiler is not made for this system")
    from tests import emulated_gpu

    request.addfinalizer(emulated_gpu.gpu.find_gpu.cache_clear)
    return emulated_gpu.install(monkeypatch)
