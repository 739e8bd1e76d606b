"""The module as an app gets it: installed by npm, and in a browser."""

import json
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from guinote_agents import load
from guinote_env import Rules
from tests.agents.positions.vectors import VECTORS
from tests.js.running import JS, assert_plays_like, in_node, turns
from tests.support import ROOT

SITE = "http://127.0.0.1"  # nothing listens: the test answers each request itself
SHIPPED = load("policy").path(2)
IN_BROWSER = """async (calls) => {
    const [module, { answers }] = await Promise.all([import("/index.js"), import("/answers.mjs")]);
    const bytes = await (await fetch("/policy-2p.safetensors")).arrayBuffer();
    return answers(module, bytes, JSON.parse(calls));
}"""
LOOSE_BUILD = """
const presets = [["@babel/preset-env", { loose: true, modules: false }]];
const { code } = require("@babel/core").transformFileSync("index.js", { presets });
fs.writeFileSync("loose.mjs", code);
"""


def run(folder, *line):
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_it_is_small():
    assert (JS / "index.js").stat().st_size < 45_000
    assert len((JS / "example.html").read_text().splitlines()) < 100


def examples(page):
    return re.findall(r"^```js\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """A folder that has installed the package, packed from a clean copy of its sources."""
    clone, folder = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("app")
    made = shutil.ignore_patterns("node_modules", "*.safetensors", "*.cts", "LICENSE")
    shutil.copytree(JS, clone / "js", ignore=made)
    for name in ("agents", "LICENSE"):
        (clone / name).symlink_to(ROOT / name)
    package = run(folder, "npm", "pack", "--silent", clone / "js").strip()
    (folder / "package.json").write_text("{}")
    run(folder, "npm", "install", "--offline", "--no-audit", f"./{package}")
    assert [each.name for each in (folder / "node_modules").glob("[!.]*")] == ["guinote-opponent"]
    return folder


def test_the_package_holds_the_shipped_weights_and_its_papers(app):
    package = app / "node_modules" / "guinote-opponent"
    for players in (2, 4):
        weights = package / f"policy-{players}p.safetensors"
        assert weights.read_bytes() == load("policy").path(players).read_bytes()
    assert (package / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    papers = {"README.md", "position.schema.json", "index.d.ts", "index.d.cts"}
    assert papers <= {each.name for each in package.iterdir()}


def test_the_examples_run_by_import_and_by_require(app):
    first, with_history = examples(ROOT / "docs" / "javascript.md")
    shutil.copy(SHIPPED, app / "cpu.safetensors")
    scripts = {"a.mjs": first, "b.mjs": with_history, "c.cjs": examples(JS / "README.md")[0]}
    # A newer Node can require an ES module, which Node 18 and Jest cannot.
    scripts["c.cjs"] += 'require("assert").match(require.resolve("guinote-opponent"), /cjs$/);'
    for name, script in scripts.items():
        (app / name).write_text(script)
        assert run(app, "node", name) == "1O\n"


@pytest.mark.full
def test_its_types_compile_under_strict(app):
    for suffix in (".mts", ".cts"):
        shutil.copy(Path(__file__).with_name("typed.ts"), app / f"typed{suffix}")
    options = "--strict", "--noEmit", "--module", "node16", "typed.mts", "typed.cts"
    assert run(app, JS / "node_modules" / ".bin" / "tsc", *options) == ""


@pytest.mark.full
def test_it_plays_the_same_after_babels_loose_mode_and_is_small_when_minified(tmp_path):
    tools = "@babel/core@7", "@babel/preset-env@7", "terser@5"
    run(tmp_path, "npm", "install", "--prefix", ".", "--ignore-scripts", "--no-audit", *tools)
    shutil.copy(JS / "index.js", tmp_path)
    run(tmp_path, "node", "--eval", LOOSE_BUILD)
    assert len(run(tmp_path, "npx", "terser", "--module", "-cm", "--", "index.js")) < 30_000
    for players in (2, 4):
        path, views = load("policy").path(players), turns(Rules(players=players), 0)
        ask = partial(in_node, path=path, module=tmp_path / "loose.mjs")
        assert_plays_like(load(path), views, ask)
        calls = [["move", each["position"], {"level": 2, "draw": 0.5}] for each in VECTORS]
        assert ask(calls) == in_node(calls, path)


@pytest.fixture
def page():
    files = {name: JS / name for name in ("example.html", "index.js")}
    files |= {
        "policy-2p.safetensors": SHIPPED,
        "answers.mjs": ROOT / "tests" / "js" / "answers.mjs",
    }
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route("**", lambda route: route.fulfill(path=files[route.request.url.split("/")[-1]]))
        page.goto(f"{SITE}/example.html")
        yield page


def test_in_a_browser_the_example_answers_and_the_module_plays_like_the_engine(page):
    expect(page.locator("output")).to_contain_text("It plays 1O.", timeout=60_000)
    page.fill("[name=position]", page.input_value("[name=position]").replace("3O", "1O"))
    page.click("button")
    expect(page.locator("output")).to_contain_text("1O is named twice")

    views = turns(Rules(players=2), 0)
    assert_plays_like(
        load(SHIPPED), views, lambda calls: page.evaluate(IN_BROWSER, json.dumps(calls))
    )
