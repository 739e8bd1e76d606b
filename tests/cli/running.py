"""The command, as a user runs it."""

import subprocess
import sys

from tests.support import ROOT


def command(*arguments, without=()):
    start = f"import sys; sys.modules.update(dict.fromkeys({without!r}));"
    start += "from guinote_cli.main import main; main()"
    return [sys.executable, "-P", "-c", start, *map(str, arguments)]


def guinote(*arguments, cwd=ROOT / "tests" / "agents", without=(), typed=""):
    line = command(*arguments, without=without)
    return subprocess.run(line, cwd=cwd, input=typed, capture_output=True, text=True, timeout=600)


def flags(settings):
    return [f"--set={name}={value}" for name, value in settings.items()]
