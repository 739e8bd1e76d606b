"""Sessions and accounts, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.cli.running import guinote
from tests.table.clients import Person, serving
from tests.table.pages import PHONE, choose

pytestmark = pytest.mark.full


def log_in(page, name, password):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Password", exact=True).fill(password)
    page.keyboard.press("Enter")


def test_two_servers_keep_their_guests_and_a_reset_password_asks_to_log_in(
    visit, ana, url, tmp_path
):
    ana.open()
    first = visit(PHONE, "en-GB", ana)
    with serving(tmp_path) as (other, _):
        page = first.context.new_page()
        page.goto(f"{other}/#/profile")
        page.get_by_label("again").fill("las cuarenta")
        log_in(page, "CPU fan", "las cuarenta")
        expect(page.locator(".fault")).to_contain_text("cannot begin with")
        held = []
        page.route("**/api/register", lambda route: held.append(route), times=1)
        log_in(page, "Toña ❤\ufe0f", "las cuarenta")
        expect(page.locator("form button")).to_have_text("One moment…")
        held[0].continue_()
        expect(page.locator("h1")).to_have_text("Toña ❤\ufe0f", timeout=30_000)
        first.reload()
        expect(first.get_by_role("link", name="Go on with your match")).to_be_visible()

        password = guinote("reset-password", "toña ❤", "--data", tmp_path / "data").stdout.strip()
        page.get_by_role("link", name="Back").click()
        page.get_by_text("this device was logged out").wait_for()
        page.reload()
        page.get_by_label("Password").fill(password)
        page.keyboard.press("Enter")
        expect(page.locator(".corner")).to_contain_text("Toña", timeout=30_000)
        page.close()


def test_losses_as_a_guest_end_the_accounts_streak(visit, url):
    owner, guest, rival = (Person(url, "192.0.2.21") for _ in range(3))
    owner.ask("POST", "register", {"name": "Rosa", "password": "las cuarenta"})

    def beat(winner, loser):
        with winner.sit(code := winner.open_with(loser)) as chair, loser.sit(code):
            chair.wait("scene")
        loser.ask("DELETE", f"tables/{code}/seat")

    beat(owner, rival), beat(owner, rival), beat(rival, guest)
    page = visit(PHONE, "en-GB", guest, "profile")
    choose(page, "Your account", "I have one")
    log_in(page, "Rosa", "las cuarenta")
    expect(page.locator("h1")).to_have_text("Rosa", timeout=30_000)
    beat(owner, rival)
    page.reload()
    expect(page.locator(".figures div", has_text="Matches won")).to_contain_text("3 / 4")
    expect(page.locator(".figures div", has_text="matches in a row").locator("dd")).to_have_text(
        "2"
    )
    expect(page.locator(".earned", has_text="Who is next?")).to_have_count(0)
