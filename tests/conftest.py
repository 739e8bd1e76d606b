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


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[item for item in items if "full" in item.keywords])
        items[:] = [item for item in items if "full" not in item.keywords]
    places = {name: place for place, name in enumerate(EARLY)}
    items.sort(key=lambda item: places.get(item.path.stem, len(EARLY)))


@pytest.fixture(scope="session")
def scale(request):
    """What a test multiplies its number of cases by."""
    return 10 if request.config.getoption("--full") else 1
