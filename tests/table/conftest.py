import shutil

import pytest
from playwright.sync_api import sync_playwright

from guinote_table.store.database import opened
from tests.support import SAMPLES
from tests.table.clients import Person, serving
from tests.table.pages import visiting


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    options = f"--policy={SAMPLES / 'policy-v1.safetensors'}", "--origin=https://Cards.example.org/"
    with serving(tmp_path_factory.mktemp("server"), *options) as (address, _):
        yield address


@pytest.fixture(scope="module")  # while it runs, `asyncio.run` cannot
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, url):
    with visiting(browser, url) as open_page:
        yield open_page


@pytest.fixture
def database(tmp_path):
    with opened(tmp_path) as connection:
        yield connection


@pytest.fixture
def ana(url):
    return Person(url)


@pytest.fixture
def blas(url):
    return Person(url)
