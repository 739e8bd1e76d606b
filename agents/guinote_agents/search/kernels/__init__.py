"""Compiled search. It uses nothing but the compiled bots and the engine."""

from pathlib import Path

from guinote_agents import kernels
from guinote_env.lowlevel import Compiler

kernel = Compiler(Path(__file__).parent, base=kernels.kernel)
