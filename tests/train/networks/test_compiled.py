import pytest
import torch

from guinote_agents.policy.architecture import policy_inputs
from guinote_env import Rules
from guinote_train.networks.actor_critic import example_columns
from guinote_train.networks.compiled import CompiledNetwork
from guinote_train.networks.interface import Network
from guinote_train.networks.suit import SuitActor, SuitCritic, SuitNetwork


class ManyOutputs(SuitActor):
    def __init__(self, players, width, blocks):
        SuitNetwork.__init__(self, policy_inputs(players), width, blocks, 49, 18)

    def named(self, outputs, trumps):
        return {"logits": outputs[:, :56], "rest": outputs[:, 56:]}


@pytest.mark.parametrize("kind", [SuitActor, SuitCritic, ManyOutputs])
@pytest.mark.parametrize(("width", "blocks", "size"), [(16, 1, 1), (48, 3, 53), (32, 2, 1700)])
def test_the_compiled_passes_are_torchs(kind, width, blocks, size):
    torch.manual_seed(0)
    module, arrays = kind(4, width, blocks), example_columns(Rules(), size)
    arrays["lineup"][::2, 1::3] = 1
    for weight in module.parameters():
        weight.data += 0.1 * torch.randn(weight.shape)
    results = []
    for passes in (Network, CompiledNetwork):
        network = passes(module, "critic" if issubclass(kind, SuitCritic) else "actor", "")
        named = network(network.encode(arrays)).values()
        outputs = torch.cat([each.reshape(size, -1) for each in named], dim=1)
        targets = torch.randn(outputs.shape, generator=torch.Generator().manual_seed(1))
        loss = (outputs - targets).square().sum()
        results.append([outputs, *torch.autograd.grad(loss, list(module.parameters()))])
    for right, found in zip(*results, strict=True):
        assert (found - right).norm() <= 1e-3 * right.norm()
