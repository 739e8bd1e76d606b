"""The page in a real browser. An error in it, or a request to another host, fails a test."""

import json
import os
import shutil
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

PHONE, SIDEWAYS = {"width": 360, "height": 640}, {"width": 640, "height": 360}
DESKTOP = {"width": 1280, "height": 800}
# Pauses are cut short. The heartbeat's and the other long timers stay.
BRISK = "const wait = setTimeout; setTimeout = (job, ms) => wait(job, ms < 2000 ? ms / 20 : ms)"
MY_TURN = '.room:not([data-turn=""])'
CHOICES = f"{MY_TURN} :is(.playable, .controls .primary:not([value=declare]), [value=pass])"
STEP = """(choices) => {
  if (document.querySelector(".counting.final")) return true;
  (document.querySelector("dialog [autofocus]") ?? document.querySelector(choices))?.click();
  return false;
}"""


def program(name):
    """Its path. `make` installs it where it can, and in CI it must be there."""
    path = shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


@contextmanager
def visiting(browser, url):
    faults, contexts = [], []

    def open_page(viewport, locale, person=None, path="", *, site=url, is_brisk=True, **settings):
        """With a `person`, the browser has his session."""
        contexts.append(
            context := browser.new_context(
                viewport=viewport, locale=locale, has_touch=viewport != DESKTOP
            )
        )
        stored = json.dumps(json.dumps(settings | {"animations": not is_brisk}))
        context.add_init_script(f"localStorage.guinote ??= {stored}")
        if is_brisk:
            context.add_init_script(BRISK)
        for name, value in person.http.cookies.items() if person else ():
            context.add_cookies([{"name": name, "value": value, "url": site}])
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.on("console", lambda line: is_fault(line) and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda sent: site in sent.url or faults.append(sent.url))
        page.goto(f"{site}/#/{path}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def is_fault(line):
    """The browser also logs the API's refusals, which the page shows."""
    return line.type == "error" and "/api/" not in line.location["url"]


def choose(page, group, value):
    page.get_by_role("radiogroup", name=group).get_by_role("radio", name=value, exact=True).click()


def table_of(visit, person, game, viewport=PHONE, locale="es-ES", **settings):
    page = visit(viewport, locale, person, f"table/{person.load(game)}", **settings)
    page.wait_for_selector(CHOICES)
    return page


def middle_of(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


@contextmanager
def holding(page, point):
    """A finger stays on the screen, which Playwright's own tap cannot do."""
    device = page.context.new_cdp_session(page)
    device.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
    yield
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def double_tap(page, point):
    """With its own times, so that a slow machine does not make it two taps."""
    device, start = page.context.new_cdp_session(page), time.time()
    for at, (kind, points) in enumerate([("touchStart", [point]), ("touchEnd", [])] * 2):
        touch = {"type": kind, "touchPoints": points, "timestamp": start + 0.07 * at}
        device.send("Input.dispatchTouchEvent", touch)
        page.wait_for_timeout(70)


def click_after_a_look(locator):
    """Sooner after a click at the same place, it would be half of a double tap."""
    locator.page.wait_for_timeout(400)
    locator.click()


def step(page):
    """Do what the page asks for, if anything. Return whether the match is over."""
    page.wait_for_timeout(25)
    return page.evaluate(STEP, CHOICES)


def play_out(*pages):
    for _ in range(20_000):
        if all([step(page) for page in pages]):  # noqa: C419 (each must have its step)
            return
    raise AssertionError("the match is stuck")
