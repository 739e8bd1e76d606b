"""How long kernels take to compile from an empty cache: `python -m benchmarks.first_use`."""

import os
import subprocess
import sys
import tempfile

from benchmarks.page import machine, publish, table

_TIMED = "import time, guinote_agents as a, guinote_env as g; start = time.process_time(); {}; \
print(time.process_time() - start)"
_EVALUATE = "a.evaluate({!r}, 'heuristic', g.Rules(players=2), deals=1, seed=1, workers=1)"
USES = {
    "the environment": "e = g.env(); e.reset(1); e.step(e.last()[0]['action_mask'].argmax())",
    "then an evaluation of `policy`": _EVALUATE.format("policy"),
    "then one of `expert`": _EVALUATE.format("expert"),
}


def seconds(code: str, cache: str) -> float:
    command = [sys.executable, "-c", _TIMED.format(code)]
    return float(subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        rows = [
            [use, f"{seconds(code, cache):.0f} s", f"{seconds(code, cache):.1f} s"]
            for use, code in USES.items()
        ]
    header = ["use", "the first time", "afterwards"]
    publish("first use", f"{table(header, rows)}\n\n{machine('numba')}")
