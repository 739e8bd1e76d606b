"""The announcements that a seat may queue among people, and which of them comes next."""

from guinote_env import Game, View
from guinote_env.game.announcements import possible_announcements
from guinote_env.lowlevel import first_announcement, state_of
from guinote_env.text.names import ACTION_NAMES, SUIT_LETTERS, action_number
from guinote_table.store.matches import Marks


def has_deal_ended(game: Game) -> bool:
    is_fresh = game.vuelta and not game.trick and not state_of(game)["tricks_done"].item()
    return game.to_move is None or is_fresh


def offers_to(view: View) -> list[str]:
    return possible_announcements(view) + ["ask"] * ("ask" in view.legal_actions)


def marks_left(marks: Marks, game: Game, seat: int) -> Marks:
    """A mark lasts while its announcement is offered, and no longer than the deal."""
    offers = offers_to(game.view(seat)) if marks and not has_deal_ended(game) else []
    return {action: is_queued for action, is_queued in marks.items() if action in offers}


def next_queued(marks: Marks, game: Game) -> str | None:
    """From the mover's marks. The exchange, the 40 and the 20s come before a declaration."""
    due = [action for action in game.legal_actions() if marks.get(action)]
    if len(due) < 2:
        return next(iter(due), None)
    actions = sum(1 << action_number(each) for each in due)
    return ACTION_NAMES[first_announcement(actions, SUIT_LETTERS.index(game.trump))]
