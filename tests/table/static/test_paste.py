"""A hand that is typed into the page."""

import pytest
from playwright.sync_api import expect

from tests.env.records.test_notation import EXAMPLE
from tests.table.pages import PHONE

SLIP = EXAMPLE.replace("5. 5B", "5. 6O")


def test_a_written_hand_loads_and_its_error_is_in_the_language_asked_for(ana):
    assert ana.ask("POST", "records", content=EXAMPLE)["has_replay"]
    for query, words in (("?language=es", "6O ya se ha jugado"), ("", "6O has been played")):
        refusal = ana.http.post(f"records{query}", content=SLIP).json()
        assert (refusal["error"], refusal["details"]["line"]) == ("bad_line", 8)
        assert words in refusal["details"]["reason"]


@pytest.mark.full
def test_a_pasted_hand_is_corrected_and_then_reviewed_with_reasons(visit):
    page = visit(PHONE, "es-ES", path="saved")
    page.get_by_role("button", name="Escribir o pegar una mano").click()
    box, load = page.get_by_role("textbox"), page.get_by_role("button", name="Cargar la mano")
    box.fill(SLIP)
    load.click()
    expect(page.locator("dialog .fault")).to_contain_text("Línea 8: 6O (rival): 6O ya se ha jugado")
    selected = box.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)")
    assert selected == "5. 6O 5C, robo 7E"
    # She forgets to sing.
    box.fill(
        EXAMPLE.replace("3. 11B 3B, robo 2E, canto veinte en copas", "3. 11B 3B, robo 2E").replace(
            "121-89", "101-89"
        )
    )
    load.click()
    page.get_by_role("button", name="Repasar").click()
    expect(page.locator(".review li").first).to_contain_text("y no", timeout=90_000)
