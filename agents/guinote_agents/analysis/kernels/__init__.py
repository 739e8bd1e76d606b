"""The compiled search for a past that fits what a player remembers. It uses only the engine."""

from pathlib import Path

from guinote_env.lowlevel import Compiler, engine_compiler

kernel = Compiler(Path(__file__).parent, base=engine_compiler)
