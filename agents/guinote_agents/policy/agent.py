"""A trained policy as an agent. It needs no torch."""

from abc import abstractmethod
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.inference import (
    WINNING,
    Network,
    actions_from,
    are_finite,
    policy_actions,
    predict,
    probabilities_from,
    rows_with_a_choice,
    sigmoid,
)
from guinote_agents.policy.architecture import (
    SUIT_OUTPUTS,
    has_belief,
    policy_inputs,
    policy_network,
)
from guinote_agents.policy.belief import Holders, holder_logits, holders_of
from guinote_agents.policy.file import NotFinite, PolicyHeader
from guinote_agents.policy.style import EXCLUDED, Style, styled
from guinote_agents.policy.tensor_file import Arrays
from guinote_env import GuinoteError, View, Views
from guinote_env.game.agent import CompiledAgent
from guinote_env.game.views import check_view
from guinote_env.lowlevel import (
    ACTIONS,
    Floats,
    Ints,
    States,
    copy_rows,
    new_states,
    state_of,
    states_of,
    views_from,
)
from guinote_env.text.names import action_number

OUTPUTS = ACTIONS + 1


class Policy(CompiledAgent):
    """Plays under any house rules, and declares exactly when its side has 101."""

    reads_history = False  # or else only the observation and the mask

    def __init__(self, header: PolicyHeader, name: str, seed: int | None = None) -> None:
        super().__init__(seed)
        self.header, self.name = header, name
        self.digests: dict[str, str] = {}  # of the weights, by where they were loaded from
        self.is_from_run = False

    @abstractmethod
    def logits(self, views: Views) -> Floats:
        """A row for each view: the 56 actions, masked or not, then the logit of winning or NaN.

        Several threads may call it at once. It is never given an empty batch.
        """

    @property
    def metadata(self) -> dict[str, Any]:
        """The file's header."""
        return self.header.to_dict()

    def restyle(self, style: Style) -> None:
        self.header = style.applied_to(self.header)
        self.name += str(style)

    def styled_logits(self, views: Views) -> Floats:
        """`logits` at its temperature, and without the actions that a beginner avoids."""
        logits = self._checked_logits(views)
        if not self.header.has_style:
            return logits
        is_sound = probabilities_from(np.zeros_like(logits), states_of(views), False) > 0
        masked = np.where(is_sound, logits[:, :ACTIONS].clip(EXCLUDED / 1000), EXCLUDED)
        with np.errstate(over="ignore"):
            divided = styled(masked, views.observations(), self.header)
        self._check_finite(bool(np.isfinite(divided).all()))
        return np.hstack([divided, logits[:, ACTIONS:]])

    def for_players(self, _players: int) -> Self:
        """The network that plays at such a table. A shipped policy has one for each."""
        return self

    def files(self) -> dict[str, str]:
        return self.digests

    def probabilities(self, view: View) -> dict[str, float]:
        """How likely the network makes each legal action."""
        probabilities = self.batch_probabilities(self._batch_of(view))[0]
        return {name: float(probabilities[action_number(name)]) for name in view.legal_actions}

    def batch_probabilities(self, views: Views, *, greedy: bool = False) -> Floats:
        """A row of 56 for each view, which must pass `check_views`. Search asks for nothing else.

        `greedy` is temperature 0: the highest logit gets 1, though a softmax might round to a tie.
        """
        return probabilities_from(self.styled_logits(views), states_of(views), greedy)

    def win_chance(self, view: View) -> float:
        """The network's estimate that this seat's side wins the hand, in self-play."""
        logit = self._checked_logits(self._batch_of(view))[0, WINNING]
        if np.isnan(logit):
            raise GuinoteError(
                f"the network of {self.name} has no output for the chance of winning:"
                " guinote_agents.appraise(view, policy=...) estimates it by rollouts"
            )
        return float(np.float32(sigmoid(logit)))

    def belief(self, view: View) -> Holders:
        """For each unseen card, the network's chance that each other seat holds it."""
        return holders_of(self.belief_logits(states_of(self._batch_of(view))), view)

    def belief_logits(self, _view: States) -> NDArray[np.float64]:
        raise GuinoteError(
            f"{self.name} puts out no belief, as `policy` does:"
            " guinote_agents.infer(view, policy=...) estimates one from the plays seen"
        )

    def choose_unchecked(self, views: Views, seeds: Ints) -> Ints:
        states = states_of(views)
        rows = rows_with_a_choice(states)
        undecided = new_states(len(rows))
        copy_rows(states, rows, undecided, np.arange(len(rows)))
        logits = self.styled_logits(views_from(undecided)).copy()
        return actions_from(logits, rows, states, seeds, self.header.plays == "sample")

    def check_views(self, views: Views) -> None:
        super().check_views(views)
        header, players, decks = self.header, states_of(views)["players"], states_of(views)["deck"]
        fits = (players == header.players) & (decks[:, None] == header.decks).any(axis=1)
        if not fits.all():
            row = int(fits.argmin())
            raise GuinoteError(
                f"{self.name} is for {header.players} players with"
                f" {' or '.join(map(str, header.decks))} cards, but this table has {players[row]}"
                f" players and {decks[row]} cards: change the table, or train a policy for it"
            )

    def _batch_of(self, view: View) -> Views:
        views = views_from(state_of(check_view(view)))
        self.check_views(views)
        return views

    def _checked_logits(self, views: Views) -> Floats:
        if not len(views):
            return np.empty((0, OUTPUTS), np.float32)
        logits = np.ascontiguousarray(self.logits(views), np.float32)
        if logits.shape != (len(views), OUTPUTS):  # the kernels check no bounds
            raise GuinoteError(
                f"{self.name} gave logits of shape {logits.shape}: they must be"
                f" {len(views), OUTPUTS}"
            )
        self._check_finite(are_finite(logits, states_of(views)))
        return logits

    def _check_finite(self, is_finite: bool, what: str = "a legal action") -> None:
        if not is_finite:
            raise NotFinite(
                f"{self.name} gave {what} a logit that is not finite: train it again,"
                " or use an earlier actor of its run"
            )


class CompiledPolicy(Policy):
    """The built-in network, run by its kernels."""

    def __init__(
        self, header: PolicyHeader, weights: Arrays, name: str, seed: int | None = None
    ) -> None:
        super().__init__(header, name, seed)
        self.weights = weights
        self._inputs = policy_inputs(header.players)
        self._network = policy_network(self._inputs, weights)

    @cached_property
    def _belief_network(self) -> Network:
        return policy_network(self._inputs, self.weights, slice(SUIT_OUTPUTS, None))

    def belief_logits(self, view: States) -> NDArray[np.float64]:
        if not has_belief(self.weights):
            return super().belief_logits(view)
        logits = holder_logits(self._belief_network, view)
        self._check_finite(bool(np.isfinite(logits).all()), "a card's holder")
        return logits

    def logits(self, views: Views) -> Floats:
        return predict(self._network, states_of(views), np.arange(len(views)))

    def choose_unchecked(self, views: Views, seeds: Ints) -> Ints:
        if self.header.has_style:
            return super().choose_unchecked(views, seeds)
        # One kernel call, so that threads seldom wait for the interpreter.
        samples = self.header.plays == "sample"
        actions, were_finite = policy_actions(self._network, states_of(views), seeds, samples)
        self._check_finite(were_finite)
        return actions
