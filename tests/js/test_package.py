"""The module as an app gets it: installed by npm, and in a browser."""

import json
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from guinote_agents import load
from guinote_env import Rules
from tests.js.running import JS, assert_plays_like, turns
from tests.support import ROOT

SITE = "http://127.0.0.1"  # nothing listens: the test answers each request itself
SHIPPED = load("policy").path(2)
IN_BROWSER = """async (calls) => {
    const [module, { answers }] = await Promise.all([import("/index.js"), import("/answers.mjs")]);
    const bytes = await (await fetch("/cpu.safetensors")).arrayBuffer();
    return answers(module, bytes, JSON.parse(calls));
}"""


def run(folder, *line):
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_it_is_small():
    assert (JS / "index.js").stat().st_size < 30_000
    assert len((JS / "example.html").read_text().splitlines()) < 100


def test_the_package_installs_elsewhere_and_runs_the_manuals_example(tmp_path):
    package = run(tmp_path, "npm", "pack", "--silent", JS).strip()
    (tmp_path / "package.json").write_text("{}")
    run(tmp_path, "npm", "install", "--offline", "--no-audit", f"./{package}")
    assert [each.name for each in (tmp_path / "node_modules").glob("[!.]*")] == ["guinote-opponent"]
    assert (tmp_path / "node_modules" / "guinote-opponent" / "index.d.ts").exists()

    page = (ROOT / "docs" / "javascript.md").read_text()
    (tmp_path / "first.mjs").write_text(re.findall(r"^```js\n(.*?)^```", page, re.M | re.S)[0])
    shutil.copy(SHIPPED, tmp_path / "cpu.safetensors")
    assert run(tmp_path, "node", "first.mjs") == "1O\n"


@pytest.fixture
def page():
    files = {name: JS / name for name in ("example.html", "index.js")}
    files |= {"cpu.safetensors": SHIPPED, "answers.mjs": ROOT / "tests" / "js" / "answers.mjs"}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route("**", lambda route: route.fulfill(path=files[route.request.url.split("/")[-1]]))
        page.goto(f"{SITE}/example.html")
        yield page


def test_in_a_browser_the_example_answers_and_the_module_plays_like_the_engine(page):
    expect(page.locator("output")).to_contain_text("It plays 1O.", timeout=60_000)
    page.fill("[name=legal]", "3O")
    page.click("button")
    expect(page.locator("output")).to_contain_text("does not hold that card")

    views = turns(Rules(players=2), 0)
    assert_plays_like(
        load(SHIPPED), views, lambda calls: page.evaluate(IN_BROWSER, json.dumps(calls))
    )
