import json
import re

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from guinote_agents import Totals, load, review, review_player, self_play
from guinote_agents.analysis.appraisal import Appraisal, Option, measure
from guinote_agents.analysis.marking import quick_verdict
from guinote_agents.analysis.reasons import effects_in, reasons_for
from guinote_agents.analysis.reviewing import choices_in
from guinote_agents.analysis.totals import kind_of, phase_of, seats_of
from guinote_agents.analysis.verdicts import HandReview, Verdict
from guinote_agents.search.vuelta import vuelta_chances
from guinote_cli.localised import help_texts
from guinote_cli.main import app
from guinote_cli.options import SPEC
from guinote_env import Decision, Game, GuinoteError, Record, Rules, read_records
from guinote_env.text.names import action_number
from tests.cli.running import guinote
from tests.support import game_with, play

TWO = Rules(players=2)
# She throws the Tres of trumps under the As.
THROWN = "Jugadores: Inés <b>, Luis\nPinta 5O\nLlevo 3O 2C 2E 4B 4C 5C\n1O 3O, robo 6B\n"
POINTS = {"1": 11, "3": 10, "12": 4, "10": 3, "11": 2}


def effects_by_events(game, view):
    """The plain reference."""
    side, found = view.seat % 2, dict.fromkeys(["cantes", "their_cantes"], 0)
    events, cards = game.view(view.seat).history[len(view.history) :], list(view.trick)
    tricks = [each.seat % 2 == side for each in events if each.kind == "trick"]
    cards += [each.card for each in events if each.kind == "play"]
    at_stake = sum(POINTS.get(card[:-1], 0) for card in cards[: view.rules.players])
    for each in events:
        if each.kind == "sing":
            key = "cantes" if each.seat % 2 == side else "their_cantes"
            found[key] += 40 if each.suit == view.trump else 20
    found |= {"trick": tricks[0], "given": 0 if tricks[0] else at_stake}
    return found | {"last_trick": tricks[-1], "points": game.points[side]}


@pytest.mark.parametrize("players", [2, 4])
def test_reasons_come_from_the_lines_that_gave_the_chances(players):
    (record,), sung = self_play("random", Rules(players=players), 1, seed=4), 0
    for each in [one for one in choices_in(record, None) if not one.view.vuelta][1::6]:
        view, action = each.view, action_number(each.action)
        trial = measure(view, load("policy"), 6, 0)
        ends = trial.play_to_the_end(action)
        effects, values = effects_in(ends, view), []
        for row in range(len(ends)):
            game = Game._of(ends, row)
            assert {kind: effects[kind][row] for kind in effects} == effects_by_events(game, view)
            side = game.to_move % 2 if game.winner is None else game.winner
            points = game.points[side], game.points[1 - side]
            chance = vuelta_chances(players, 40)[points] if game.winner is None else 1
            values.append(chance if side == view.seat % 2 else 1 - chance)
        assert np.mean(values) == pytest.approx(trial.chance(action).mean)
        sung += effects["cantes"].sum() * effects["their_cantes"].sum()
    assert sung


def test_a_mistake_says_what_the_better_card_changes():
    view = play(game_with(["1O 5E 4E 5B 6B 7B", "10O 12O 2C 2E 4B"], "5O"), "1O").view(1)
    verdict = quick_verdict(Decision(0, 1, view, "12O"), load("policy"))
    reasons = {each.kind: each for each in verdict.reasons}
    assert (reasons["given"].best, reasons["given"].played) == (11, 15)
    assert reasons["cantes"].best > reasons["cantes"].played + 25
    assert "trick" not in reasons
    assert "  - points that the rivals take in this trick: 11, not 15" in verdict.lines()


def test_cards_that_differ_in_nothing_get_no_reasons():
    view, policy = game_with(["2C 2E 4C 4E 5C 5E", ""], "5O").view(0), load("policy")
    trials = [measure(view, policy, 12, seed) for seed in range(8)]
    assert sum(bool(reasons_for(each, view, "2C", "2E")) for each in trials) <= 1


def judged(view, action, best, loss=0.0):
    options = {best: Option(0.5, 0, 0, 0, 1), action: Option(0.5 - loss, 0, loss, 0, 0)}
    return Verdict(0, view, action, Appraisal(options, best))


def test_a_decision_has_one_phase_and_one_kind():
    game = game_with(["1E 10C 12C 7O 2B", "2E"], "1O")
    assert kind_of(judged(game.view(0), "1E", "2B")) == "lead"
    assert kind_of(judged(play(game, "1E").view(1), "2E", "2E")) == "follow"
    view = play(game, "2E").view(0)
    pairs = [("2B", "sing C"), ("sing C", "2B"), ("2B", "exchange"), ("2B", "12C")]
    assert [kind_of(judged(view, *pair)) for pair in pairs] == [
        "cante",
        "cante",
        "exchange",
        "lead",
    ]
    (record,) = self_play("heuristic", TWO, 1)
    leads = [each for each in record.decisions() if each.view.trick and not each.view.vuelta]
    phases = [phase_of(each.view) for each in leads]
    assert phases == ["early"] * 7 + ["late"] * 7 + ["arrastre"] * 6
    assert kind_of(judged(leads[-1].view, leads[-1].action, leads[-1].action)) == "arrastre"


def totals_of(losses, views):
    totals = Totals("Ana")
    for number, (loss, view) in enumerate(zip(losses, views, strict=False)):
        verdict = judged(view, *view.legal_actions[:2], loss)
        totals.add(number, 0, [HandReview(0, None, (0, 0), (verdict,))], [loss])
    return totals


def test_totals_add_up_count_a_hand_once_and_name_the_three_costliest():
    views = [Game(TWO, seed).view(0) for seed in (0, 1, 2, 3, 4, 4)]
    totals = totals_of([0.1, 0.01, 0.3, 0.2, 0.09, 0.9], views)
    assert (totals.hands, totals.loss.decisions) == (5, 5)
    assert totals.loss == totals.by_kind["lead"] == totals.by_phase["early"]
    assert totals.loss.mean == pytest.approx(0.14)
    assert [each.record for each in totals.costliest] == [2, 3, 0]
    assert totals_of([0.1], views).loss.margin is None


def test_the_interval_covers_a_loss_that_comes_from_rare_mistakes():
    rng, views = np.random.default_rng(0), [Game(TWO, seed).view(0) for seed in range(8)]
    samples = rng.exponential(0.15, (150, 8)) * (rng.random((150, 8)) < 0.15)
    losses = [totals_of(each, views).loss for each in samples]
    assert np.mean([abs(each.mean - 0.15**2) <= each.margin for each in losses]) >= 0.95


def test_a_player_is_found_only_where_his_cards_are_known():
    full = Record(Game(), ["Inés", "Luis", "ines", "Eva"])
    assert seats_of("INES", full) == [0, 2]
    assert (seats_of("Inés", full.one_seat(2)), seats_of("Inés", full.one_seat(1))) == ([2], [])
    assert seats_of("Inés", Record(Game().view(3))) == [3]
    with pytest.raises(GuinoteError, match=r"cards of 'Ana'.*'Inés', 'Luis'"):
        review_player(full, "Ana")


def test_a_typed_hand_is_reviewed_and_totalled_in_spanish(tmp_path):
    hands, page = tmp_path / "manos.txt", tmp_path / "repaso.html"
    hands.write_text(THROWN + THROWN.replace("Inés", "Eva") + THROWN.replace("2C", "6C"), "utf-8")
    line = ["analyze", str(hands), "--player", "ines <b>", "--worlds", "24"]
    text = CliRunner().invoke(app, [*line, "--language", "es", "--html", str(page)]).stdout
    assert re.findall(r"^Partida (\d)", text, re.MULTILINE) == ["1", "3"]
    for shown in (text, page.read_text("utf-8")):
        assert "tantos para los contrarios en esta baza: 11, y no 21" in shown
        assert re.search(r"pierde \d+,\d ± \d+,\d puntos de probabilidad por mano. Manos: 2", shown)
        words = re.sub(r"<style>.*</style>|<[^>]*>", " ", shown, flags=re.DOTALL).lower().split()
        assert not {"the", "seat", "trick", "side", "loss", "hand", "blunder"} & set(words)
    assert 'lang="es"' in shown
    assert "<b>" not in shown
    last = json.loads(CliRunner().invoke(app, [*line, "--json"]).stdout.splitlines()[-1])
    assert last == json.loads(json.dumps(review_player(hands, "ines <b>", worlds=24).to_dict()))
    assert last["by_kind"]["follow"] == last["loss"]
    first = review(next(read_records(hands)), worlds=24).hands[0].mistakes[0]
    assert first.played.loss in [each["loss"] for each in last["costliest"]]


def test_convert_goes_there_and_back(tmp_path):
    records = list(self_play("heuristic", Rules(), 2))
    (path := tmp_path / "games").write_text("\n".join(each.to_json() for each in records))
    for flags, start in (
        (["--language", "es", "--seat", "1"], "Guiñote 1\nJug"),
        (["--json"], "{"),
    ):
        path.write_bytes(CliRunner().invoke(app, ["convert", str(path), *flags]).stdout_bytes)
        assert path.read_text("utf-8").startswith(start)
        assert list(read_records(path)) == [each.one_seat(1) for each in records]


def test_help_follows_the_locale_and_all_of_it_is_translated(monkeypatch):
    group, texts = typer.main.get_command(app), set()
    for command in (group, *group.commands.values()):
        texts.add(command.help)
        for each in command.params:
            texts |= {each.help, each.show_default, each.rich_help_panel}
    parts = {
        part.strip() for text in texts if isinstance(text, str) for part in text.partition(SPEC)
    }
    assert {part for part in parts if " " in part} - set(help_texts("es")) == set()
    monkeypatch.setenv("LANGUAGE", "es_ES")
    shown = guinote("analyze", "--help", without=("numba",)).stdout
    for words in ("Uso:", "Opciones", "Repasa solo este asiento", "[obligatorio]", "esta ayuda"):
        assert words in shown
