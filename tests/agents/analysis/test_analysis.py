import json
import re
import tracemalloc
from html.parser import HTMLParser
from statistics import fmean

import numpy as np
import pytest

from guinote_agents import Study, advise, appraise, evaluate, load, review, self_play
from guinote_agents.analysis.appraisal import (
    CONFIRMING,
    FEWEST_WORLDS,
    chance_in,
    gain_in,
    measure,
    trial_of,
)
from guinote_agents.analysis.marking import quick_hint, quick_verdict, verdict_on
from guinote_agents.analysis.report import write_report
from guinote_agents.analysis.reviewing import choices_in
from guinote_agents.analysis.shares import Repeats, Share
from guinote_agents.arena.intervals import proportion_interval
from guinote_agents.search.expert import ExpertAgent
from guinote_env import Decision, Game, GuinoteError, Record, Rules, read_records, record_tables
from guinote_env.text.names import action_number
from tests.support import find, game_with, play

TWO = Rules(players=2)


@pytest.fixture(scope="module")
def lopsided():
    """`policy` in seat 0, and `random` in seat 1."""
    game, agents = Game(TWO, 12), (load("policy"), load("random", 0))
    while game.to_move is not None:
        game.apply(agents[game.to_move].act(game.view(game.to_move)))
    return Record(game, ["<script>alert(1)</script>", "=b\x1b[2J"])


@pytest.fixture(scope="module")
def reviewed(lopsided):
    return review(lopsided, worlds=48)


def test_eval_records_every_game_alike_with_any_workers(tmp_path):
    for workers in (1, 3):
        path = tmp_path / str(workers)
        rules = Rules(garras=2, cotos=1)
        result = evaluate(
            "heuristic+random", "random", rules, 9, matches=2, workers=workers, record=path
        )
    assert (tmp_path / "1").read_bytes() == path.read_bytes()
    records = list(read_records(path))
    assert [each.is_match for each in records] == [False] * 18 + [True] * 4
    won = [each.players[each.winner] == "heuristic-v1" for each in records]
    assert won[:18] == [hand for deal in result.per_deal() for hand in deal["won"]]
    assert sum(won[18:]) == 4 * result.match_win_rate
    assert records[0].hands[0].deals == records[1].hands[0].deals


def test_an_open_ending_is_appraised_exactly():
    def chance(game, side):
        if game.to_move is None:
            return float(game.winner == side)
        following = [game.copy() for _ in game.legal_actions()]
        for each, action in zip(following, game.legal_actions(), strict=True):
            each.apply(action)
        return (max if game.to_move == side else min)(chance(each, side) for each in following)

    def outcomes(game):
        found = {}
        for action in game.legal_actions():
            (after := game.copy()).apply(action)
            found[action] = chance(after, game.to_move)
        return found

    def matters(game):
        is_late = game.vuelta and game.to_move is not None and len(game.view(0).hand) <= 3
        return is_late and len(set(outcomes(game).values())) == 2

    game = find(TWO, matters)
    appraisal = appraise(game.view(game.to_move))
    assert appraisal.chances == outcomes(game)
    assert {option.margin for option in appraisal.options.values()} == {0}
    assert appraisal.chances[appraisal.best] == 1


@pytest.mark.parametrize("players", [2, 4])
def test_margins_cover_what_many_other_worlds_give(players):
    """With four players it is a position where weighing leaves few different worlds."""

    def figures(worlds, key):
        trial = trial_of(view, policy, worlds, key, list(map(action_number, pair)))
        return chance_in(trial, pair[1]), gain_in(trial, *pair)

    choices = choices_in(list(self_play("policy", Rules(players=players), 4, 5))[3], None)
    view, policy = choices[21 % len(choices)].view, load("policy")
    pair = view.legal_actions[:2]
    truth = np.array(figures(1500, 999))[:, 0]
    means, margins = np.array([figures(FEWEST_WORLDS, key) for key in range(40)]).T
    assert ((abs(means - truth[:, None]) <= margins).mean(axis=1) >= 0.875).all()  # 35 of 40
    assert np.median(margins) < 0.2


def test_chances_late_in_the_draw_are_no_more_hopeful_than_self_play_is():
    """The policy's own estimate was learnt from results. Plain worlds are 6 points above it."""
    policy, excess = load("policy"), []
    for seed, record in enumerate(self_play("policy", TWO, 120, seed=3)):
        for each in record.decisions():
            view = each.view
            if view.stock == 8 and not view.vuelta and len(view.trick) == seed % 2:
                action = action_number(each.action)
                chance = trial_of(view, policy, 32, seed, [action]).chance(action).mean
                excess.append(chance - policy.win_chance(view))
                break
    assert len(excess) > 100
    assert abs(fmean(excess)) < 0.025


def test_a_loss_is_the_gap_between_two_chances():
    view = find(TWO, lambda game: game.stock == 4 and game.to_move == 0).view(0)
    appraisal = appraise(view, worlds=30)
    gaps = [appraisal.chances[appraisal.best] - each for each in appraisal.chances.values()]
    assert max(gaps) > 0
    assert [each.loss for each in appraisal.options.values()] == pytest.approx(gaps)


@pytest.mark.parametrize("players", [2, 4])
def test_hint_advice_and_review_agree_and_nothing_is_clearly_better(players):
    policy, game, hints = load("policy"), Game(Rules(players=players), 5), {}
    while game.to_move is not None:
        view = game.view(game.to_move)
        if view.seat == 0:
            hints[view] = quick_hint(view, policy)
        game.apply(hints.get(view) or policy.act(view))
    (hand,) = review(game.view(0), worlds=FEWEST_WORLDS).hands
    assert not hand.mistakes
    for verdict in hand.verdicts:
        assert verdict.appraisal.best == hints[verdict.view]
        assert all(each.loss >= -each.loss_margin for each in verdict.appraisal.options.values())
    view = next(each.view for each in hand.verdicts if each.view.stock <= 4)
    advice, appraisal = advise(view), appraise(view)
    assert (advice.action, advice.chances) == (appraisal.best, appraisal.chances)


def measured(view, *how):
    trial = measure(view, load("policy"), *how)
    return {action: trial.chance(action_number(action)).mean for action in view.legal_actions}


def test_chances_are_as_measured_even_above_the_best_actions():
    view = game_with(["2C 2E 4C 4E 5C 5E", ""], "5O").view(0)
    appraisals = [appraise(view, worlds=8, seed=seed) for seed in range(3)]
    assert [each.chances for each in appraisals] == [measured(view, 8, seed) for seed in range(3)]
    assert min(option.loss for each in appraisals for option in each.options.values()) < 0


def test_an_action_that_is_clearly_better_than_the_experts_is_the_best(monkeypatch):
    view = play(game_with(["1O 5E 4E 5B 6B 7B", "3O 2C 2E 4B"], "5O"), "1O").view(1)
    policy = load("policy")
    monkeypatch.setattr(ExpertAgent, "_search", lambda *_: np.array([action_number("3O")]))
    assert load("expert").act(view) == "3O"
    hint = quick_hint(view, policy)
    assert "3O" not in (hint, advise(view).action)
    verdict = quick_verdict(Decision(0, 1, view, "3O"), policy)
    assert (verdict.appraisal.best, bool(verdict.mark)) == (hint, True)
    assert verdict.appraisal.chances == measured(view, 3 * FEWEST_WORLDS, 0, CONFIRMING)


def test_a_loss_that_was_luck_is_not_marked():
    """Between two cards that differ in nothing, any loss is noise."""
    view, policy = game_with(["2C 2E 4C 4E 5C 5E", ""], "5O").view(0), load("policy")
    best = appraise(view, worlds=2).best
    twin = best.translate(str.maketrans("CE", "EC"))
    for seed in range(500):
        first = appraise(view, worlds=8, seed=seed).options[twin]
        if first.loss > first.loss_margin:
            break
    assert first.loss > first.loss_margin
    assert verdict_on(Decision(0, 0, view, twin), policy, 8, seed).mark is None


def test_a_quick_verdict_gives_the_same_marks(lopsided):
    policy, marks = load("policy"), []
    for each in choices_in(lopsided, 1)[4:10]:
        quick, whole = quick_verdict(each, policy), verdict_on(each, policy, FEWEST_WORLDS, 0)
        assert quick == whole or (quick.mark, whole.mark) == (None, None)
        marks.append(quick.mark)
    assert None in marks
    assert any(marks)


def test_the_deal_of_four_players_is_worth_both_partners_cards():
    strong, weak = "1O 3O 12O 10O 1C 1E", "2C 4C 2E 4E 2B 4B"
    for hands in ([strong, "", weak, ""], [weak, "", strong, ""]):
        game = game_with(hands, "5O")
        game.apply(game.legal_actions()[0])
        ours, theirs = (review(game, seat, worlds=100).hands[0].account for seat in (0, 1))
        assert ours.deal > 0.35
        assert theirs.deal < ours.deal


def test_a_review_blames_the_random_player_and_its_account_adds_up(reviewed):
    (hand,), marks = reviewed.hands, reviewed.marks()
    faults = [sum(marks[seat].values()) - marks[seat]["decisions"] for seat in (0, 1)]
    assert faults[1] > faults[0]
    assert hand.account.their_play > -hand.account.our_play
    assert 0.5 + sum(hand.account[:4]) == pytest.approx(1 - hand.winner)
    for verdict in hand.verdicts:
        assert list(verdict.appraisal.options) == verdict.view.legal_actions
    assert "\x1b" not in str(reviewed)


def test_a_verdict_depends_only_on_what_the_seat_knew(lopsided, reviewed):
    alone = review(lopsided.one_seat(1), worlds=48, workers=1).hands[0].verdicts
    assert list(alone) == [each for each in reviewed.hands[0].verdicts if each.view.seat == 1]
    json.dumps(reviewed.to_dict(), allow_nan=False)


def test_the_report_is_one_file_in_which_names_stay_text(reviewed, tmp_path):
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.append((tag, dict(attributes)))

    found = []
    reviewed.write_html(tmp_path / "review.html")
    page = (tmp_path / "review.html").read_text("utf-8")
    Tags().feed(page)
    tags = [tag for tag, _ in found]
    assert "script" not in tags
    assert tags.count("details") == len(reviewed.hands[0].verdicts)
    defined = {f"#{attributes['id']}" for _, attributes in found if "id" in attributes}
    assert set(re.findall(r'(?:href|src)="(.*?)"', page)) <= defined


def test_a_study_counts_what_the_tables_hold():
    records = list(self_play("heuristic", Rules(), 400, seed=2))
    assert records[:5] == list(self_play("heuristic", Rules(), 5, seed=2))
    study, hands = Study(records), record_tables(records).hands
    worth = study.worth()
    assert worth.loc["leads first", "won"] == (hands["winner"] == hands["leader"] % 2).mean()
    sang = hands.dropna(subset="forty_by")
    assert worth.loc["sings the 40", "won"] == (sang["winner"] == sang["forty_by"] % 2).mean()
    aces = [
        seat % 2 == hand["winner"]
        for _, hand in hands.iterrows()
        for seat in range(4)
        if f"1{hand['trump']}" in hand[f"cards_{seat}"].split(",")
    ]
    assert worth.loc["is dealt the As of trumps"].tolist()[:2] == [len(aces), sum(aces) / len(aces)]
    assert study.vueltas()["share"].item() == hands["vuelta"].mean()
    assert set(study.agreement()["as advised"]) == {1}
    assert study.departures().empty
    assert len(study.plot_worth().axes[0].get_yticklabels()) == len(worth)


def test_a_study_shows_where_a_player_departs_from_the_advice():
    study = Study(self_play("random", TWO, 50))
    view, advised, played = study.example(0)
    assert load("heuristic").act(view) == advised != played
    first = study.departures().iloc[0]
    assert first["played"].startswith("trump") == played.endswith(view.trump)
    assert first["stage"].startswith("leading") == (not view.trick)
    with pytest.raises(GuinoteError, match="one-seat"):
        Study(Record(Game().view(0)))


def test_a_study_counts_a_game_once_however_often_it_was_written(tmp_path):
    evaluate("heuristic", "heuristic", TWO, 300, record=tmp_path / "mirror")
    games = list(read_records(tmp_path / "mirror"))
    assert len(games) == len(set(games)) == 300
    twice = [games[0], *(Record(each.hands[0], [name, "b"]) for each in games[1:] for name in "ac")]
    once, doubled = Study(games), Study([games[0], *twice])
    assert once.hands == doubled.hands == Study(twice).hands == 300
    for table in ("worth", "vueltas", "agreement"):
        assert np.allclose(getattr(once, table)(), getattr(doubled, table)())


def test_a_study_knows_a_deal_wherever_it_comes_again():
    first, second = (list(self_play(agent, TWO, 300)) for agent in ("heuristic", "random"))
    once, twice = Study(first), Study(first * 2)
    assert twice.hands == 300
    assert np.allclose(once.worth(), twice.worth())
    paired = [each for pair in zip(first, second, strict=True) for each in pair]
    assert np.allclose(Study(first + second).worth(), Study(paired).worth())


@pytest.mark.parametrize("deals", [20, 200])
def test_a_studys_interval_covers_the_truth_95_times_in_100(deals):
    rng, covered = np.random.default_rng(0), []
    repeats, every = Repeats(np.arange(deals), np.ones(deals, bool)), np.ones(deals, bool)
    for _ in range(1000):
        share, chances = Share(), rng.beta(0.3, 0.7, deals)  # mostly the cards decide
        for _ in range(4):
            share.add(repeats, every, rng.random(deals) < chances)
        _, low, high = share.with_interval()
        covered.append(low <= 0.3 <= high)
    assert 0.93 < np.mean(covered) < 0.975


def test_a_studys_interval_allows_for_the_two_hands_of_a_deal(tmp_path):
    evaluate("policy", "heuristic", TWO, 300, record=tmp_path / "games")
    vueltas = record_tables(tmp_path / "games").hands["vuelta"].to_numpy()
    low, high = Study(tmp_path / "games").vueltas().iloc[0, 2:]
    assert (low, high) == pytest.approx(
        proportion_interval(vueltas.reshape(-1, 2).mean(axis=1)), abs=0.004
    )
    assert high - low > np.diff(proportion_interval(vueltas)).item()


def test_a_report_holds_one_review_at_a_time(reviewed, tmp_path):
    def peak(count):
        tracemalloc.start()
        write_report(tmp_path / "report.html", [reviewed] * count)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(6) < 1.5 * peak(1)
    page = (tmp_path / "report.html").read_text()
    assert set(re.findall(r'href="#([\w-]+)"', page)) <= set(re.findall(r' id="([\w-]+)"', page))
