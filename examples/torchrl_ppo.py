"""TorchRL's PPO on the PettingZoo environment: one network plays both seats.

python torchrl_ppo.py torchrl.safetensors
guinote eval torchrl_ppo:Player:path=torchrl.safetensors random --players 2
"""

import argparse

import torch
from safetensors.torch import load_model, save_model
from tensordict import TensorDictBase
from tensordict.nn import TensorDictModule
from torch import Tensor, nn
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import guinote_env
from guinote_env import ACTION_NAMES, View

OBSERVATION = ("observation", "observation")
HANDS_IN_BATCH, EPOCHS, LEARNING_RATE = 16, 6, 2e-3
WORTH_OF_A_POINT, DISCOUNT = 0.05, 0.6


class Network(nn.Sequential):
    def __init__(self, outputs: int = len(ACTION_NAMES)) -> None:
        inputs = max(field.stop for field in guinote_env.observation_fields().values())
        super().__init__(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, outputs))

    def forward(self, observation: Tensor) -> Tensor:
        return super().forward(observation.float())


def decisions_of(hand: TensorDictBase) -> TensorDictBase:
    """The movers' rows of one hand, each with its seat's return.

    Every seat has a row at every turn, and the loser's reward lands on one where he is idle.
    So returns run along all of a seat's rows, and only then are the idle ones dropped.
    """
    rows = hand["players"]
    gained = rows["lead"].diff(dim=0, append=rows["lead"][-1:])
    returns = hand["next", "players", "reward"] + WORTH_OF_A_POINT * gained[..., None]
    for turn in reversed(range(len(returns) - 1)):
        returns[turn] += DISCOUNT * returns[turn + 1]
    return rows.set("value_target", returns)[rows["mask"]]


def train(steps: int, seed: int = 0) -> Network:
    torch.manual_seed(seed)
    seats = {"players": ["player_0", "player_1"]}
    aec = guinote_env.env(players=2)
    env = PettingZooWrapper(aec, group_map=seats, use_mask=True, categorical_actions=True)
    env.set_seed(seed)
    network = Network()
    # The wrapper fills an idle seat's empty mask, so sampling is safe in every row.
    actor = ProbabilisticActor(
        TensorDictModule(network, [OBSERVATION], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        default_interaction_type="random",
        return_log_prob=True,
    )
    critic = TensorDictModule(Network(1), [OBSERVATION], ["state_value"])
    loss = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimiser = torch.optim.Adam(loss.parameters())

    def play(table: TensorDictBase) -> TensorDictBase:
        first, second = aec.game.points
        table["players", "lead"] = torch.tensor([first - second, second - first])
        return table.set("players", actor(table["players"]))

    done = 0
    while done < steps:
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / steps)
        with torch.no_grad():
            hands = [decisions_of(env.rollout(1000, play)) for _ in range(HANDS_IN_BATCH)]
            batch = critic(torch.cat(hands))
        batch["advantage"] = batch["value_target"] - batch["state_value"]
        for _ in range(EPOCHS):
            parts = loss(batch)
            optimiser.zero_grad()
            (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
            optimiser.step()
        done += len(batch)
    return network


class Player:
    def __init__(self, path: str) -> None:
        self.network = Network()
        load_model(self.network, path)

    def __deepcopy__(self, _memo: dict) -> "Player":
        return self  # it keeps no notes, so every seat may share it

    @torch.no_grad()
    def act(self, view: View) -> int:
        logits = self.network(torch.tensor(view.observation()))
        return int(logits.masked_fill(torch.tensor(view.action_mask()) == 0, -torch.inf).argmax())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("out", help="where the weights go")
    parser.add_argument("--steps", type=int, default=90_000)
    arguments = parser.parse_args()
    save_model(train(arguments.steps), arguments.out)
