"""What the page says and asks, and that it fits a phone."""

import itertools
import re

import pytest
from playwright.sync_api import expect

from guinote_env import Game, Match, Record, Rules
from tests.support import ROOT, find, game_with, play
from tests.table.clients import SHORT
from tests.table.pages import DESKTOP, PHONE, SIDEWAYS, choose, step, table_of

# Whatever covers a card that lies face up, and any scoreboard that overflows.
COVERED = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const covers = all(".plate, .controls button, .prompt, .chip, .stock-label");
  const cards = all('.card:not([data-card="back"])');
  const meet = (...pair) => {
    const [a, b] = pair.map((each) => each.getBoundingClientRect());
    const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
    return Math.min(across, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top)) > 8;
  };
  const over = (card) => [...covers, ...(card.matches(".face-up") ? cards : [])]
    .filter((each) => each !== card && meet(card, each));
  const crowded = all(".scoreboard").filter((each) => each.scrollWidth > each.clientWidth);
  return [...cards.flatMap(over), ...crowded].map((each) => each.outerHTML);
}"""
# Names that overflow, or whose longest word is broken over two lines.
CUT_SHORT = """() => [...document.querySelectorAll(".who bdi, figcaption bdi")].filter((name) => {
  const lines = name.getClientRects().length, box = name.closest("figcaption") ?? name;
  return box.scrollWidth > box.clientWidth || lines > name.textContent.split(" ").length;
}).map((name) => name.textContent)"""
# Notes the score and the cards on the cloth whenever either changes.
WATCH = """() => {
  window.seen = [];
  const note = () => seen.push([
    Number(document.querySelector(".scoreboard.ours b").textContent),
    document.querySelectorAll('.card[role=img]:not([data-card="back"], .face-up)').length,
    Boolean(document.querySelector(".winning")),
  ]);
  new MutationObserver(note).observe(document.querySelector(".scores"), { childList: true });
}"""


def test_nothing_covers_a_card_and_the_score_follows_the_trick(visit, ana, scale):
    hands = ["10C 12C 10B 12B 7O 1E", "5E", "2E", "6E"]
    game = game_with(hands, "1O", leader=1, garras=5, cotos=5)
    page = table_of(visit, ana, play(game, "5E, 2E, 6E"), cardSize=1.15)

    def check_fit():
        for viewport in (SIDEWAYS, PHONE, *[DESKTOP] * (scale > 1)):
            page.set_viewport_size(viewport)
            page.evaluate("dispatchEvent(new Event('settings'))")
            assert page.evaluate(COVERED) == [], viewport

    check_fit()
    page.evaluate(WATCH)
    page.locator('[data-card="1E"]').press("Enter")
    page.wait_for_selector("[value=exchange]")
    seen = [key for key, _ in itertools.groupby(page.evaluate("seen"))]
    assert seen[seen.index([11, 4, True]) - 1] == [0, 4, False]
    assert page.locator(".controls button").count() == 3
    check_fit()


def test_declaring_short_asks_first_and_the_count_says_why_it_lost(visit, ana):
    def may_declare_short(game):
        return game.to_move == 0 and "declare" in game.legal_actions() and game.points[0] < 101

    game = find(Rules(**SHORT), may_declare_short)
    page = table_of(visit, ana, game)
    expect(page.locator("[value=declare].primary")).to_have_count(0)
    page.get_by_role("button", name="Declarar").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"lleva {game.points[0]} tantos")
    page.get_by_role("dialog").get_by_role("button", name="Declarar").click()
    expect(page.locator(".reason")).to_contain_text(
        f"Declaraste con {game.points[0]}", timeout=30_000
    )
    page.keyboard.press("Escape")
    page.wait_for_selector(".home")


@pytest.mark.full
def test_two_tabs_keep_each_others_settings_and_a_table_follows_at_once(visit, ana, url):
    page = table_of(visit, ana, Game(seed=1), locale="en-GB")
    other = page.context.new_page()
    other.goto(f"{url}/#/settings")
    other.get_by_role("switch", name="scoreboards").uncheck()
    expect(page.locator(".scoreboard")).to_have_count(0)
    page.keyboard.press("m")
    page.get_by_role("button", name="Settings").click()
    choose(page, "Cloth", "Wine")
    expect(other.get_by_role("radiogroup", name="Cloth").get_by_label("Wine")).to_be_checked()
    expect(other.get_by_role("switch", name="scoreboards")).not_to_be_checked()


@pytest.mark.full
def test_an_invitation_follows_its_table_and_leaving_says_what_it_costs(visit, ana, blas):
    code = ana.open({}, ["person", "person", "hard"], ranked=True, public=True, clock=60)
    with ana.sit(code) as host:
        page = visit(PHONE, "en-GB", path="online", setup={"ranked": True})
        expect(page.locator(".list")).to_contain_text("60 s a turn")
        page.get_by_label("Table code").fill(f"Come! https://cards.example.org/#/table/{code}.")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Sit here")).to_have_count(2)
        blas.ask("POST", f"tables/{code}/seat", {"seat": 2})
        expect(page.get_by_role("button", name="Sit here")).to_have_count(1, timeout=30_000)
        blas.ask("DELETE", f"tables/{code}/seat")
        page.get_by_role("button", name="Sit here").last.click()
        page.get_by_role("button", name="Start now").click()
        page.wait_for_selector(".card.mine")
        page.get_by_role("button", name="Menu").click()
        page.get_by_role("button", name="Give up").click()
        expect(page.locator(".question")).to_contain_text(re.compile("lost match.*rating.*wins"))
        page.locator(".question .danger").click()
        assert host.wait("scene", lambda scene: scene["count"])["score"]["winner"] == 0
    expect(page.locator(".toast")).to_contain_text("Rating -")
    page.get_by_role("button", name="Play now").click()
    expect(page.locator(".question")).to_contain_text("moves your rating")


@pytest.mark.full
def test_among_people_a_turn_closes_what_hides_it(visit, ana, blas):
    code = ana.open(SHORT, ["person"])
    blas.ask("POST", f"tables/{code}/seat")
    with blas.sit(code) as his:
        page = visit(PHONE, "en-GB", ana, f"table/{code}")
        while not his.wait("scene")["legal"]:
            page.locator(".playable").last.click()
        page.get_by_role("button", name="Menu").click()
        page.get_by_role("button", name="How to play").click()
        while his.scene["legal"]:
            (
                his.answer(),
                his.wait("scene", lambda scene, turn=his.scene["turn"]: scene["turn"] > turn),
            )
        expect(page.get_by_role("dialog")).to_have_count(0, timeout=30_000)
        expect(page.get_by_role("timer")).to_be_visible(timeout=30_000)


@pytest.mark.full
def test_a_finished_match_loads_to_replay_and_a_bad_file_is_refused_in_spanish(visit, tmp_path):
    match = Match(Rules(garras=2, cotos=1), 3)
    while match.winner is None:
        match.apply(match.legal_actions()[0])
    page, file = visit(SIDEWAYS, "es-ES", path="saved"), tmp_path / "match.jsonl"
    file.write_text("{")
    page.locator("[type=file]").set_input_files(file)
    page.wait_for_timeout(4000)
    expect(page.locator(".panel [role=alert]")).to_have_text(
        re.compile(r"^match.jsonl: Ese archivo no es una partida[^(]*$")
    )
    file.write_text(Record(match).to_json())
    page.locator("[type=file]").set_input_files(file)
    page.get_by_role("button", name="seat 0").click()
    for number, game in enumerate(match.games):
        expect(page.get_by_role("slider")).to_have_value("0", timeout=30_000)
        page.get_by_role("slider").press("End")
        page.get_by_role("button", name="Jugada siguiente").click()
        expect(page.locator(".count .total td")).to_have_text(list(map(str, game.points)))
        if not number:
            page.locator(".counting").get_by_role("button", name="Repasar").click()
            page.wait_for_selector(".graph")
            page.keyboard.press("Escape")
        step(page)
    expect(page.locator("h1")).to_have_text("Mis partidas")


@pytest.mark.full
def test_play_now_shows_unusual_rules_and_deleting_keeps_the_place_in_the_list(visit, ana):
    codes = [ana.open() for _ in range(12)]
    page = visit(PHONE, "en-GB", ana, setup={"rules": {"deck": 48, "open_cantes": True}})
    expect(page.locator("#play small")).to_have_text(
        "4 players · Level 3, club · 48 cards · Open cantes"
    )
    page.get_by_role("link", name="My matches").click()
    page.get_by_role("button", name="Delete").nth(8).click()
    place = page.evaluate("scrollY")
    page.locator(".question .danger").press("Enter")
    expect(page.locator(".list li")).to_have_count(len(codes) - 1)
    assert page.evaluate("scrollY") == place > 0


@pytest.mark.full
def test_no_name_is_cut_short_and_the_focused_card_stands_out(visit, ana):
    game = play(game_with(["1E 10C 12C", "5E", "2E", "6E"], "4O"), "1E, 5E, 2E, 6E, pass")
    page = table_of(visit, ana, game)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".card:focus")).to_have_css("z-index", "80")
    page.keyboard.press("l")
    for viewport in ({"width": 320, "height": 568}, PHONE, SIDEWAYS, DESKTOP):
        page.set_viewport_size(viewport)
        page.evaluate("dispatchEvent(new Event('settings'))")
        assert page.evaluate(CUT_SHORT) == [], viewport


@pytest.mark.full
def test_the_last_chance_to_exchange_is_not_called_a_trick_early(visit, ana):
    def leads_with_the_seven(game):
        return game.to_move == 0 and "exchange" in game.legal_actions() and game.view(0).stock == 2

    for held, prompt in [(6, "Te toca"), (5, "Última ocasión de cambiar")]:
        game = find(
            Rules(players=2),
            lambda game, held=held: leads_with_the_seven(game) and len(game.view(0).hand) == held,
        )
        expect(table_of(visit, ana, game).locator(".prompt")).to_have_text(prompt)


@pytest.mark.full
def test_a_browser_that_is_too_old_is_told_which_ones_work(visit):
    page = visit(PHONE, "en-GB")
    page.wait_for_selector(".home")
    page.add_init_script("delete AbortSignal.timeout")
    page.reload()
    expect(page.get_by_text("This browser is too old")).to_be_visible()
    oldest = page.locator("#too-old p").last.inner_text()
    assert oldest in (ROOT / "docs/table.md").read_text()
