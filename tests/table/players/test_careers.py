from collections import Counter

import pytest

from guinote_env import Rules
from guinote_table.play.cpu import LEVELS
from guinote_table.play.stored_match import StoredMatch
from guinote_table.players.achievements import ACHIEVEMENTS, experience_for, level_at
from guinote_table.players.careers import Careers
from guinote_table.players.ratings import Ratings
from guinote_table.players.tallies import career_of, hand_figures, match_figures
from guinote_table.store.matches import Matches, Score, Seat, Terms
from tests.support import find
from tests.table.clients import SHORT, new_guest


def finish(match):
    while match.score.winner is None:
        if match.games[-1].to_move is None:
            match.deal()
        match.apply(match.games[-1].legal_actions()[0])
        yield from match.awards.get(0, [])


def test_matches_give_records_ratings_and_each_achievement_once(database):
    careers, ratings = Careers(database), Ratings(database)
    ana, blas = new_guest(database), new_guest(database)
    awarded, games, cotos, winners = [], [], 0, []
    for _ in range(6):
        before = careers.profile(ana)["rating"] or 0
        terms = Terms(Rules(players=2, garras=2), ranked=True)
        match = StoredMatch.create(database, terms, [Seat(ana), Seat(blas)])
        awarded += finish(match)
        after = careers.profile(ana)["rating"]
        assert (after > before) == (match.score.winner == 0)
        assert match.rating_change(0) == pytest.approx((after, after - before))
        games, cotos = games + match.games, cotos + match.score.cotos[0]
        winners.append(match.score.winner)
    profile = careers.profile(ana)
    streaks = "".join(str(game.winner) for game in games).split("1")
    assert profile["tallies"].items() >= {
        ("hands", len(games)),
        ("hands_won", sum(map(len, streaks))),
        ("best_hand_streak", max(map(len, streaks))),
        ("best_score", max(game.points[0] for game in games)),
        ("cotos_won", cotos),
        ("matches_won", winners.count(0)),
    }
    earned = [each["name"] for each in profile["achievements"] if each["earned"]]
    assert sorted(awarded) == sorted(earned) != []
    assert profile["experience"] == sum(ACHIEVEMENTS[name].experience for name in awarded)
    assert ratings.ranking()[profile["place"] - 1]["rating"] == profile["rating"]
    assert len({tuple(game.deals[0]) for game in games}) == len(games)


def figures(database, player, *names):
    tallies = Careers(database).profile(player)["tallies"]
    return [tallies[name] for name in names]


def give_streaks(database, player):
    with database:
        Careers(database).add(player, Counter(hand_streak=4, match_streak=2))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("rules", [Rules(**SHORT), Rules(), Rules(garras=5, cotos=5)], ids=str)
def test_giving_up_is_a_lost_match_and_always_lowers_a_rating(database, level, rules):
    ana, rating = new_guest(database), 0
    seats = [Seat(ana), *[Seat(level=level)] * (rules.players - 1)]
    give_streaks(database, ana)
    assert StoredMatch.create(database, Terms(rules), seats).leave(0) is None
    assert Ratings(database).ranking() == []
    for _ in range(10):
        after, change = StoredMatch.create(database, Terms(rules, ranked=True), seats).leave(0)
        assert after - rating == pytest.approx(change)
        assert rating > (rating := after)
    names = "matches", "matches_won", "ranked", "hand_streak", "match_streak"
    assert figures(database, ana, *names) == [11, 0, 10, 0, 0]


@pytest.mark.parametrize("ranked", [False, True])
def test_whoever_stays_wins_and_deleting_the_match_costs_him_nothing(database, ranked):
    ana, blas = (new_guest(database) for _ in range(2))
    give_streaks(database, ana)
    code = StoredMatch.create(database, Terms(Rules(**SHORT), ranked), [Seat(ana), Seat(blas)]).code
    StoredMatch(database, code).leave(1)
    (listed,), match = Matches(database).listing(ana), StoredMatch(database, code)
    assert (match.score, listed["has_news"]) == (Score(winner=0, given_up_by=1), True)
    assert (match.seats, Matches(database).listing(blas)) == ([Seat(ana), Seat(blas)], [])
    assert not ranked or match.rating_change(0).change > 0 > match.rating_change(1).change
    match.leave(1), match.leave(0)
    names = "matches", "matches_won", "won_ranked", "hand_streak", "match_streak"
    assert figures(database, ana, *names) == [1, 1, ranked, 4, 3]
    assert figures(database, blas, *names) == [1, 0, 0, 0, 0]


def test_a_partner_plays_on_with_a_cpu_and_each_match_counts_once(database):
    people = [new_guest(database) for _ in range(4)]
    terms = Terms(Rules(garras=1, cotos=1), ranked=True)
    match = StoredMatch.create(database, terms, list(map(Seat, people)))
    assert match.leave(2).change < 0
    assert (match.is_over, match.seats[2]) == (False, Seat(level="medium"))
    list(finish(match))
    assert [figures(database, each, "matches", "ranked") for each in people] == [[1, 1]] * 4


@pytest.mark.parametrize(
    ("history", "streak", "best"),
    [("WWllllmW", 1, 2), ("llllWWmW", 3, 3), ("WwLwm", 1, 2), ("WlWm", 1, 1), ("wWwm", 3, 3)],
)
def test_streaks_follow_the_order_of_time_when_a_guest_logs_in(database, history, streak, best):
    """Capitals are the account's wins and losses, and at `m` the guest logs in."""
    careers, player, guest = Careers(database), new_guest(database), new_guest(database)
    for letter in history:
        score = Score(winner=int(letter in "Ll"))
        if letter == "m":
            careers.merge(guest, player)
        else:
            result = match_figures(Terms(Rules(players=2)), [Seat(), Seat()], 0, score)
            careers.add(player if letter.isupper() else guest, result)
    names = "matches", "match_streak", "best_match_streak"
    assert figures(database, player, *names) == [len(history) - 1, streak, best]
    earned = {each["name"] for each in careers.profile(player)["achievements"] if each["earned"]}
    assert ("match_streak" in earned) == (best == 3)


def test_the_widest_win_is_a_hand_that_was_won():
    game = find(Rules(), lambda game: game.winner == 1 and game.points[0] > game.points[1])
    assert hand_figures(game, 0, Score(garras=(0, 1)))["best_margin"] == 0


def test_tied_players_share_a_place_and_each_sees_his_own(database):
    people, ratings = [new_guest(database) for _ in range(104)], Ratings(database)
    for number, player in enumerate(people):
        database.execute("UPDATE players SET rating = ? WHERE id = ?", [-(number // 2), player.id])
        Careers(database).add(player, Counter(ranked=1))
    places = [row["place"] for row in ratings.ranking(people[3])]
    assert (places[:5], len(places)) == ([1, 1, 3, 3, 5], 100)
    assert places == [Careers(database).profile(each)["place"] for each in people[:100]]
    last = ratings.ranking(people[103])[100]
    assert (last["id"], last["place"]) == (people[103].id, 103)


def test_every_achievement_has_a_tally_that_play_can_raise():
    def wins_everything(game):
        history = game.view(0).history if game.winner == 0 else []
        return {event.seat % 2 for event in history if event.kind == "trick"} == {0}

    def has(kind, is_wanted=lambda game, event: True):
        return lambda game: (
            game.winner == 0
            and any(
                (each.kind, each.seat) == (kind, 0) and is_wanted(game, each)
                for each in game.view(0).history
            )
        )

    results, rules = [], Rules(deck=36)
    for condition in (
        has("exchange"),
        has("declare"),
        has("sing", lambda game, event: not game.vuelta and event.suit == game.trump),
        has("sing", lambda game, event: not game.vuelta and event.suit != game.trump),
        wins_everything,
    ):
        results.append(hand_figures(find(rules, condition), 0, Score(cotos=(1, 0))))
    for deck, level in [(36, "medium"), (48, "hard"), (40, "expert"), (40, None)]:
        terms = Terms(Rules(deck=deck), ranked=True)
        results.append(match_figures(terms, [Seat(), Seat(level=level)], 0, Score(winner=0)))
    tallies = career_of(results)
    assert {each.tally for each in ACHIEVEMENTS.values()} - {"best_comeback"} <= set(+tallies)
    assert len(ACHIEVEMENTS) >= 25
    for level in range(2, 30):
        assert [level_at(experience_for(level) + more) for more in (-1, 0)] == [level - 1, level]
