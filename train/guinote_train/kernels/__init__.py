"""Compiled steps of the trainer. They use nothing but the agents' kernels and the engine."""

from pathlib import Path

import guinote_agents.kernels
from guinote_env.lowlevel import Compiler

kernel = Compiler(Path(__file__).parent, base=guinote_agents.kernels.kernel)
