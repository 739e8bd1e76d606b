"""What a player at a real table tells `guinote advise`, in flags or when he is asked."""

import sys
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from guinote_agents import Situation
from guinote_cli.terminal.keyboard import read_line
from guinote_env import GuinoteError, Rules, read_cards
from guinote_env.support.errors import brief
from guinote_env.text import speech
from guinote_env.text.language import tr
from guinote_env.text.spelling import QUOTES

QUESTIONS = {
    "players": "Players, 2 or 4 [4]",
    "trumps": "Trumps (the face-up card, or its suit)",
    "hand": "Your hand",
    "played": "Cards of the finished tricks, in order if you can",
    "trick": "Cards on the table now, in order",
    "cantes": "Cantes, like me:copas, left:40",
    "exchange": "The exchange, like partner:1O",
    "carried": "In a vuelta, the first deal's points: ours and theirs",
    "points": "Points now: ours and theirs",
}
_REQUIRED = ("trumps", "hand")


def facts_in(flags: Mapping[str, Any], stray_words: list[str]) -> dict[str, str]:
    """The text of each fact among the flags, which come in the order of typing."""
    told, stray = {}, deque(stray_words)
    for name, value in flags.items():
        if name in QUESTIONS and name != "players" and value:
            told[name] = ", ".join(_rejoined(text, stray) for text in value)
    if stray:
        message = '{word} belongs to no option: put quotes around a value, like --hand "1O 3O"'
        raise GuinoteError(tr(message, word=brief(stray[0])))
    return told


def _rejoined(text: str, stray: deque[str]) -> str:
    """A shell splits “as de oros” at its spaces, since it knows only straight quotes."""
    closing = QUOTES.get(text[:1])
    while closing and closing not in text[1:] and stray:
        text += f" {stray.popleft()}"
    return text


def situation_from(rules: Rules, told: Mapping[str, str]) -> Situation:
    """From the flags' texts. Without trumps and a hand among them, all the rest is asked for."""
    asks = not all(told.get(name) for name in _REQUIRED)
    texts = dict(told) if asks else dict.fromkeys(QUESTIONS, "") | dict(told)
    if "players" not in told and not asks:
        _assume_four()
    facts: dict[str, Any] = {}
    for name in QUESTIONS:
        if name in texts:
            facts[name] = _read(name, texts[name], facts, rules)
        elif name == "players" and not sys.stdin.isatty():
            facts[name] = _players_from_script(texts)
        else:
            facts[name] = _ask(name, facts, rules)
    rules = replace(rules, players=facts.pop("players") or rules.players)
    return Situation(rules, **{name: fact for name, fact in facts.items() if fact is not None})


def _assume_four() -> None:
    print(tr("Assuming 4 players. For 2, add --players 2."), file=sys.stderr)


def _players_from_script(texts: dict[str, str]) -> int | None:
    """A script may leave this answer out, and begin with the next."""
    answer = _answer_to("players")
    if (players := speech.read_players(answer)) is None:
        _assume_four()
        if answer:
            texts.setdefault("hand" if "trumps" in texts else "trumps", answer)
    return players


def _answer_to(name: str) -> str:
    print(f"{tr(QUESTIONS[name])}: ", end="", file=sys.stderr, flush=True)
    answer = read_line()
    if answer is None and sys.stdin.isatty():
        raise KeyboardInterrupt  # Ctrl-D
    return answer or ""


def _ask(name: str, facts: Mapping[str, Any], rules: Rules) -> Any:
    while True:
        try:
            return _read(name, _answer_to(name), facts, rules)
        except GuinoteError as error:
            if not sys.stdin.isatty():
                raise
            print(error, file=sys.stderr)


def _read(name: str, text: str, facts: Mapping[str, Any], rules: Rules) -> Any:
    if name not in _REQUIRED and speech.says_nothing(text):
        return None
    try:
        match name:
            case "players":
                if (players := speech.read_players(text)) is None:
                    raise GuinoteError(tr("answer 2 or 4, not {text}", text=brief(text)))
                return players
            case "trumps":
                return speech.read_trumps(text)
            case "cantes":
                return speech.read_cantes(text, trump=facts["trumps"][-1])
            case "exchange":
                return speech.read_exchange(text, trump=facts["trumps"][-1], deck=rules.deck)
            case "carried" | "points":
                return speech.read_score(text)
            case _:
                return read_cards(text, trump=facts["trumps"][-1])
    except GuinoteError as error:
        raise GuinoteError(f"{tr(name)}: {error}") from None
