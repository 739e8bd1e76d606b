"""The public way to a picture."""

from collections.abc import Mapping, Sequence
from numbers import Real

from guinote_env.engine.cards import CARDS, RANKS
from guinote_env.game.hand import Game, View
from guinote_env.pictures import deck
from guinote_env.pictures.picture import MAX_PIXELS_WIDE, Drawing, Picture
from guinote_env.pictures.table import table_svg
from guinote_env.support.errors import GuinoteError, as_list, brief, of_type, whole_number
from guinote_env.text.names import ACTION_NAMES, CARD_NAMES, action_number
from guinote_env.text.spelling import read_cards

MAX_CARDS = 480


def draw(
    position: Game | View, shares: Mapping[str, float] | None = None, chosen: str | None = None
) -> Picture:
    """Draw the table, with all the cards of a game or those that a view knows.

    Args:
        position: What to draw.
        shares: A number from 0 to 1 for some of the mover's actions, like `{"1O": 0.5}`. Each is
            shown on its action as a percentage.
        chosen: An action to mark.

    Returns:
        A picture, which shows itself in a notebook.

    Raises:
        GuinoteError: A share is out of range, or is for a card that the seat does not hold.

    Examples:
        >>> from guinote_env import Game, draw
        >>> draw(Game(seed=7).view(0)).save("table.svg")
    """
    if not isinstance(position, Game | View):
        raise GuinoteError(f"draw takes a Game or a View, not {brief(position)}")
    of_type("shares", shares, Mapping | None, "like {'1O': 0.5}")
    if not all(isinstance(each, Real) and 0 <= each <= 1 for each in (shares or {}).values()):
        raise GuinoteError(f"shares must map actions to numbers from 0 to 1, not {brief(shares)}")
    named = {_name(action): abs(share) for action, share in (shares or {}).items()}
    if isinstance(position, View):
        seats = [position.seat]
    else:
        seats = [(position.to_move or 0) if named else 0, *range(position.rules.players)]
    marked = None if chosen is None else _name(chosen)
    held = position.hand if isinstance(position, View) else position.view(seats[0]).hand
    if strange := [name for name in named if name in CARD_NAMES and name not in held]:
        raise GuinoteError(
            f"seat {seats[0]} does not hold {strange[0]}: give shares for {' '.join(held)} only"
        )
    return Picture(table_svg(position._state, seats, shares=named, chosen=marked))


def _name(action: str) -> str:
    return ACTION_NAMES[action_number(action)]


def draw_cards(cards: str | Sequence[str], width: int = 80, per_row: int = RANKS) -> Picture:
    """Draw cards side by side.

    Args:
        cards: 1 to 480 cards, as a text like "1O 12E" or as a list. In a list, "back" is a card
            face down.
        width: Of each card, in pixels.
        per_row: How many cards fit in a row.

    Returns:
        A picture, which shows itself in a notebook.
    """
    names = read_cards(cards) if isinstance(cards, str) else as_list("cards", cards, "a list")
    if not 0 < len(names) <= MAX_CARDS:
        raise GuinoteError(f"draw 1 to {MAX_CARDS} cards, not {len(names)}")
    width = whole_number("width", width, 1, MAX_PIXELS_WIDE)
    per_row = min(len(names), whole_number("per_row", per_row, 1, MAX_CARDS))
    across, down, parts = 1.05 * width, (deck.HEIGHT / deck.WIDTH + 0.05) * width, []
    for index, name in enumerate(names):
        if name != deck.BACK and action_number(name) >= CARDS:
            raise GuinoteError(f"{name} is no card: write one like '12E'")
        row, column = divmod(index, per_row)
        card = name if name == deck.BACK else _name(name)
        parts.append(deck.card_svg(card, (column + 0.5) * across, (row + 0.5) * down, width))
    return Picture(Drawing(per_row * across, -(-len(names) // per_row) * down, "".join(parts)))
