"""A trained policy as an agent. It needs no torch."""

import hashlib
from pathlib import Path
from typing import Any, Self

from guinote_agents.kernels.inference import WINNING, judge_views, policy_actions
from guinote_agents.policy.architecture import policy_network
from guinote_agents.policy.file import PolicyHeader, read_policy
from guinote_agents.policy.tensor_file import Arrays
from guinote_env import GuinoteError, View, Views
from guinote_env.game.agent import CompiledAgent
from guinote_env.lowlevel import Floats, Ints, state_of, states_of, views_from
from guinote_env.support.errors import one_of
from guinote_env.text.names import action_number

PLAYS = ("best", "sample")


class PolicyAgent(CompiledAgent):
    """Plays under any house rules, and declares exactly when its side has 101."""

    def __init__(
        self, header: PolicyHeader, weights: Arrays, name: str, seed: int | None = None
    ) -> None:
        super().__init__(seed)
        self.name = name
        self._files: dict[str, str] = {}
        self.weights = weights
        self._header = header
        self._network = policy_network(header.players, weights)

    @classmethod
    def from_file(cls, path: Path, seed: int | None = None, *, plays: str | None = None) -> Self:
        header, weights = read_policy(path)
        name = str(path)
        if plays is not None:
            header = header.model_copy(update={"plays": one_of("plays", plays, PLAYS)})
            name += f":plays={plays}"
        agent = cls(header, weights, name, seed)
        agent._files = {str(path): hashlib.sha256(path.read_bytes()).hexdigest()}
        return agent

    @property
    def metadata(self) -> dict[str, Any]:
        """The file's header."""
        return self._header.model_dump()

    def for_players(self, _players: int) -> Self:
        """The network that plays at such a table. A shipped policy has one for each."""
        return self

    def files(self) -> dict[str, str]:
        return self._files

    def probabilities(self, view: View) -> dict[str, float]:
        """How likely the network makes each legal action."""
        probabilities = self._judge(view)
        return {name: float(probabilities[action_number(name)]) for name in view.legal_actions}

    def win_chance(self, view: View) -> float:
        """The network's estimate that this seat's side wins the hand, in self-play."""
        return float(self._judge(view)[WINNING])

    def _judge(self, view: View) -> Floats:
        views = views_from(state_of(view))
        self.check_views(views)
        return judge_views(self._network, states_of(views))[0]

    def choose_unchecked(self, views: Views, seeds: Ints) -> Ints:
        return policy_actions(
            self._network, states_of(views), seeds, self._header.plays == "sample"
        )

    def check_views(self, views: Views) -> None:
        super().check_views(views)
        header, players, decks = self._header, states_of(views)["players"], states_of(views)["deck"]
        fits = (players == header.players) & (decks[:, None] == header.decks).any(axis=1)
        if not fits.all():
            row = int(fits.argmin())
            raise GuinoteError(
                f"{self.name} is for {header.players} players with"
                f" {' or '.join(map(str, header.decks))} cards, but this table has {players[row]}"
                f" players and {decks[row]} cards: change the table, or train a policy for it"
            )
