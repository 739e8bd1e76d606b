"""A match: hands to garras, garras to cotos."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Self

import numpy as np

from guinote_env.engine import single
from guinote_env.engine.episode import EPISODE
from guinote_env.engine.state import NONE
from guinote_env.game.hand import Deals, Game, View, set_deals
from guinote_env.game.rules import Rules, blank_states, rules_from
from guinote_env.pictures.table import table_svg
from guinote_env.support.errors import GuinoteError, IllegalAction, as_list
from guinote_env.support.seeds import key_from
from guinote_env.text.render import describe_score


class Match:
    """A whole match, played like a `Game`. When a hand ends, the next one is dealt.

    Each hand won is a garra. `rules.garras` of them win a coto, and `rules.cotos` cotos the match.

    Args:
        rules: The table's rules. By default `Rules()`.
        seed: Decides the deals and the first leader, unless they are given. None gives random ones.
        deals: The cards of the first hands, with one item for each as `Game` takes it.
        leader: The seat that leads the first hand.

    Examples:
        >>> from guinote_env import Match, Rules
        >>> match = Match(Rules(players=2), seed=7)
        >>> while match.winner is None:
        ...     match.apply(match.legal_actions()[0])
        >>> match.cotos[match.winner]
        2
    """

    def __init__(
        self,
        rules: Rules | None = None,
        seed: int | None = None,
        *,
        deals: Sequence[Deals] = (),
        leader: int | None = None,
    ) -> None:
        self._rules = rules_from(rules)
        self._key = key_from(seed)
        self._fixed_deals = deepcopy(as_list("deals", deals, "a list, with an item for each hand"))
        self._score = np.zeros(1, EPISODE)
        self._games: list[Game] = []
        scratch = blank_states(self._rules)
        for fixed in self._fixed_deals:  # refuse a bad deal now, not in mid-match
            set_deals(scratch, fixed)
        single.open_match(scratch, self._score, self._key)
        self._deal(scratch["first_leader"].item() if leader is None else leader)

    def _deal(self, leader: int) -> None:
        number = len(self._games)
        game = Game(self._rules, self._key, leader=leader)
        single.shuffle(game._state, self._key, number)
        if number < len(self._fixed_deals):
            set_deals(game._state, self._fixed_deals[number])
        single.start(game._state, game.leader)
        self._games.append(game)

    @property
    def rules(self) -> Rules:
        """The rules that the match is played by."""
        return self._rules

    @property
    def game(self) -> Game:
        """A copy of the hand in play, or of the last one. Act through the match."""
        return self._games[-1].copy()

    @property
    def games(self) -> list[Game]:
        """Copies of all the hands so far, the one in play included."""
        return [game.copy() for game in self._games]

    @property
    def garras(self) -> tuple[int, int]:
        """The hands that side 0 and side 1 have won in the present coto."""
        first, second = self._score["garras"][0].tolist()
        return first, second

    @property
    def cotos(self) -> tuple[int, int]:
        """The cotos that side 0 and side 1 have won."""
        first, second = self._score["cotos"][0].tolist()
        return first, second

    @property
    def winner(self) -> int | None:
        """The side that won the match, or None while it goes on."""
        side = self._score["winner"].item()
        return None if side == NONE else side

    @property
    def to_move(self) -> int | None:
        """The seat whose turn it is, or None when the match is over."""
        return self._games[-1].to_move

    def legal_actions(self) -> list[str]:
        """The names of the actions that the seat to move may make. Empty when the match is over."""
        return self._games[-1].legal_actions()

    def view(self, seat: int) -> View:
        """All that one seat knows of the hand in play.

        Args:
            seat: From 0. It need not be the seat to move.
        """
        return self._games[-1].view(seat)

    def apply(self, action: str | int) -> None:
        """Make an action for the seat to move. If it ends the hand, score that and deal the next.

        Args:
            action: Its name or its number, as for `Game.apply`.

        Raises:
            IllegalAction: The rules do not allow it now, or the match is over. Nothing has changed.
        """
        if self.winner is not None:
            raise IllegalAction("the match is over: no action is legal")
        if self._games[-1]._apply(action) == NONE:
            self._move_on()

    def _move_on(self) -> None:
        leader = single.score(self._games[-1]._state, self._score)
        if self.winner is None:
            self._deal(leader)

    def copy(self) -> Self:
        """A match in the same position and with the same deals to come, to play on separately."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._score, twin._games = self._score.copy(), self.games
        return twin

    __copy__ = copy

    def __str__(self) -> str:
        return f"{describe_score(self.garras, self.cotos)}\n{self._games[-1]}"

    def _repr_svg_(self) -> str:
        hand, score = self._games[-1]._state, (self.garras, self.cotos)
        return table_svg(hand, range(self._rules.players), score=score).element()

    def __repr__(self) -> str:
        return f"<Match {describe_score(self.garras, self.cotos)} winner={self.winner}>"


def match_of(games: Sequence[Game], key: int) -> Match:
    """The match that these hands begin. Raises if they do not follow one another."""
    match = Match(games[0].rules, key, leader=games[0].leader)
    for number, game in enumerate(games):
        if match.winner is not None:
            raise GuinoteError(f"the match is over before hand {number}: drop the hands from there")
        if len(match._games) != number + 1:
            raise GuinoteError(f"hand {number - 1} is unfinished, so no hand can follow it")
        if game.leader != match._games[-1].leader:
            raise GuinoteError(
                f"seat {match._games[-1].leader} leads hand {number}, not seat {game.leader}"
            )
        match._games[-1] = game.copy()
        if game.to_move is None:
            match._move_on()
    return match
