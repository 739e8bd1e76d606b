"""Self-play on the batch interface in one file, as a start for a new algorithm.

It is plain actor-critic: play whole hands, then take one step on what each decision led to.

    python batch_self_play.py mine.safetensors
    guinote eval batch_self_play:Player:path=mine.safetensors random --players 2
"""

import argparse
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.distributions import Categorical

from guinote_env import ACTION_NAMES, Batch, Rules, View, Views, observation_fields

HANDS, ENTROPY_BONUS, WORTH_OF_A_POINT, DISCOUNT = 64, 0.005, 0.05, 0.8


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        inputs = max(field.stop for field in observation_fields().values())
        outputs = len(ACTION_NAMES) + 1
        self.layers = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, outputs))

    def forward(self, observations: NDArray, masks: NDArray) -> tuple[Categorical, Tensor]:
        outputs = self.layers(torch.from_numpy(observations).float())
        logits = outputs[:, :-1].masked_fill(torch.from_numpy(masks) == 0, -1e9)
        return Categorical(logits=logits, validate_args=False), outputs[:, -1]


class Decisions(NamedTuple):
    observations: NDArray
    masks: NDArray
    actions: NDArray
    returns: NDArray


@torch.no_grad()
def play(network: Network, batch: Batch) -> Decisions:
    step, turns, rewards = batch.reset(), [], []
    while not step.done.all():
        rows, actions = np.flatnonzero(~step.done), np.zeros(len(batch), np.int64)
        seen = step.observation[rows], step.action_mask[rows]
        actions[rows] = network(*seen)[0].sample()
        # A side may move twice in a row, so take it from the seat and not from the turn.
        turns.append((*seen, actions[rows], rows, step.to_move[rows] % 2))
        before, step = step.points, batch.step(actions)
        gained = step.points - before
        rewards.append(step.reward + WORTH_OF_A_POINT * (gained - gained[:, ::-1]))
    later, decisions = np.zeros((len(batch), 2)), []
    for (*decided, rows, sides), reward in zip(turns[::-1], rewards[::-1], strict=True):
        later = reward + DISCOUNT * later
        decisions.append((*decided, later[rows, sides]))
    return Decisions(*map(np.concatenate, zip(*decisions, strict=True)))


def train(steps: int, seed: int = 0) -> Network:
    torch.manual_seed(seed)
    network, batch = (
        Network(),
        Batch(Rules(players=2), HANDS, seed, skip_forced=True, autoreset=False),
    )
    optimiser = torch.optim.Adam(network.parameters(), lr=3e-3)
    while steps > 0:
        played = play(network, batch)
        policy, values = network(played.observations, played.masks)
        errors = torch.from_numpy(played.returns).float() - values
        gain = errors.detach() * policy.log_prob(torch.from_numpy(played.actions))
        optimiser.zero_grad()
        (errors.square() / 2 - gain - ENTROPY_BONUS * policy.entropy()).mean().backward()
        optimiser.step()
        steps -= len(played.actions)
    return network


class Player:
    def __init__(self, path: str) -> None:
        self.network = Network()
        load_model(self.network, path)

    def act(self, view: View) -> int:
        return int(self.act_batch(Views([view]), [0])[0])

    @torch.no_grad()
    def act_batch(self, views: Views, seeds: ArrayLike) -> NDArray[np.int64]:
        return self.network(views.observations(), views.action_masks())[0].mode.numpy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("out", help="where the weights go")
    parser.add_argument("--steps", type=int, default=800_000)
    arguments = parser.parse_args()
    save_model(train(arguments.steps), arguments.out)
