"""One hand of Guiñote in OpenSpiel. Importing this module registers the game `guinote`."""

import random
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from guinote_configs.rules import DEFAULTS, HOUSE_RULES
from guinote_env.engine.bits import bit_indices
from guinote_env.engine.cards import ACTIONS, CARDS
from guinote_env.engine.knowledge import EVENT_KINDS, MAX_EVENTS
from guinote_env.engine.state import MAX_SEATS, side_of
from guinote_env.game.events import Event
from guinote_env.game.hand import Game, View, replayed
from guinote_env.game.observations import observation_fields
from guinote_env.game.rules import PLAYERS, Rules
from guinote_env.game.views import Views
from guinote_env.support.errors import GuinoteError, IllegalAction, brief, whole_number
from guinote_env.support.extras import require_extra
from guinote_env.text.names import ACTION_NAMES, CARD_NAMES, action_number, cards_in_deck

require_extra("openspiel", "guinote_env.openspiel", "pyspiel")

import pyspiel  # noqa: E402

__all__ = ["GuinoteGame", "GuinoteState", "state_from"]

_PARAMETERS = {name: DEFAULTS[name] for name in ("players", "deck", *HOUSE_RULES)}
_LEADS = CARDS  # the chance outcomes after the cards choose the first leader
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
_EVENT_COLUMNS = len(EVENT_KINDS), MAX_SEATS, CARDS
_GAME_TYPE = pyspiel.GameType(
    short_name="guinote",
    long_name="Guiñote",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=max(PLAYERS),
    min_num_players=min(PLAYERS),
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_PARAMETERS,
)


class GuinoteGame(pyspiel.Game):  # type: ignore[misc]
    """What `pyspiel.load_game("guinote(players=2)")` gives."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        parameters = _PARAMETERS | (params or {})
        self.rules = Rules(**parameters)
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=_LEADS + self.rules.players,
            num_players=self.rules.players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=MAX_EVENTS,  # every action is an event
        )
        super().__init__(_GAME_TYPE, info, parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickling would lose `rules`."""
        return GuinoteGame, (self.get_parameters(),)

    def new_initial_state(self) -> "GuinoteState":
        return GuinoteState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1 + 2 * self.rules.deck

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer | None":
        """None for a kind of observation that no seat has, such as the public one."""
        if params:
            raise GuinoteError(f"guinote's observations take no parameters, not {brief(params)}")
        if not isinstance(iig_obs_type, pyspiel.IIGObservationType):
            return _Observer(perfect_recall=False)
        is_private = iig_obs_type.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        is_a_seats = is_private and iig_obs_type.public_info
        return _Observer(iig_obs_type.perfect_recall) if is_a_seats else None


class GuinoteState(pyspiel.State):  # type: ignore[misc]
    """Chance picks the leader, then orders the deck card by card, and again for a vuelta."""

    def __init__(self, game: GuinoteGame) -> None:
        super().__init__(game)
        # OpenSpiel clones a state by a deep copy of each attribute, so they are few and flat.
        self._player = _CHANCE
        self._leader: int | None = None
        self._dealt = b""  # the cards of both deals so far
        self._undealt = cards_in_deck(game.rules.deck)
        self._hand: Game | None = None  # while chance orders the vuelta, with a stand-in for it

    def view(self, seat: int) -> View:
        """What this project's agents are given."""
        if self._hand is None or self._player == _CHANCE:
            raise GuinoteError("a chance node has no view: apply chance's outcomes first")
        return self._hand.view(seat)

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == _TERMINAL

    def returns(self) -> list[float]:
        seats = range(self.num_players())
        if self._hand is None or self._player != _TERMINAL:
            return [0.0 for _ in seats]
        return [1.0 if side_of(seat) == self._hand.winner else -1.0 for seat in seats]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self._player != _CHANCE:
            raise GuinoteError("only a chance node has outcomes: check is_chance_node() first")
        outcomes = self._open_outcomes()
        return list(zip(outcomes, repeat(1 / len(outcomes))))

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "GuinoteState":
        """A state drawn uniformly from those with this player's information state."""
        game, seed = self.get_game(), int(sampler() * 2**53)
        whole_number("player", player, 0, game.rules.players - 1)
        if self._hand is None:
            world = Game(game.rules, seed, leader=random.Random(seed).randrange(game.rules.players))
        else:
            world = self._hand.view(player).sample_world(seed)
        if self._hand is not None and self._player == _CHANCE:
            deals = [world.deals[0], Game(game.rules, seed).deals[1]]
            world = replayed(game.rules, deals, world.leader, world.actions)
        return _state_at(game, world, self.move_number())

    def _legal_actions(self, _player: int) -> list[int]:
        assert self._hand is not None
        return bit_indices(self._hand._state["legal"].item())

    def _apply_action(self, action: int) -> None:
        if self._hand is not None and self._player != _CHANCE:
            self._hand.apply(action)
            awaits_vuelta = self._undealt and self._hand.vuelta
            self._player = _CHANCE if awaits_vuelta else _player_of(self._hand)
        elif not 0 <= action < ACTIONS or action not in self._open_outcomes():
            raise IllegalAction(f"{action} is not among chance_outcomes(): apply one of those")
        elif self._leader is None:
            self._leader = action - _LEADS
        else:
            card = bytes([action])
            self._dealt, self._undealt = self._dealt + card, self._undealt.replace(card, b"")
            if not self._undealt:
                self._start_deal(self._leader)

    def _open_outcomes(self) -> Sequence[int]:
        return range(_LEADS, _LEADS + self.num_players()) if self._leader is None else self._undealt

    def _start_deal(self, leader: int) -> None:
        rules, cards = self.get_game().rules, [CARD_NAMES[card] for card in self._dealt]
        if self._hand is None:
            self._hand = Game(rules, 0, deals=[cards], leader=leader)
            self._undealt = cards_in_deck(rules.deck)
        else:
            deals = [cards[: rules.deck], cards[rules.deck :]]
            self._hand = replayed(rules, deals, leader, self._hand.actions)
        self._player = _player_of(self._hand)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != _CHANCE:
            return ACTION_NAMES[action]
        return f"deal {CARD_NAMES[action]}" if action < _LEADS else f"seat {action - _LEADS} leads"

    def _events(self, seat: int) -> tuple[Event, ...]:
        events = () if self._hand is None else self._hand.view(seat).history
        if events and self._player == _CHANCE:
            return events[: [event.kind for event in events].index("deal", 1)]
        return events

    def __str__(self) -> str:
        dealt = f"dealt: {' '.join(CARD_NAMES[card] for card in self._dealt)}"
        actions = f"actions: {', '.join(self._hand.actions if self._hand else ())}"
        table = [] if self._player == _CHANCE else [str(self._hand)]
        return "\n".join([f"first leader: {self._leader}", dealt, actions, *table])


class _Observer:
    """A seat's observation. With perfect recall, its number and every event that it saw too."""

    def __init__(self, perfect_recall: bool) -> None:
        self._perfect_recall = perfect_recall
        fields = observation_fields(1)
        self._size = max(field.stop for field in fields.values())
        recalled = MAX_SEATS + MAX_EVENTS * sum(_EVENT_COLUMNS)
        self.tensor = np.zeros(self._size + perfect_recall * recalled, np.float32)
        self.dict = {name: self.tensor[field] for name, field in fields.items()}
        if perfect_recall:
            seat, history = np.split(self.tensor[self._size :], [MAX_SEATS])
            self.dict |= {"seat": seat, "history": history.reshape(MAX_EVENTS, -1)}

    def set_from(self, state: GuinoteState, player: int) -> None:
        self.tensor.fill(0)
        if state.current_player() != _CHANCE:
            self.tensor[: self._size] = state.view(player).observation(1)
        if not self._perfect_recall:
            return
        self.dict["seat"][player] = 1
        if state._hand is not None:
            rows = Views([state._hand.view(player)]).histories()[0]
            if state.current_player() == _CHANCE:
                rows[len(state._events(player)) :] = 0
            self.dict["history"][:] = np.hstack(
                [rows[:, [at]] == np.arange(1, size + 1) for at, size in enumerate(_EVENT_COLUMNS)]
            )

    def string_from(self, state: GuinoteState, player: int) -> str:
        if self._perfect_recall:
            return ", ".join([f"seat {player}", *map(_event_text, state._events(player))])
        if state.current_player() == _CHANCE:
            return "dealing"
        view = state.view(player)
        return f"{view}\nlegal: {', '.join(view.legal_actions)}"


def state_from(hand: Game) -> GuinoteState:
    """The same position in OpenSpiel, with its history. For a view, pass `view.sample_world()`."""
    if not isinstance(hand, Game):
        raise GuinoteError(f"state_from takes a Game, like view.sample_world(), not {brief(hand)}")
    game = GuinoteGame({name: getattr(hand.rules, name) for name in _PARAMETERS})
    return _state_at(game, hand, 1 + (1 + hand.vuelta) * hand.rules.deck + len(hand.actions))


def _state_at(game: GuinoteGame, hand: Game, moves: int) -> GuinoteState:
    """After so many moves of the hand, chance's included."""
    state, actions = game.new_initial_state(), iter(hand.actions)
    cards = [action_number(card) for deal in hand.deals for card in deal]
    outcomes = iter([_LEADS + hand.leader, *cards])
    for _ in range(moves):
        is_chance = state.current_player() == _CHANCE
        state.apply_action(next(outcomes) if is_chance else action_number(next(actions)))
    return state


def _player_of(hand: Game) -> int:
    mover = hand.to_move
    return _TERMINAL if mover is None else mover


def _event_text(event: Event) -> str:
    return f"{event.seat} {event.kind} {event.card or event.suit or ''}".rstrip()


pyspiel.register_game(_GAME_TYPE, GuinoteGame)
