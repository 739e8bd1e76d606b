"""Tables, random hands and set positions for the tests."""

import itertools
import random
from pathlib import Path

import numpy as np

from guinote_configs.rules import HOUSE_RULES
from guinote_env import Game, Rules
from tests.reference import deck_of

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"
FLAGS = HOUSE_RULES
# Those that observation 1 shows. A pinned result keeps to them, so that a new one cannot move it.
FLAGS_V1 = ("auto_declare", "auto_announce", "open_cantes", "many_cantes", "exchange_any")
TABLES = [Rules(players=players, deck=deck) for players in (2, 4) for deck in (36, 40, 48)]
SMALL = Rules(players=2, deck=8)
# A run that takes a second.
TINY = {
    "steps": 2048,
    "threads": 2,
    "network.width": 16,
    "network.blocks": 1,
    "network.critic_width": 16,
    "network.critic_blocks": 1,
    "ppo.hands": 16,
    "ppo.turns": 16,
    "ppo.minibatch": 128,
    "log.evaluations": 1,
    "log.evaluation_deals": 4,
}


def table_id(rules):
    return f"{rules.players}p-{rules.deck}"


def with_every_option(table, flags=FLAGS):
    for values in itertools.product((False, True), repeat=len(flags)):
        yield Rules(players=table.players, deck=table.deck, **dict(zip(flags, values, strict=True)))


def lively_action(legal, rng):
    """Random, but it seldom declares, and holds its cantes back often enough to hide some."""
    if "declare" in legal and rng.random() > 0.05:
        legal = [action for action in legal if action != "declare"]
    if rng.random() < 0.9:
        legal = [action for action in legal if not action.startswith(("10", "12"))] or legal
    return rng.choice(legal)


def positions(rules, seed):
    """Yield one game at each of its turns, and once it is over."""
    rng = random.Random(seed)
    game = Game(rules, seed, leader=rng.randrange(rules.players))
    yield game
    while game.to_move is not None:
        game.apply(lively_action(game.legal_actions(), rng))
        yield game


def find(rules, condition, tries=3000):
    """A copy of the first random position that meets the condition."""
    for seed in range(tries):
        for game in positions(rules, seed):
            if condition(game):
                return game.copy()
    raise AssertionError("no such position came up")


def game_with(hands, face_up, stock="", leader=0, **options):
    """A seat for each hand. The hands and the stock begin with these cards, and low ones follow."""
    rules = Rules(players=len(hands), **options)
    named = [*" ".join([*hands, stock]).split(), face_up]
    rest = set(deck_of(rules.deck)) - set(named)
    rest = sorted(rest, key=lambda card: (-filler_rank(card), card))
    deal = []
    for hand in hands:
        deal += hand.split() + [rest.pop() for _ in range(6 - len(hand.split()))]
    return Game(rules, 0, deals=[[*deal, face_up, *stock.split(), *rest]], leader=leader)


def filler_rank(card):
    return [2, 4, 5, 6, 8, 9, 7, 11, 10, 12, 3, 1].index(int(card[:-1]))


def play(game, actions):
    for action in actions.split(","):
        game.apply(action.strip())
    return game


def replay(game, deals=None):
    twin = Game(game.rules, deals=deals or game.deals, leader=game.leader)
    for action in game.actions:
        twin.apply(action)
    return twin


def first_legal(mask):
    return np.argmax(mask, axis=-1)


def same(first, second):
    """Equality of nested tuples, lists and dicts of arrays."""
    if isinstance(first, dict):
        return first.keys() == second.keys() and all(same(first[key], second[key]) for key in first)
    if isinstance(first, tuple | list):
        return len(first) == len(second) and all(map(same, first, second))
    return np.array_equal(first, second)
