"""Compiled bots and inference. They use nothing but each other and the engine."""

from pathlib import Path

from guinote_env.lowlevel import Compiler, engine_compiler

kernel = Compiler(Path(__file__).parent, base=engine_compiler)
