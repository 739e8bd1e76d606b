"""The guided hand, as a learner meets it."""

import pytest
from playwright.sync_api import expect

from tests.table.pages import CHOICES, PHONE, SIDEWAYS, STEP, click_after_a_look, play_out

pytestmark = pytest.mark.full

NOTE_LESSONS = """() => {
  window.lessons = [];
  addEventListener("close", ({ target }) => lessons.push(target.ariaLabel), true);
}"""


def read_until(page, title):
    while page.locator(".lesson h2").inner_text() != title:
        click_after_a_look(page.get_by_role("button", name="Got it"))


@pytest.mark.parametrize("viewport", [PHONE, SIDEWAYS], ids=["upright", "sideways"])
def test_each_thing_is_explained_once_and_a_tip_lets_him_do_as_it_says(visit, viewport):
    page = visit(viewport, "en-GB")
    page.get_by_role("button", name="guided hand").click()
    read_until(page, "The cards")
    page.reload()
    page.wait_for_selector(".lesson")
    page.evaluate(NOTE_LESSONS)
    read_until(page, "You lead")
    click_after_a_look(page.locator('[data-card="4B"]'))
    read_until(page, "A cante")
    click_after_a_look(page.locator('.controls [value="sing C"]'))
    read_until(page, "The exchange")
    expect(page.locator(".lesson .picture").last).to_have_accessible_name("Tres of oros")
    click_after_a_look(page.locator(".controls [value=exchange]"))
    page.wait_for_selector('.mine[data-card="3O"]')
    play_out(page)
    lessons = page.evaluate("lessons")
    assert lessons[0] == "The cards"
    assert len(lessons) == len(set(lessons))
    assert {"Trumps", "The arrastre", "The count", "The vuelta", "Declaring"} <= set(lessons)


def test_going_back_during_the_last_tip_opens_no_count(visit):
    page = visit(PHONE, "en-GB")
    page.get_by_role("button", name="guided hand").click()
    page.wait_for_selector(".lesson")
    # In one call, or the tip could come between the look and the step that dismisses it.
    is_shown = "document.querySelector('[data-lesson=count]')"
    until_shown = f"(choices) => {is_shown} || void ({STEP})(choices)"
    page.wait_for_function(until_shown, arg=CHOICES, polling=25, timeout=120_000)
    page.go_back()
    page.wait_for_selector(".home")
    expect(page.locator("dialog")).to_have_count(0)
