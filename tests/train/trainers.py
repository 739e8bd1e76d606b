from guinote_train.networks.devices import CPU
from guinote_train.resolving import starting_algorithm
from guinote_train.runs.checkpoint import Checkpoint, Progress
from guinote_train.runs.recipe import Recipe
from guinote_train.trainer import Trainer
from tests.support import TINY


def trainer_of(settings, device=CPU):
    run = Checkpoint("", {}, Recipe.from_settings(TINY | settings), Progress(), {})
    return Trainer(run, starting_algorithm(run, {}, device), device)
