import pytest


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run every test, at its full size")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[item for item in items if "full" in item.keywords])
        items[:] = [item for item in items if "full" not in item.keywords]


@pytest.fixture(scope="session")
def scale(request):
    """What a test multiplies its number of cases by."""
    return 10 if request.config.getoption("--full") else 1
