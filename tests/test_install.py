"""The package as users get it, run from a folder outside the checkout."""

import json
import os
import re
import subprocess
import sys
import tomllib
import venv
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest
from packaging.version import Version

from guinote_agents import load
from tests.support import ROOT, SAMPLES, TINY

PACKAGES = {f"guinote_{name}" for name in ("env", "agents", "train", "table", "cli", "configs")}
TRAIN = ["train", "quick-2p", "--out", "run", *(f"--set={key}={TINY[key]}" for key in TINY)]


def run(folder, *command, **options):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)


def files_in(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}


def train_export_eval(folder, guinote):
    for arguments in (
        TRAIN,
        ["export", "run", "--out", "cpu.safetensors"],
        ["eval", "cpu.safetensors", "random", "--players", "2", "--deals", "10", "--json"],
    ):
        done = run(folder, guinote, *arguments)
        assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["hands"] == 20


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(ROOT, sys.executable, "-m", "build", "--wheel", "-n", "-o", folder, check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_and_exports(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    for package in PACKAGES:
        source = Path(find_spec(package).origin).parent
        assert files_in(tmp_path / "site" / package) == files_in(source)
    assert {path.parent.name for path in (tmp_path / "site").glob("*/py.typed")} == PACKAGES
    start = (
        f"import {', '.join(PACKAGES)}, guinote_cli.main;"
        f"assert all({str(tmp_path)!r} in each.__file__ for each in ({', '.join(PACKAGES)}));"
        "guinote_cli.main.main()"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = run(
        tmp_path, sys.executable, "-c", start, "export", "policy", "--out=cpu", env=environment
    )
    assert done.returncode == 0, done.stderr
    assert load(tmp_path / "cpu").metadata == load("policy").for_players(4).metadata


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_it_without_and_then_with_the_train_extra(source, wheel, tmp_path):
    # Older pips want a host in a git URL.
    url = wheel.as_uri() if source == "wheel" else f"git+file://localhost{ROOT}"
    venv.create(tmp_path / "venv", with_pip=True)
    pip, guinote = (tmp_path / "venv" / "bin" / name for name in ("pip", "guinote"))
    run(tmp_path, pip, "install", f"guinote @ {url}", check=True)
    played = run(
        tmp_path, guinote, "eval", SAMPLES / "policy-v1.safetensors", "random", "--players=2"
    )
    assert "hands won" in played.stdout
    refused = run(tmp_path, guinote, "eval", SAMPLES / "policy-v1.onnx", "random", "--players=2")
    assert "install the `onnxruntime` extra" in refused.stderr
    assert "install the `train` extra" in run(tmp_path, guinote, *TRAIN).stderr
    run(tmp_path, pip, "install", "torch==2.13.0", f"guinote[train] @ {url}", check=True)
    train_export_eval(tmp_path, guinote)


def oldest_cpu_torch(bound):
    """Among pip's indexes. PyPI's own builds bring several GB of CUDA."""
    listed = run(ROOT, sys.executable, "-m", "pip", "index", "versions", "torch").stdout
    builds = [each for each in map(Version, re.findall(r"[\d.]+\+cpu", listed)) if each >= bound]
    return min(builds) if builds else pytest.skip("pip finds no build of torch for the CPU alone")


@pytest.mark.full
def test_the_lowest_versions_of_the_dependencies_work(wheel, tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = (
        project["optional-dependencies"][each]
        for each in ("train", "table", "analysis", "pictures")
    )
    wanted = [*project["dependencies"], *(each for extra in extras for each in extra)]
    lowest = dict(re.match(r"([\w-]+)>=([\d.]+)", each).groups() for each in wanted)
    del lowest["jupyterlab"]  # nothing imports it
    lowest["torch"] = oldest_cpu_torch(Version(lowest["torch"]))
    # Uv reads none of pip's settings.
    environment = os.environ | {"UV_INDEX_STRATEGY": "unsafe-best-match", "PYTHONPATH": ""}
    for name in {"FIND_LINKS", "EXTRA_INDEX_URL"}:
        environment[f"UV_{name}"] = os.environ.get(f"PIP_{name}", "")
    environment = {name: value for name, value in environment.items() if value}
    venv.create(tmp_path / "venv")
    python, pins = (
        tmp_path / "venv" / "bin" / "python",
        map("{}=={}".format, lowest, lowest.values()),
    )
    for command in (
        [sys.executable, "-m", "uv", "pip", "install", "--python", python, wheel, *pins],
        [python, ROOT / "tests" / "smoke.py", SAMPLES],
    ):
        done = run(tmp_path, *command, env=environment)
        assert done.returncode == 0, done.stderr
