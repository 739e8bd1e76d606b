"""The options of the rules, defined once. docs/architecture.md has the steps to add one.

`Rules`, the engine's state, the command's flags, recipes and stored files all derive from these.
They stand below the engine so that `guinote --help` can list them without loading it.
"""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

Value = TypeVar("Value", bool, int)


def _option(default: Value, meaning: str) -> Value:
    return field(default=default, metadata={"meaning": meaning})


# A stored file that lacks an option takes its default, so a default must never change, and a new
# option's must be the game as it was played without it.
@dataclass(frozen=True, kw_only=True)
class RuleOptions:
    """Unchecked values. Use `guinote_env.Rules`."""

    players: int = _option(4, "2 or 4.")
    deck: int = _option(40, "36, 40 or 48 cards; 8 is the small game for 2 players.")
    garras: int = _option(3, "Hands to a coto.")
    cotos: int = _option(2, "Cotos to a match.")
    auto_declare: bool = _option(False, "101 wins a vuelta at once.")
    auto_announce: bool = _option(False, "Sing and exchange always.")
    open_cantes: bool = _option(False, "Every 20 shows its cards.")
    many_cantes: bool = _option(False, "Several cantes for a trick.")
    exchange_any: bool = _option(False, "Exchange any face-up card.")


DEFAULTS: dict[str, Any] = {each.name: each.default for each in fields(RuleOptions)}
MEANINGS: dict[str, str] = {each.name: each.metadata["meaning"] for each in fields(RuleOptions)}
OPTIONS = tuple(DEFAULTS)
HOUSE_RULES = tuple(name for name in OPTIONS if isinstance(DEFAULTS[name], bool))
