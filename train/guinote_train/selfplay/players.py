"""An agent that does not learn, in many hands: as a network on the device, or asked on the host."""

import numpy as np
import torch
from torch import Tensor

from guinote_agents.policy.agent import CompiledPolicy, Policy
from guinote_agents.policy.file import PolicyHeader
from guinote_agents.policy.shipped import AnyPolicy
from guinote_agents.policy.style import EXCLUDED, styled
from guinote_agents.team import choice_of
from guinote_env import Agent, Views
from guinote_env.batch.asking import batch_choices, fresh_copy
from guinote_env.lowlevel import ACTIONS, Ints
from guinote_env.text.names import action_number
from guinote_train.networks.actor_critic import actor_of
from guinote_train.networks.agent import NetworkPolicy
from guinote_train.networks.devices import Device
from guinote_train.networks.interface import Network, Tensors
from guinote_train.selfplay.hands import Hands


class NetworkPlayer:
    """It answers for every row, so that no shape depends on whose turn it is."""

    def __init__(
        self, actor: Network, header: PolicyHeader, is_greedy: bool, device: Device
    ) -> None:
        self._actor, self._header, self._is_greedy = actor.place_on(device), header, is_greedy
        self.needs, self._policy = set(actor.inputs.values()), device.compiled(self._policy_of)

    def policy(self, hands: Hands, rows: slice, is_asked: Tensor) -> Tensor:
        """For each of these rows, the chance of each action. Only those that are asked count."""
        return self._policy(hands.seen(rows))

    def _policy_of(self, seen: Tensors) -> Tensor:
        logits = self._actor(self._actor.encode(seen))["logits"]
        logits = torch.where(seen["action_mask"], logits, EXCLUDED)
        if self._header.has_style:
            logits = styled(logits, seen["observation"].float(), self._header, torch)
        if self._is_greedy:
            return torch.zeros_like(logits).scatter(1, logits.argmax(dim=1, keepdim=True), 1.0)
        return logits.softmax(dim=1)


class HostPlayer:
    """Any agent. It is given views, so on a GPU each of its turns waits for the device."""

    def __init__(self, agent: Agent, is_greedy: bool) -> None:
        self._agent, self._is_greedy, self.needs = agent, is_greedy, set[str]()
        # An agent that has only `act` may keep notes: by row and seat, a deal's key and its copy.
        self._copies: dict[tuple[int, int], tuple[int, Agent]] = {}

    def policy(self, hands: Hands, rows: slice, is_asked: Tensor) -> Tensor:
        policy = np.zeros((len(is_asked), ACTIONS), np.float32)
        if (asked := np.flatnonzero(is_asked.numpy(force=True))).size:
            chosen = rows.start + asked
            views = hands.views(chosen)
            if isinstance(self._agent, Policy):
                policy[asked] = self._agent.batch_probabilities(views, greedy=self._is_greedy)
            else:
                policy[asked, self._choices(hands, views, chosen)] = 1
        return torch.from_numpy(policy).to(hands.device)

    def _choices(self, hands: Hands, views: Views, rows: Ints) -> Ints:
        seeds, deals = (each.numpy(force=True)[rows] for each in (hands.seeds, hands.deal_keys))
        if hasattr(self._agent, "act_batch"):
            return batch_choices(self._agent, views, seeds)
        actions = []
        for view, row, seed, deal in zip(views, rows.tolist(), seeds.tolist(), deals, strict=True):
            place = row, view.seat
            if place not in self._copies or self._copies[place][0] != deal:
                self._copies[place] = deal, fresh_copy(self._agent, seed)
            actions.append(action_number(choice_of(self._copies[place][1], view)))
        return np.array(actions, np.int64)


Player = NetworkPlayer | HostPlayer


def player_for(agent: Agent, players: int, device: Device, teaches: bool = False) -> Player:
    """A policy that `teaches` gives its probabilities, even if it plays only the best action."""
    agent = agent.for_players(players) if isinstance(agent, AnyPolicy) else agent
    is_greedy = isinstance(agent, Policy) and agent.header.plays == "best" and not teaches
    if device.is_gpu and isinstance(agent, CompiledPolicy | NetworkPolicy):
        actor = agent.actor if isinstance(agent, NetworkPolicy) else actor_of(agent)
        return NetworkPlayer(actor, agent.header, is_greedy, device)
    return HostPlayer(agent, is_greedy)
