"""A run that copies an agent, or the players of a file of records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from guinote_agents import load
from guinote_agents.policy.agent import Policy
from guinote_agents.specs import spec_of
from guinote_env import GuinoteError, Rules
from guinote_env.support.errors import of_type
from guinote_env.support.files import Where
from guinote_train.runs.checkpoint import Progress, Report
from guinote_train.runs.recipe_file import given_settings, overridden
from guinote_train.runs.teachers import holds_records, records_to_copy
from guinote_train.training import train

if TYPE_CHECKING:
    from torch.nn import Module

# Without a budget, each recorded hand is learnt about ten times. More would only memorise it.
_STEPS_FOR_EACH_HAND = 300


def imitate(
    source: Where,
    out: Where,
    *,
    players: int | None = None,
    player: str | None = None,
    minutes: float | None = None,
    resume: bool = False,
    settings: Mapping[str, Any] | None = None,
    actor: "Module | None" = None,
    report: Report | None = None,
) -> Progress:
    """Train an actor to choose as an agent does, or as the players of a file of records did.

    Args:
        source: An agent's spec, or a file of records.
        out: The run's folder.
        players: The number of players. By default the source's own, or 4.
        player: The name of the one player in the records to copy. By default all are copied.
        minutes: How long to train, instead of the recipe's budget.
        resume: Go on from the checkpoint in `out`.
        settings: Values that override the recipe's, as in `train`.
        actor: A torch module to train, in place, instead of the built-in actor.
        report: Called after each update, as in `train`.

    Returns:
        The progress at the end. Its `agreement` is the share of equal choices in hands that
            training never saw.

    Raises:
        GuinoteError: The source cannot be read, or its records have both 2 and 4 players and
            `players` does not choose.
    """
    spec, given = spec_of("source", source), given_settings(settings)
    given |= {} if minutes is None else {"minutes": minutes}
    given |= {} if players is None else {"rules.players": players}
    given |= {} if player is None else {"teacher_name": of_type("player", player, str, "a name")}
    if holds_records(spec):
        recipe, own = "imitate-records", _settings_of_records(spec, given)
    else:
        agent = load(spec, 0)
        recipe = "imitate-search" if getattr(agent, "is_slow", False) else "imitate"
        own = (
            _table_of(agent.header.players, agent.header.decks) if isinstance(agent, Policy) else {}
        )
    if "rules.deck" in given or "mix.decks" in given:
        own = {name: own[name] for name in own if "deck" not in name}
    chosen = overridden(own, given | {"teacher": spec})
    return train(recipe, out, resume=resume, settings=chosen, actor=actor, report=report)


def _settings_of_records(path: str, given: Mapping[str, Any]) -> dict[str, Any]:
    hands: Counter[tuple[int, int]] = Counter()
    for record in records_to_copy(path, given.get("rules.players"), (), given.get("teacher_name")):
        hands[record.rules.players, record.rules.deck] += len(record.hands)
    sizes = {size for size, _ in hands}
    if len(sizes) > 1:
        raise GuinoteError(f"{path} holds hands of 2 and of 4 players: choose with --players")
    table = _table_of(sizes.pop(), sorted(deck for _, deck in hands))
    return table | {"steps": _STEPS_FOR_EACH_HAND * hands.total()}


def _table_of(players: int, decks: Sequence[int]) -> dict[str, Any]:
    deck = Rules.deck if Rules.deck in decks else decks[0]
    return {"rules.players": players, "rules.deck": deck, "mix.decks": list(decks)}
