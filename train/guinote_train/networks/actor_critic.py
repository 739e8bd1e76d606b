"""From a recipe to its two networks: the actor sees one seat, and the critic may see every hand."""

import copy
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import nn

from guinote_agents.options import split_options
from guinote_agents.specs import IMPORT_PATH, call_with, import_class
from guinote_env import Batch, GuinoteError, Rules
from guinote_env.support.errors import brief
from guinote_train.networks.compiled import CompiledNetwork
from guinote_train.networks.interface import (
    LINEUP_SIZE,
    Arrays,
    Network,
    blaming,
    load_into,
    misfit,
)
from guinote_train.networks.suit import ACTORS, SuitActor, SuitCritic
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.objects import Modules, is_label
from guinote_train.runs.recipe import ROLES, Recipe

Networks: TypeAlias = dict[str, Network]  # by role

_TRIAL_ROWS = 7  # like no other size, so that a swapped axis shows


def build_networks(recipe: Recipe, modules: Modules, device: torch.device) -> Networks:
    """Each is tried out, so that a fault shows before a run starts. `modules` are only copied."""
    return {role: build_network(recipe, role, modules, device) for role in ROLES}


def build_network(recipe: Recipe, role: str, modules: Modules, device: torch.device) -> Network:
    spec = getattr(recipe.network, role)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(2 * recipe.seed + ROLES.index(role))
        if spec is None:
            is_compiled = recipe.network.compiled and device.type == "cpu"
            kind = CompiledNetwork if is_compiled else Network
            return kind(_built_in(recipe, role), role, recipe.network.architecture).to(device)
        with blaming(f"the {role} {spec}", "copy.deepcopy"):
            given = copy.deepcopy(modules.get(role))
        module = _from_spec(spec, role) if given is None else given
        network = Network(module, role, spec).cpu()
        _try_out(network, recipe.rules)
    return network.to(device)


def stored_actor(run: Checkpoint) -> Network:
    """A user's actor, made again from its class and the run's weights."""
    spec, weights = run.recipe.network.actor or "", run.part("model.actor.")
    if not is_module_class(spec):
        raise GuinoteError(
            f"the run holds no ONNX model, and its actor {spec} is no class that can be imported"
            " here: mend what training warned of, and resume the run with that network"
        )
    actor = build_network(run.recipe, "actor", {}, torch.device("cpu"))
    if fault := misfit(actor.tensors(), weights):
        raise GuinoteError(f"the run does not fit {actor} ({fault}): restore its layers")
    load_into(actor.tensors(), weights)
    return actor


def _built_in(recipe: Recipe, role: str) -> SuitActor | SuitCritic:
    sizes, players = recipe.network, recipe.rules.players
    if role == "actor":
        return ACTORS[sizes.architecture](players, sizes.width, sizes.blocks)
    return SuitCritic(players, sizes.critic_width, sizes.critic_blocks, sizes.architecture)


def is_module_class(spec: str) -> bool:
    """A spec from somebody's checkpoint could name any function, so ask this before calling it."""
    try:
        factory = _factory(spec, "actor")
    except GuinoteError:
        return False
    return isinstance(factory, type) and issubclass(factory, nn.Module)


def _factory(spec: str, role: str) -> Callable[..., Any]:
    if is_label(spec):
        raise GuinoteError(
            f"this run's {role} was given as {spec}: pass it again as train(..., {role}=module),"
            f" or set network.{role}=module:Class"
        )
    if not (path := IMPORT_PATH.fullmatch(split_options(spec)[0])):
        raise GuinoteError(
            f"network.{role} cannot be {brief(spec)}: write module:Class or module:Class:key=value,"
            " like my_nets:Mlp:width=128 for the file my_nets.py"
        )
    return import_class(*path.groups())


def _from_spec(spec: str, role: str) -> nn.Module:
    factory, (name, options) = _factory(spec, role), split_options(spec)
    with blaming(f"the {role} {spec}", "__init__"):
        module = call_with(name, factory, options)
    if not isinstance(module, nn.Module):
        raise GuinoteError(f"the {role} {spec} is no torch.nn.Module: derive its class from that")
    return module


def _try_out(network: Network, rules: Rules) -> None:
    arrays = example_arrays(rules, _TRIAL_ROWS)
    with torch.no_grad():
        network.eval()(network.encode(arrays))  # a lazy layer makes its weights here
    if not network.trainable():
        raise GuinoteError(f"{network} has no parameter to train: give it a layer, like nn.Linear")
    trial = network.copy().train()
    columns = trial.encode(arrays)
    trial.own_losses(trial(columns), columns, torch.ones(_TRIAL_ROWS))


def example_arrays(rules: Rules, size: int) -> Arrays:
    """All that a network may ask for, from the middle of some hands."""
    batch = Batch(rules, size, 0, state=True, history=True, skip_forced=True, threads=1)
    for _ in range(10):
        step = batch.step(batch.random_actions())
    assert step.history is not None and step.state is not None
    return {
        "observation": step.observation,
        "action_mask": step.action_mask,
        "history": step.history,
        "state": step.state,
        "lineup": step.state[:, :LINEUP_SIZE] * 0,
        "action": batch.random_actions(),
        "outcome": 1 - 2 * (step.to_move % 2),
    }
