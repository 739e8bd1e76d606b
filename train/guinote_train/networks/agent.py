"""A torch module as an agent: an actor in training, a run's that ONNX cannot hold, or any other.

`guinote_agents` calls the functions here by their names, as it may not import them.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from guinote_agents.kernels.inference import WINNING
from guinote_agents.policy.agent import OUTPUTS, Policy
from guinote_agents.policy.file import PolicyHeader
from guinote_agents.policy.runs import ACTOR_PREFIX
from guinote_agents.policy.users import UsersPolicy
from guinote_env import Game, GuinoteError, Views
from guinote_env.game.agent import agent_name
from guinote_env.lowlevel import ACTIONS, Floats
from guinote_train.networks.actor_critic import seeded, stored_actor
from guinote_train.networks.interface import Arrays, Network, copy_of
from guinote_train.runs.checkpoint import Checkpoint, with_prefix
from guinote_train.runs.objects import is_label, uncompiled


def arrays_from(views: Views, actor: Network) -> Arrays:
    arrays = {"observation": views.observations(), "action_mask": views.action_masks()}
    return arrays | ({"history": views.histories()} if "history" in actor.needs else {})


class NetworkPolicy(Policy):
    def __init__(self, header: PolicyHeader, actor: Network, name: str) -> None:
        """It puts `actor` in evaluation mode, and follows its weights as they change."""
        super().__init__(header, name, 0)
        self.actor, self.reads_history = actor.eval(), "history" in actor.needs

    @torch.no_grad()
    def logits(self, views: Views) -> Floats:
        seen = {k: torch.from_numpy(v) for k, v in arrays_from(views, self.actor).items()}
        outputs = self.actor(self.actor.encode(seen))
        logits = np.full((len(views), OUTPUTS), np.nan, np.float32)
        logits[:, :ACTIONS] = outputs["logits"].numpy(force=True)
        if "win_logit" in outputs:
            logits[:, WINNING] = outputs["win_logit"].numpy(force=True)
        return logits


class RunPolicy(NetworkPolicy):
    def users_objects(self) -> tuple[object, ...]:
        return (self.actor.module,)


def run_policy(path: Path, header: PolicyHeader, weights: Arrays, name: str) -> Policy:
    """The class that the run in `path` names, with these weights."""
    run = Checkpoint.read(path)
    if is_label(run.recipe.network.actor):
        raise GuinoteError(
            f"{name} has no ONNX model, and its actor was passed as {run.recipe.network.actor}, so"
            " no class is known: play or export that module itself, into which"
            f" train(None, {str(path)!r}, resume=True, actor=module) puts the last weights"
        )
    run.arrays = with_prefix(ACTOR_PREFIX, weights)
    return RunPolicy(header, stored_actor(run), name)


def module_policy(module: Any, spec: str | None) -> UsersPolicy:
    """Of a copy, so that the caller's module keeps its mode and its device."""
    module = uncompiled(module)
    name = spec or agent_name(module)
    if not isinstance(module, nn.Module):
        raise GuinoteError(f"{name} is no torch.nn.Module: derive its class from that")
    twin = copy_of(module).cpu().float()
    actor = Network(twin, "actor", name)
    kind = spec or f"<{type(module).__name__} object>"
    policy = UsersPolicy(twin, name, kind, partial(NetworkPolicy, actor=actor, name=name))
    # A fault shows here and not in a worker, and a lazy layer makes its weights.
    with seeded(0):
        policy.probabilities(Game(seed=0).view(0))
    return policy


def new_module(make: Callable[[], nn.Module]) -> nn.Module:
    """So that a spec is one agent, even if its module leaves some weights to chance."""
    with seeded(0):
        return make()
