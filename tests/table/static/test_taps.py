"""Fingers on a phone: a tap does what it was meant for, or the page says why not."""

import pytest
from playwright.sync_api import expect

from guinote_env import Rules
from tests.support import find
from tests.table.clients import SHORT
from tests.table.pages import CHOICES, PHONE, double_tap, holding, middle_of, table_of

# Notes what the page sends, and lets a test speak for the server.
TAP_SOCKET = """window.sent = [];
WebSocket = class extends WebSocket {
  constructor(url) {
    window.socket = super(url);
    const keep = (message) => (window[message.type] = message);
    this.addEventListener("message", ({ data }) => keep(JSON.parse(data)));
  }
  send(text) { sent.push(JSON.parse(text)); if (!window.isMute) super.send(text); }
};
window.tell = (message) => socket.onmessage({ data: JSON.stringify(message) });"""
MARK_EXCHANGE = """() => {
  const marks = ["exchange"];
  tell({ ...scene, events: [], legal: [], unmarked: [], offers: marks, queued: marks });
}"""


def listened_to(page):
    page.add_init_script(TAP_SOCKET)
    page.reload()
    page.wait_for_selector(".card.mine")
    return page


def sent(page, kind):
    return [each for each in page.evaluate("sent") if each["type"] == kind]


def may_only_declare(is_enough):
    def is_it(game):
        has_turn = game.to_move == 0 and game.legal_actions() == ["declare", "pass"]
        return has_turn and (game.points[0] > 100) == is_enough

    return find(Rules(garras=1, cotos=1), is_it)


@pytest.mark.full
def test_holding_i_am_back_leaves_the_mark_that_appears_under_it(visit, ana, blas):
    code = ana.open_with(blas, SHORT)
    with blas.sit(code):
        page = listened_to(visit(PHONE, "en-GB", ana, f"table/{code}"))
        page.evaluate("isMute = true; tell({ ...seats, away: [0] })")
        page.evaluate(MARK_EXCHANGE)
        point = middle_of(page.get_by_role("button", name="I am back"))
        page.evaluate("sent.length = 0")
        with holding(page, point):
            page.evaluate("tell({ ...seats, away: [] })")
            page.wait_for_timeout(80)
            assert (
                page.evaluate("({x, y}) => document.elementFromPoint(x, y).value", point)
                == "exchange"
            )
        page.wait_for_timeout(400)
        assert (len(sent(page, "back")), sent(page, "queue")) == (1, [])
        with holding(page, point):  # the same button, drawn again, takes its tap
            page.evaluate(MARK_EXCHANGE)
        page.wait_for_function("() => sent.some(({ wanted }) => wanted === false)")


@pytest.mark.full
def test_a_double_tap_on_a_tip_plays_no_card_and_skips_no_tip(visit, ana):
    code = ana.ask("POST", "guided")["code"]
    given = ["welcome", "cards", "lead"]
    page = visit(PHONE, "en-GB", ana, f"table/{code}", lessons={"code": code, "given": given})
    listened_to(page).wait_for_selector(".playable")
    point = middle_of(page.get_by_role("button", name="Got it"))
    double_tap(page, point)
    page.wait_for_timeout(400)
    assert (page.locator("dialog").count(), sent(page, "act")) == (0, [])
    page.touchscreen.tap(**point)
    page.wait_for_function("() => sent.some(({ type }) => type === 'act')")


@pytest.mark.full
def test_a_declare_that_is_held_and_confirmed_past_the_countdown_counts(visit, ana):
    page = table_of(visit, ana, may_only_declare(False), speed=0.6)
    page.mouse.move(**middle_of(page.locator("[value=declare]")))
    page.mouse.down()
    expect(page.get_by_role("timer")).to_have_text("0", timeout=30_000)
    page.wait_for_timeout(500)
    page.mouse.up()
    page.wait_for_timeout(1000)
    page.locator(".question .danger").tap()
    expect(page.locator(".reason")).to_contain_text("Declaraste", timeout=30_000)


@pytest.mark.full
def test_a_declare_that_comes_too_late_is_not_dropped_in_silence(visit, ana):
    page = listened_to(table_of(visit, ana, may_only_declare(False), locale="en-GB"))
    page.locator("[value=declare]").tap()
    page.evaluate("socket.send(JSON.stringify({ type: 'act', action: 'pass', turn: scene.turn }))")
    page.wait_for_timeout(400)
    page.locator(".question .danger").tap()
    expect(page.locator(".toast")).to_be_visible()


@pytest.mark.full
@pytest.mark.parametrize(("scoreboards", "timers"), [(True, 0), (False, 1)])
def test_the_countdown_tells_of_101_only_with_the_scoreboards(visit, ana, scoreboards, timers):
    page = table_of(visit, ana, may_only_declare(True), scoreboards=scoreboards)
    page.wait_for_selector(CHOICES)
    assert page.get_by_role("timer").count() == timers
    expect(page.locator(".stock-label")).to_contain_text("Vuelta")
