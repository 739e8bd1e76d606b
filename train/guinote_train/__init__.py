"""How Guiñote policies are made. Torch is imported only when training starts."""

from guinote_train.checkpoint import Progress
from guinote_train.exploiting import exploit
from guinote_train.exporting import export
from guinote_train.training import train

__all__ = ["Progress", "exploit", "export", "train"]
