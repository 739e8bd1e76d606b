"""What a run learns by: the class to derive from, the built-in ones, and the parts they share."""

from guinote_train.algorithms.advantages import gae, normalised
from guinote_train.algorithms.algorithm import Algorithm
from guinote_train.algorithms.imitation import Imitation
from guinote_train.algorithms.losses import chosen, masked_log_softmax
from guinote_train.algorithms.mmd import MMD
from guinote_train.algorithms.ppo import PPO

__all__ = [
    "MMD",
    "PPO",
    "Algorithm",
    "Imitation",
    "chosen",
    "gae",
    "masked_log_softmax",
    "normalised",
]
