"""Going through a record, decision by decision."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from guinote_agents.analysis.appraisal import WORLDS
from guinote_agents.analysis.dealt import chance_of_deal
from guinote_agents.analysis.marking import fresh_loss, verdict_on
from guinote_agents.analysis.report import Review
from guinote_agents.analysis.totals import Totals, seats_of
from guinote_agents.analysis.verdicts import HandReview, Verdict
from guinote_agents.parallel.pools import in_order
from guinote_agents.policy.shipped import AnyPolicy
from guinote_agents.search.baselines import MAX_BUDGET
from guinote_agents.specs import PolicySource, policy_from
from guinote_env import Decision, Game, GuinoteError, Match, Record, View
from guinote_env.lowlevel import derive
from guinote_env.records.storage import Source, records_in
from guinote_env.support.errors import brief, callback, of_type, whole_number
from guinote_env.support.folders import public_name
from guinote_env.support.seeds import key_from
from guinote_env.support.stopping import thread_pool
from guinote_env.support.threads import thread_count
from guinote_env.text.language import tr

_MOST_NAMES = 20  # that a hint lists


def choices_in(record: Record, seat: int | None) -> list[Decision]:
    return [each for each in record.decisions(seat) if len(each.view.legal_actions) > 1]


def review(
    source: Record | Game | Match | View,
    seat: int | None = None,
    *,
    policy: PolicySource = "policy",
    worlds: int = WORLDS,
    seed: int = 0,
    workers: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> Review:
    """Appraise each decision of a hand or a match, and mark the mistakes.

    A decision is judged only by what its player could see. Forced turns are left out.

    Args:
        source: What was played.
        seat: Whose decisions. By default those of every seat whose cards are known.
        policy: How every seat is assumed to play on, as in `appraise`.
        worlds: How many guesses at the hidden cards to play out for a decision.
        seed: Decides those guesses.
        workers: How many threads to use. By default one for each core.
        progress: Called with 1 as each decision is done.

    Returns:
        A verdict on each decision.

    Raises:
        GuinoteError: The record lacks that seat's cards, or the policy is not for its table.

    Examples:
        >>> from guinote_agents import review, self_play
        >>> record = next(self_play("random", hands=1))
        >>> result = review(record, seat=0, worlds=16)
        >>> list(result.marks()[0])
        ['decisions', 'blunder', 'mistake', 'inaccuracy']
        >>> result.write_html("review.html")
    """
    record = source if isinstance(source, Record) else Record(source)
    judge, seed, workers = policy_from(policy), key_from(seed), thread_count("workers", workers)
    worlds = whole_number("worlds", worlds, 2, MAX_BUDGET)
    decisions, seat = choices_in(record, seat), record.seat if seat is None else seat

    def weigh(each: Decision) -> tuple[int, Verdict]:
        return each.hand, verdict_on(each, judge, worlds, seed)

    games, report = record.hands, callback("progress", progress)
    verdicts: list[list[Verdict]] = [[] for _ in games]
    with thread_pool(workers) as pool:
        for hand, verdict in in_order(pool, weigh, decisions, 4 * workers):
            verdicts[hand].append(verdict)
            report(1)
    side = (seat or 0) % 2
    hands = []
    for number, (game, found) in enumerate(zip(games, verdicts, strict=True)):
        dealt = None
        if isinstance(game, Game) and game.rules.players == 4:
            dealt = chance_of_deal(game, side, judge, worlds, derive(seed, number))
        hands.append(HandReview(side, game.winner, game.points, tuple(found), dealt))
    return Review(record, tuple(hands), side, public_name(judge.name), worlds, seed)


def records_of(player: str, records: Iterable[Record]) -> Iterator[tuple[int, Record]]:
    """Those that know his cards, with their places. Raises at the end if there are none."""
    names, is_found = dict[str, None](), False
    for number, record in enumerate(records):
        if seats_of(player, record):
            is_found = True
            yield number, record
        elif len(names) < _MOST_NAMES:
            known = record.players if record.seat is None else [record.players[record.seat]]
            names |= dict.fromkeys(known)
    if not is_found:
        message = "no record has the cards of {player}. Those of these players are there: {names}"
        raise GuinoteError(
            tr(message, player=brief(player), names=", ".join(map(brief, names)) or "-")
        )


def review_into(
    totals: Totals, number: int, record: Record, policy: AnyPolicy, **options: Any
) -> list[Review]:
    """Review each seat of his in the record of that number, and count its hands."""
    seats = seats_of(totals.player, record)
    reviews = [review(record, seat, policy=policy, **options) for seat in seats]
    loss_of = partial(fresh_loss, policy=policy, worlds=reviews[0].worlds, seed=reviews[0].seed)
    with thread_pool(thread_count("workers", options["workers"])) as pool:
        for hand, his in enumerate(zip(*(each.hands for each in reviews), strict=True)):
            losses = pool.map(loss_of, [verdict for each in his for verdict in each.verdicts])
            totals.add(number, hand, his, list(losses))
    return reviews


def review_player(
    source: Source,
    player: str,
    *,
    policy: PolicySource = "policy",
    worlds: int = WORLDS,
    seed: int = 0,
    workers: int | None = None,
) -> Totals:
    """Review all of one player's hands, and total what he loses.

    Args:
        source: A file of records, a record, or several.
        player: His name in them. One-seat records without names count as his.
        policy: Who plays the worlds out, as for `review`.
        worlds: In how many each action is tried.
        seed: Decides those worlds.
        workers: Threads to use, by default one for each core.

    Returns:
        His loss in a hand by phase and by kind of decision, and his costliest hands.
    """
    totals, judge = Totals(of_type("player", player, str, "a name")), policy_from(policy)
    for number, record in records_of(player, records_in(source)):
        review_into(totals, number, record, policy=judge, worlds=worlds, seed=seed, workers=workers)
    return totals
