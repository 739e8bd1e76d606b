import pytest

from guinote_table.store.database import opened
from tests.support import SAMPLES
from tests.table.clients import Person, serving


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    options = f"--policy={SAMPLES / 'policy-v1.safetensors'}", "--origin=https://Cards.example/"
    with serving(tmp_path_factory.mktemp("server"), *options) as (address, _):
        yield address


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
