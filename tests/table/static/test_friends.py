"""Waiting rooms, the count among people, and playing again."""

import time

import pytest
from playwright.sync_api import expect

from tests.table.clients import SHORT, Person, serving
from tests.table.pages import DESKTOP, PHONE, step

pytestmark = pytest.mark.full


def given_up(leaver, stayer, code):
    with leaver.sit(code) as chair, stayer.sit(code):
        chair.wait("scene")
    leaver.ask("DELETE", f"tables/{code}/seat")


def test_a_mistyped_code_is_corrected_and_the_host_frees_a_seat(visit, ana, blas):
    code = ana.open_with(blas, ranked=True)
    page = visit(PHONE, "en-GB", ana, f"table/{code[:-1]}")
    expect(page.get_by_label("Table code")).to_have_value(code[:-1], timeout=30_000)
    page.get_by_label("Table code").fill(code)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Free the seat").click()
    page.wait_for_selector(".chairs .open")
    assert blas.ask("GET", "tables") == []


def test_the_seat_of_a_visitor_who_went_back_is_freed(visit, tmp_path):
    with serving(tmp_path, seat_kept=1) as (url, _):
        code = (ana := Person(url)).open({}, ["person"] * 3, ranked=True)
        with ana.sit(code) as host:
            page = visit(PHONE, "en-GB", site=url)
            page.goto(f"{url}/#/table/{code}")
            page.get_by_role("button", name="Sit here").last.click()
            host.wait("seats", lambda table: 3 in table["present"])
            page.go_back()
            host.wait("seats", lambda table: not table["seats"][3]["player"])
        page.close()


def test_the_end_is_news_until_it_is_shown_and_a_rematch_has_the_same_seats(visit, ana, blas):
    given_up(ana, blas, code := ana.open_with(blas, ranked=True))
    with blas.sit(code) as lost_on_the_way:
        lost_on_the_way.wait("scene")
    his = visit(PHONE, "en-GB", blas)
    his.get_by_role("link", name="ended while you were away").click()
    expect(his.locator(".counting")).to_contain_text("Rating", timeout=30_000)
    hers = visit(DESKTOP, "es-ES", ana, f"table/{code}")
    hers.get_by_role("button", name="Revancha").click()
    expect(his.locator(".counting")).to_contain_text("A rematch has been asked for")
    his.get_by_role("button", name="Rematch").tap()
    for page in (his, hers):
        expect(page.locator(".card.mine")).to_have_count(6, timeout=30_000)
    new, old = blas.ask("GET", "tables")
    assert (new["seats"], new["terms"], old["has_news"]) == (old["seats"], old["terms"], False)


def test_the_count_says_who_is_reviewing_and_outlasts_a_reload(visit, ana, blas):
    code = ana.open_with(blas, SHORT | {"garras": 2})
    pages = hers, his = [visit(PHONE, "en-GB", each, f"table/{code}") for each in (ana, blas)]
    deadline = time.monotonic() + 120
    while not all(page.get_by_role("button", name="Review").count() for page in pages):
        assert time.monotonic() < deadline, "the hand is stuck"
        for page in pages:
            page.evaluate("document.querySelector('.counting:has(.lacks) #go-on')?.click()")
            page.evaluate(
                "document.querySelector('.room:not([data-turn=\"\"]) .playable')?.click()"
            )
            page.wait_for_timeout(25)
    step(hers)
    his.get_by_role("button", name="Review").click()
    expect(hers.locator(".prompt")).to_contain_text(f"Guest {blas.id} opened the review")
    his.reload()
    his.locator("#go-on").click()
    expect(hers.locator(".card.mine")).to_have_count(6, timeout=30_000)
    expect(hers.locator(".prompt", has_text="Waiting")).to_have_count(0)


def test_a_download_loads_from_its_seat_under_a_new_name(visit, url):
    ana, blas = (Person(url, "192.0.2.20") for _ in range(2))
    ana.ask("POST", "register", {"name": "expert", "password": "las cuarenta"})
    given_up(ana, blas, ana.open_with(blas))
    page = visit(DESKTOP, "en-GB", blas, "saved")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    page.evaluate(
        "body => fetch('api/register', { method: 'POST', body: JSON.stringify(body) })",
        {"name": "Blas", "password": "las cuarenta"},
    )
    page.locator("[type=file]").set_input_files(download.value.path())
    expect(page.locator(".counting h2")).to_have_text("You win the match!", timeout=30_000)
    expect(page.locator(".reason")).to_have_text("expert gave up.")
