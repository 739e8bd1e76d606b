"""From a recipe to its two networks: the actor sees one seat, and the critic may see every hand."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import torch
from torch import nn

from guinote_agents.options import split_options
from guinote_agents.policy.agent import CompiledPolicy
from guinote_agents.specs import IMPORT_PATH, call_with, import_class
from guinote_env import Batch, GuinoteError, Rules
from guinote_env.support.errors import brief
from guinote_train.networks.compiled import CompiledNetwork
from guinote_train.networks.devices import CPU, Device
from guinote_train.networks.interface import (
    LINEUP_SIZE,
    Network,
    Tensors,
    blaming,
    load_into,
    misfit,
)
from guinote_train.networks.suit import SuitActor, SuitCritic
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.objects import Objects, is_label, uncompiled
from guinote_train.runs.recipe import ROLES, Recipe

Networks: TypeAlias = dict[str, Network]  # by role

_TRIAL_ROWS = 7  # like no other size, so that a swapped axis shows


def build_networks(recipe: Recipe, objects: Objects, device: Device) -> Networks:
    """Each is tried out, so that a fault shows before a run starts. `objects` are not copied."""
    return {role: build_network(recipe, role, objects, device) for role in ROLES}


def build_network(recipe: Recipe, role: str, objects: Objects, device: Device) -> Network:
    spec = getattr(recipe.network, role)
    with seeded(2 * recipe.seed + ROLES.index(role)):
        if spec is None:
            kind = CompiledNetwork if recipe.network.compiled and device == CPU else Network
            network = kind(_built_in(recipe, role), role, recipe.network.architecture)
        else:
            module = objects[role] if role in objects else _from_spec(spec, role)
            network = Network(module, role, spec).cpu()
            _try_out(network, recipe.rules)
    return network.place_on(device)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """For first weights. The caller gets torch's generator back as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def actor_of(policy: CompiledPolicy) -> Network:
    """A policy file's network, in torch."""
    header = policy.header
    assert header.width and header.blocks
    with seeded(0):
        module = SuitActor(header.players, header.width, header.blocks)
    actor = Network(module, "actor", header.architecture)
    load_into(actor.tensors(), policy.weights)
    return actor


def stored_actor(run: Checkpoint) -> Network:
    """A user's actor, made again from its class and the run's weights."""
    spec, weights = run.recipe.network.actor or "", run.part("model.actor.")
    if not is_module_class(spec):
        raise GuinoteError(
            f"the run holds no ONNX model, and its actor {spec} is no class that can be imported"
            " here as a torch.nn.Module: put its file in the current folder or on PYTHONPATH"
        )
    actor = build_network(run.recipe, "actor", {}, CPU)
    if fault := misfit(actor.tensors(), weights):
        raise GuinoteError(f"the run does not fit {actor} ({fault}): restore its layers")
    load_into(actor.tensors(), weights)
    return actor


def _built_in(recipe: Recipe, role: str) -> SuitActor | SuitCritic:
    sizes, players = recipe.network, recipe.rules.players
    if role == "actor":
        return SuitActor(players, sizes.width, sizes.blocks)
    return SuitCritic(players, sizes.critic_width, sizes.critic_blocks)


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
    return uncompiled(module)


def _try_out(network: Network, rules: Rules) -> None:
    seen = example_columns(rules, _TRIAL_ROWS)
    with torch.no_grad():
        network.eval()(network.encode(seen))  # a lazy layer makes its weights here
    if not any(each.requires_grad for each in network.parameters()):
        raise GuinoteError(f"{network} has no parameter to train: give it a layer, like nn.Linear")
    trial = network.copy().train()
    columns = trial.encode(seen)
    trial.own_losses(trial(columns), columns, torch.ones(_TRIAL_ROWS))


def example_columns(rules: Rules, size: int) -> Tensors:
    """All that a network may ask for, from the middle of some hands."""
    batch = Batch(rules, size, 0, state=True, history=True, skip_forced=True, threads=1)
    for _ in range(10):
        step = batch.step(batch.random_actions())
    assert step.history is not None and step.state is not None
    arrays = {
        "observation": step.observation,
        "action_mask": step.action_mask,
        "history": step.history,
        "state": step.state,
        "lineup": step.state[:, :LINEUP_SIZE] * 0,
        "action": batch.random_actions(),
        "outcome": 1 - 2 * (step.to_move % 2),
    }
    return {name: torch.from_numpy(each) for name, each in arrays.items()}
