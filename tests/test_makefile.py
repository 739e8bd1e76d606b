"""What `make` asks of pip, with stand-ins for the programs that it runs."""

import os
import shutil
import subprocess

import pytest

from tests.support import ROOT

CPU_TORCH = "torch==2.13.0+cpu"


@pytest.fixture
def make(tmp_path):
    """Run a target, and give the last argument of each `pip install`."""
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy2(ROOT / name, tmp_path)
    programs, log = tmp_path / ".venv" / "bin", tmp_path / "log"
    programs.mkdir(parents=True)

    def run(target, *, has_gpu=False, has_cpu_build=True):
        scripts = {
            "guinote": "",
            "uname": "echo Linux",
            "nvidia-smi": f"exit {int(not has_gpu)}",
            "pip": f'test $1 = install || exit 1; for last; do :; done; echo "$last" >> log;'
            f' test "$last" != {CPU_TORCH} || exit {int(not has_cpu_build)}',
        }
        for name, script in scripts.items():
            (programs / name).write_text(f"#!/bin/sh\n{script}\n")
            (programs / name).chmod(0o755)
        log.write_text("")
        environment = {"PATH": f"{programs}:{os.environ['PATH']}"}
        subprocess.run(["make", target], cwd=tmp_path, env=environment, check=True)
        return log.read_text().split()

    return run


def test_a_target_installs_only_what_it_lacks(make):
    installed = [make(target) for target in ("serve", "demo", "serve", "demo")]
    assert installed == [[".[table]"], [CPU_TORCH, ".[train]"], [], []]


def test_a_machine_with_a_gpu_gets_the_usual_torch(make):
    assert make("demo", has_gpu=True) == [".[train]"]


def test_make_goes_on_where_there_is_no_cpu_build(make, capfd):
    assert make("demo", has_cpu_build=False) == [CPU_TORCH, ".[train]"]
    assert "several GB" in capfd.readouterr().out
