"""Compiled bots and inference. They use nothing but each other and the engine."""

from pathlib import Path

from guinote_env.engine import jit

kernel = jit.Compiler(Path(__file__).parent, base=jit.kernel)
