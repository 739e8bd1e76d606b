import ast
import os
import pty
import subprocess
import sys

import pytest

from guinote_env.engine.state import STATE
from tests.support import ROOT

KERNEL_PACKAGES = {
    "guinote_env.engine": ROOT / "guinote_env" / "engine",
    "guinote_agents.kernels": ROOT / "agents" / "guinote_agents" / "kernels",
    "guinote_train.kernels": ROOT / "train" / "guinote_train" / "kernels",
    "guinote_agents.search.kernels": ROOT / "agents" / "guinote_agents" / "search" / "kernels",
    "guinote_agents.analysis.kernels": ROOT / "agents" / "guinote_agents" / "analysis" / "kernels",
}
CALLER = """
from callee import answer, kernel

@kernel
def ask():
    return answer()

print(ask(), sum(ask.stats.cache_hits.values()))
"""
CALLEE = """
from pathlib import Path
from guinote_env.engine.jit import Compiler

kernel = Compiler(Path(__file__).parent)

@kernel
def answer():
    return {}
"""
LINKED = """
@kernel.linked
def shared(number):
    return number + 1

@kernel
def answer():
    return shared(0)
"""
WIDTHS = """
import numpy as np
from guinote_env.engine.jit import kernel

@kernel
def twice(number):
    return 2 * number

@kernel
def ask(small):
    return twice(small) + twice(7)

print(ask(np.int8(-100)), len(twice.callees))
"""


def test_an_edit_to_a_callee_in_another_file_recompiles_its_caller(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    outputs = []
    for answer in (1, 1, 22):
        (tmp_path / "callee.py").write_text(CALLEE.format(answer))
        outputs.append(subprocess.check_output([sys.executable, tmp_path / "caller.py"], text=True))
    assert outputs == ["1 0\n", "1 1\n", "22 0\n"]


@pytest.fixture
def caller(tmp_path):
    """Run it, and give its output and what it said on a terminal."""
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))

    def run(**variables):
        screen, terminal = pty.openpty()
        environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
        command = [sys.executable, tmp_path / "caller.py"]
        output = subprocess.check_output(command, text=True, stderr=terminal, env=environment)
        os.write(terminal, b"end\n")
        with os.fdopen(screen) as lines, os.fdopen(terminal, "w"):
            said = "".join(iter(lines.readline, "end\n"))
        return output, said

    return run


def test_a_damaged_cache_costs_one_compilation_which_is_announced(caller, tmp_path):
    compiling = ("1 0\n", "guinote: compiling for this machine, which is done only once...\n")
    assert caller() == compiling
    for pattern in ("caller*.nbi", "callee*.nbc"):
        (file,) = (tmp_path / "__pycache__").glob(pattern)
        file.write_bytes(file.read_bytes()[:40])
    assert [caller(), caller()] == [compiling, ("1 1\n", "")]


def test_a_zeroed_block_of_machine_code_is_compiled_again(caller, tmp_path):
    caller()
    (file,) = (tmp_path / "__pycache__").glob("caller*.nbc")
    content = bytearray(file.read_bytes())
    start = content.index(b"\x7fELF")
    content[start : start + 512] = bytes(512)  # inside one string, so the pickle stays sound
    file.write_bytes(content)
    assert [caller()[0], caller()[0]] == ["1 0\n", "1 1\n"]


def test_a_caller_finds_a_linked_kernel_whatever_part_of_the_cache_is_lost(caller, tmp_path):
    with (tmp_path / "callee.py").open("a") as file:
        file.write(LINKED)
    outputs = [caller()[0]]
    for lost in ("callee.shared*.nbc", "caller*.nbc"):
        (file,) = (tmp_path / "__pycache__").glob(lost)
        assert b"\x7fELF" in file.read_bytes()  # machine code of its own
        file.unlink()
        outputs.append(caller()[0])
    assert outputs == ["1 0\n", "1 1\n", "1 0\n"]


def test_kernels_run_where_no_folder_can_be_written(caller, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # even root makes no folder inside a file
    output, said = caller(HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert (output, "set NUMBA_CACHE_DIR" in said) == ("1 0\n", True)


def test_a_kernel_is_compiled_once_for_all_widths_and_constants(tmp_path):
    (tmp_path / "widths.py").write_text(WIDTHS)
    assert (
        subprocess.check_output([sys.executable, tmp_path / "widths.py"], text=True) == "-186 1\n"
    )


def test_kernels_use_only_sources_that_their_cache_watches():
    watched, origins = ("guinote_configs.rules",), {}
    for node in ast.parse((ROOT / "guinote_env" / "lowlevel.py").read_text()).body:
        for each in node.names if isinstance(node, ast.ImportFrom) else ():
            origins[f"guinote_env.lowlevel.{each.asname or each.name}"] = node.module
    for package, folder in KERNEL_PACKAGES.items():
        watched += (package,)
        for source in folder.glob("*.py"):
            for node in ast.walk(ast.parse(source.read_text())):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("guinote"):
                    for imported in node.names:
                        name = f"{node.module}.{imported.name}"
                        assert origins.get(name, name).startswith(watched), source
    for source in (
        file for folder in KERNEL_PACKAGES.values() for file in folder.parent.rglob("*.py")
    ):
        assert "@kernel" not in source.read_text() or source.parent in KERNEL_PACKAGES.values()


def test_a_state_has_no_padding_to_spoil_the_comparison_of_views():
    assert STATE.itemsize == sum(STATE[name].itemsize for name in STATE.names)
