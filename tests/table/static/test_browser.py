"""Whole matches in Chromium."""

import json

from playwright.sync_api import expect

from tests.table.pages import CHOICES, DESKTOP, MY_TURN, PHONE, choose, play_out, step


def test_a_whole_match_against_the_cpu(visit, scale, tmp_path):
    rules = {} if scale > 1 else {"garras": 2, "cotos": 1}
    page = visit(PHONE, "es-ES", setup={"rules": rules})
    page.get_by_role("button", name="Jugar ya").click()
    page.wait_for_selector(CHOICES)
    page.get_by_role("button", name="Pista").click()
    page.wait_for_selector(".hinted")
    for _ in range(3):
        turn = page.locator(".room").get_attribute("data-turn")
        step(page)
        page.wait_for_selector(f'{MY_TURN}:not([data-turn="{turn}"]) :is(.playable, [value=pass])')
    hand = page.locator(".card.mine").evaluate_all("(all) => all.map((x) => x.dataset.card).sort()")
    page.reload()
    page.wait_for_selector(CHOICES)
    assert page.locator(".card.mine").count() == len(hand)
    assert all(page.locator(f'.mine[data-card="{card}"]').count() for card in hand)
    page.get_by_role("button", name="Última baza").click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_have_count(4)
    page.keyboard.press("Escape")
    play_out(page)
    expect(page.locator(".counting")).to_contain_text("buenas")
    page.get_by_role("button", name="Repasar").click()
    page.wait_for_selector(".graph")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Terminar").click()
    page.get_by_role("link", name="Mis partidas").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Descargar").click()
    assert json.loads(download.value.path().read_bytes())["winner"] in (0, 1)


def test_a_ranked_match_between_two_browsers_with_a_reconnection(visit):
    host, guest = visit(DESKTOP, "en-GB"), visit(PHONE, "es-ES")
    name = "<img src=x onerror=f()>"
    host.get_by_role("link", name="My record").click()
    host.get_by_label("Name", exact=True).fill(name)
    host.get_by_label("Password", exact=True).fill("las cuarenta")
    host.get_by_label("again").fill("las cuarenta")
    host.keyboard.press("Enter")
    expect(host.locator("h1")).to_have_text(name, timeout=30_000)
    host.get_by_role("link", name="Back").click()
    host.get_by_role("link", name="Play online").click()
    host.get_by_role("link", name="New table").click()
    for group, value in [("Players", "2"), ("Garras", "1"), ("Cotos", "1")]:
        choose(host, group, value)
    host.get_by_role("switch", name="Ranked").check()
    host.get_by_role("button", name="Open the table").click()
    guest.add_init_script(
        "WebSocket = class extends WebSocket { constructor(url) { window.latest = super(url) } }"
    )
    guest.goto(host.get_by_label("The table's link").input_value())
    guest.reload()
    guest.get_by_role("button", name="Sentarme").click()
    expect(guest.locator(".plate")).to_contain_text(name, timeout=30_000)
    assert host.get_by_role("button", name="Hint").count() == 0
    assert host.locator(".scoreboard b").count() == 0
    for _ in range(15):
        step(host), step(guest)
    guest.evaluate("globalThis.dropped = latest; latest.close()")
    guest.wait_for_function("() => latest !== dropped && latest.readyState === WebSocket.OPEN")
    play_out(host, guest)
    totals = [page.locator(".count .total td").all_inner_texts() for page in (host, guest)]
    assert totals[0] == totals[1][::-1]
    host.get_by_role("button", name="Finish").click()
    host.get_by_role("link", name="Ranking").click()
    expect(host.locator(".ranking .mine")).to_contain_text(name)


def test_settings_are_remembered_every_screen_fits_and_the_keyboard_plays(visit, url):
    page = visit(PHONE, "en-GB", is_brisk=False)
    page.get_by_role("link", name="Settings").click()
    choose(page, "Cloth", "Wine")
    choose(page, "Size of the numbers", "Huge")
    page.get_by_role("switch", name="scoreboards").uncheck()
    choose(page, "Language", "Español")
    page.reload()
    expect(page.locator("h1")).to_have_text("Ajustes")
    expect(page.locator("html")).to_have_css("background-color", "rgb(110, 36, 48)")
    for screen in ("new", "new/online", "online", "saved", "profile", "ranking", "help", ""):
        page.evaluate("document.querySelector('h1').remove()")
        page.goto(f"{url}/#/{screen}")
        page.wait_for_selector("h1")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], screen
    page.get_by_role("button", name="Jugar ya").click()
    page.wait_for_selector(CHOICES)
    assert not page.locator(".scoreboard").first.is_visible()
    page.keyboard.press("ArrowRight")
    card = page.locator(":focus").get_attribute("aria-label")
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text(f"juega {card}", timeout=30_000)
