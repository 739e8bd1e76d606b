"""What a seat could announce at its next chance. The engine is asked, in an imagined position."""

from guinote_env.engine.cards import DECLARE, PASS
from guinote_env.engine.legal import legal_actions
from guinote_env.engine.state import PARTNER_ANNOUNCES
from guinote_env.game.hand import View
from guinote_env.text.names import names_in


def possible_announcements(view: View) -> list[str]:
    if view.to_move is None:
        return []
    states = view._state.copy()
    states["mover"], states["phase"] = view.seat, PARTNER_ANNOUNCES
    states["trick_size"], states["tricks_done"], states["singers"] = 0, 1, 0
    chosen_by_hand = 1 << DECLARE if view.rules.auto_announce else ~(1 << PASS)
    return names_in(legal_actions(states[0]) & chosen_by_hand)
