import httpx
import pytest
from fastapi.openapi.models import OpenAPI
from playwright.sync_api import expect

from tests.agents.positions.vectors import IMPOSSIBLE, VECTORS


@pytest.fixture
def client(url):
    with httpx.Client(base_url=f"{url}/api", trust_env=False, timeout=60) as client:
        yield client


def test_it_passes_the_vectors_without_a_session(client):
    for vector in VECTORS:
        answer = client.post("move", json={"position": vector["position"]}).json()
        chances = answer["probabilities"]
        assert answer["action"] == vector["action"] == max(chances, key=chances.get)
        assert (list(chances), sum(chances.values())) == (
            vector["position"]["legal"],
            pytest.approx(1),
        )
    for vector in IMPOSSIBLE:
        answer = client.post("move", json={"position": vector["position"]})
        assert (answer.status_code, vector["refused"] in answer.json()["message"]) == (400, True)
    assert not client.cookies


def test_a_low_level_draws_its_action(client):
    question = {"position": VECTORS[0]["position"], "level": 1}
    answers = [client.post("move", json=question).json() for _ in range(20)]
    assert max(answers[0]["probabilities"].values()) < 0.3
    assert len({each["action"] for each in answers}) > 1


def test_bad_and_large_requests_are_refused(client):
    position = VECTORS[0]["position"]
    for key, extra in (("level", 6), ("level", "3"), ("seed", 1), ("position", [])):
        answer = client.post("move", json={"position": position, key: extra})
        assert (answer.status_code, key in answer.json()["message"]) == (400, True)
    assert client.post("move", content="{").status_code == 400
    assert client.post("move", content=" " * 5000).status_code == 413


def test_the_openapi_page_tries_its_example_and_reaches_no_other_host(client, browser, url):
    described = OpenAPI.model_validate(client.get("openapi.json").json())
    assert {"Position", "Cante"} <= described.components.schemas.keys()
    with browser.new_page() as page:
        asked, faults = [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.goto(f"{url}/api/docs")
        page.get_by_role("button", name="Send").click()
        expect(page.locator("output")).to_contain_text('"probabilities"', timeout=30_000)
        expect(page.get_by_role("row").filter(has_text="ruled_out")).to_contain_text("optional")
    assert (faults, [each for each in asked if not each.startswith(url)]) == ([], [])
