"""The compiled search for a past that fits what a player remembers. It uses only the engine."""

from pathlib import Path

from guinote_env.engine import jit

kernel = jit.Compiler(Path(__file__).parent, base=jit.kernel)
