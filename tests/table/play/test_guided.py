"""The guided hand's tips, its hints and its review say the same."""

import json

from guinote_agents.analysis.marking import quick_hint, quick_verdict
from guinote_agents.policy.shipped import ShippedPolicy
from guinote_env import Decision
from guinote_table.play.openings import guided_hand
from guinote_table.refusals import STATIC
from guinote_table.store.matches import Player

LEAD = "4B"


def test_the_tip_the_hint_and_the_review_agree_on_the_lead():
    for language, card in [("en", "4 of bastos"), ("es", "4 de bastos")]:
        words = json.loads((STATIC / f"words/{language}.json").read_bytes())
        assert card in words["lesson"]["lead"][1]
    view = guided_hand(Player(1, None))[1].view(0)
    assert quick_hint(view, ShippedPolicy(0)) == LEAD
    assert not quick_verdict(Decision(0, 0, view, LEAD), ShippedPolicy(0)).mark


def test_that_lead_always_brings_a_cante_and_the_exchange():
    for _ in range(50):
        _, game = guided_hand(Player(1, None))
        game.apply(LEAD)
        while game.to_move != 0:
            game.apply(game.legal_actions()[-1])
        assert {"sing C", "exchange"} <= set(game.legal_actions())
