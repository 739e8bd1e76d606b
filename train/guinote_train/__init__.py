"""How Guiñote policies are made. Torch is imported only when training starts."""

from guinote_train.experiments.curve_plots import plot_curves
from guinote_train.experiments.exploitation import Exploitation
from guinote_train.experiments.exploiting import exploit
from guinote_train.experiments.imitating import imitate
from guinote_train.experiments.sweep_result import Sweep
from guinote_train.experiments.sweeping import sweep
from guinote_train.exporting.formats import export
from guinote_train.runs.checkpoint import Progress
from guinote_train.runs.curves import read_curves
from guinote_train.training import train

__all__ = [
    "Exploitation",
    "Progress",
    "Sweep",
    "exploit",
    "export",
    "imitate",
    "plot_curves",
    "read_curves",
    "sweep",
    "train",
]
