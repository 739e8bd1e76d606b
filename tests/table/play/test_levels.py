import json
import re
from importlib.resources import files
from math import comb, exp, sqrt

import pytest

from guinote_agents import self_play
from guinote_env import Rules
from guinote_table.play.cpu import LEVELS
from guinote_table.play.openings import seats_in
from guinote_table.players import ratings
from guinote_table.store.matches import Player
from tests.support import ROOT


def test_the_levels_are_offered_in_place_of_random(ana):
    offered = [LEVELS[level] for level in ana.ask("GET", "about")["levels"] if level != "custom"]
    assert set(offered) > {"policy", *(f"policy:level={level}" for level in range(1, 5))}
    assert "random" not in offered


@pytest.mark.parametrize("level", ["level1", "easy"])
def test_a_ranked_match_is_played_and_recorded_at_its_level(ana, level):
    code = ana.open(others=[level], ranked=True)
    with ana.sit(code) as chair:
        chair.play_out()
    assert LEVELS[level] in ana.record(code).players


@pytest.mark.parametrize("language", ["en", "es"])
def test_every_level_has_a_name(language):
    words = json.loads((files("guinote_table") / f"static/words/{language}.json").read_bytes())
    assert set(words["level"]) > set(LEVELS)


@pytest.mark.parametrize(
    ("spec", "level"),
    [("policy:level=2", "level2"), ("policy:level=5", "hard"), ("random", "easy")],
)
def test_a_loaded_record_keeps_its_level(spec, level):
    (record,) = self_play(spec, Rules(players=2), 1, seed=0)
    assert seats_in(record, Player(1, None), False, 0)[1].level == level


def test_the_ratings_are_the_published_ladders():
    page = (ROOT / "docs" / "measurements.md").read_text().split("<!-- level_ratings -->")[1]
    rows = re.findall(r"level=(\d)` \| (-?\d+) .*? \| (-?\d+) ", page)
    names = {"5": "hard"}
    published = {names.get(n, f"level{n}"): {2: int(two), 4: int(four)} for n, two, four in rows}
    assert len(published) == 5 and published.items() <= ratings._CPU_ELO.items()
    assert ratings._CPU_ELO.keys() == LEVELS.keys()


@pytest.mark.parametrize("players", [2, 4])
def test_a_cpus_skill_predicts_its_matches(players, database):
    def first_to(wins, chance):
        return sum(
            comb(wins - 1 + lost, lost) * chance**wins * (1 - chance) ** lost
            for lost in range(wins)
        )

    rated = ratings.Ratings(database)
    for level, elo in ratings._CPU_ELO.items():
        hands = 1 / (1 + 10 ** (-elo[players] / 400))
        lead = players / 2 * (rated.cpu_skill(level, players) - rated.cpu_skill("medium", players))
        expected = 1 / (1 + exp(-lead / sqrt(players * 2**2 + 2 * (25 / 6) ** 2)))
        assert expected == pytest.approx(
            first_to(Rules.cotos, first_to(Rules.garras, hands)), abs=0.02
        )
