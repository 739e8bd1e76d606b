"""Which optimiser steps each parameter, a loss's gradients, and all that a checkpoint keeps."""

import torch
from torch import Tensor, nn

from guinote_agents.policy.tensor_file import Arrays
from guinote_env import GuinoteError
from guinote_train.learning.optimiser import Optimiser, muon_matrices
from guinote_train.networks.interface import Tensors, arrays_of, load_into, misfit
from guinote_train.runs.checkpoint import under, with_prefix
from guinote_train.runs.recipe import PPOSettings


class Parameters:
    """By role: the actor's, the critic's and the algorithm's own. A shared one is the actor's."""

    def __init__(self, modules: dict[str, nn.Module], settings: PPOSettings) -> None:
        self._modules, self.optimisers = modules, dict[str, Optimiser]()
        self._trained = set[int]()
        hidden = set[int]().union(*(muon_matrices(each, settings) for each in modules.values()))
        for role, module in modules.items():
            named = {
                name: each
                for name, each in module.named_parameters()
                if each.requires_grad and id(each) not in self._trained
            }
            if named:
                self.optimisers[role] = Optimiser(named, hidden, settings)
                self._trained |= set(map(id, named.values()))

    def gradients(self, loss: Tensor, roles: list[str]) -> Tensors:
        """For each role, as one vector."""
        weights = [each for role in roles for each in self.optimisers[role].weights]
        live = [each for each in weights if each.requires_grad]
        found = dict(
            zip(map(id, live), torch.autograd.grad(loss, live, allow_unused=True), strict=True)
        )

        def flat(weight: Tensor) -> Tensor:
            gradient = found.get(id(weight))
            return (torch.zeros_like(weight) if gradient is None else gradient).flatten()

        return {role: torch.cat([*map(flat, self.optimisers[role].weights)]) for role in roles}

    def layout(self) -> list[tuple[int, bool]]:
        """What a recorded graph depends on. Raises for a parameter that no optimiser knows."""
        found = []
        for role, module in self._modules.items():
            for name, each in module.named_parameters():
                if each.requires_grad and id(each) not in self._trained:
                    raise GuinoteError(
                        f"the {role}'s {name} was added, replaced or first unfrozen during the run,"
                        " and would not be trained: change parameters in place, as by copy_"
                    )
                found.append((each.data_ptr(), each.requires_grad))
        return found

    def to_arrays(self, models: dict[str, Tensors]) -> Arrays:
        """`models` has each role's parameters and buffers."""
        parts = self._parts(models).items()
        return {
            k: v for prefix, each in parts for k, v in with_prefix(prefix, arrays_of(each)).items()
        }

    def size(self, models: dict[str, Tensors]) -> int:
        """Of `to_arrays`, in bytes."""
        return sum(each.nbytes for part in self._parts(models).values() for each in part.values())

    def restore(self, models: dict[str, Tensors], arrays: Arrays) -> None:
        parts = self._parts(models)
        for prefix, tensors in parts.items():
            if fault := misfit(tensors, under(prefix, arrays)):
                role = prefix.split(".")[-2]
                raise GuinoteError(
                    f"the checkpoint does not fit the {role} ({fault}): resume with it as it was,"
                    " or start a new run"
                )
        for prefix, tensors in parts.items():
            load_into(tensors, under(prefix, arrays))

    def _parts(self, models: dict[str, Tensors]) -> dict[str, Tensors]:
        parts = {f"model.{role}.": tensors for role, tensors in models.items()}
        return parts | {f"{role}.": each.state() for role, each in self.optimisers.items()}
