"""The turns of a match between one person and some agents."""

import secrets
import time
from pathlib import Path

from guinote_agents import advise, load
from guinote_agents.team import choice_of
from guinote_cli.terminal.keyboard import read_line
from guinote_cli.terminal.screen import HELP, Screen
from guinote_cli.terminal.seating import MatchSetup
from guinote_env import Agent, GuinoteError, Record, View, write_records
from guinote_env.batch.asking import fresh_copy
from guinote_env.lowlevel import derive
from guinote_env.records.storage import check_free
from guinote_env.support.errors import brief, printable
from guinote_env.text.language import tr
from guinote_env.text.speech import read_own_cante
from guinote_env.text.spelling import QUOTE_MARKS, plain, standard_name


class _Quit(Exception):
    pass


class Session:
    def __init__(self, setup: MatchSetup, hints: str, save: Path | None) -> None:
        self._setup, self._match, self._adviser = setup, setup.match, load(hints, 0)
        self._screen = Screen(setup.seat, self._match.rules.players)
        self._file, self._has_acted = setup.file, False
        if save is not None:
            self._choose_file(save)

    def run(self) -> None:
        screen, names = self._screen, self._setup.names
        others = (f"{screen.who(seat)}: {printable(names[seat])}" for seat in self._setup.agents)
        screen.say(f"{'. '.join(others)}.\n{tr(HELP)}")
        try:
            while self._match.winner is None:
                self._play_hand()
            has_won = self._match.winner == self._setup.seat % 2
            screen.say(tr("You win the match.") if has_won else tr("You lose the match."))
        except (_Quit, KeyboardInterrupt):
            screen.say("")
        finally:
            self._save_on_exit()

    def _save_on_exit(self) -> None:
        if self._file is None and self._has_acted and self._match.winner is None:
            self._choose_file(Path(f"match-{time.strftime('%Y%m%d')}-{secrets.token_hex(2)}.jsonl"))
        if self._file is not None:
            self._save()
            verb = "play --resume" if self._match.winner is None else "analyze"
            command = f"guinote {verb} {printable(str(self._file))}"
            self._screen.say(tr("Saved. Next: {command}", command=command))

    def _play_hand(self) -> None:
        match, setup, screen = self._match, self._setup, self._screen
        number, told = len(match.games) - 1, 0
        key = derive(setup.key, number)
        agents = {seat: fresh_copy(each, derive(key, seat)) for seat, each in setup.agents.items()}
        while True:
            view = match.games[number].view(setup.seat)
            screen.events(view, told)
            told = len(view.history)
            if view.to_move is None:
                break
            self._take_turn(agents.get(view.to_move), view.to_move)
            self._save()
        has_won = view.winner == setup.seat % 2
        outcome = tr("You win the hand") if has_won else tr("You lose the hand")
        points, garras, cotos = map(
            screen.ours_and_theirs, (view.points, match.garras, match.cotos)
        )
        screen.say(f"\n{outcome}, {points}. Garras {garras}, cotos {cotos}.")

    def _take_turn(self, agent: Agent | None, seat: int) -> None:
        view = self._match.view(seat)
        if agent is not None:
            self._match.apply(choice_of(agent, view))
        elif view.legal_actions == ["pass"]:
            self._match.apply("pass")
        else:
            self._screen.position(view)
            while self._match.view(seat) == view and self._match.winner is None:
                try:
                    self._run_command(_next_command())
                except GuinoteError as error:
                    self._screen.say(str(error))

    def _run_command(self, line: str) -> None:
        view, screen = self._match.view(self._setup.seat), self._screen
        word, _, rest = line.partition(" ")
        match plain(word):
            case "quit" | "q" | "exit" | "salir":
                raise _Quit
            case "help" | "?" | "ayuda":
                screen.say(tr(HELP))
            case "hint" | "h" | "pista":
                screen.say(str(advise(view, self._adviser)))
            case "last" | "ultima":
                screen.last_trick(view)
            case "save" | "guardar":
                if not rest.strip() and self._file is None:
                    raise GuinoteError(tr("name the file, like: save match.jsonl"))
                name = rest.strip().strip(QUOTE_MARKS)
                self._choose_file(Path(name or str(self._file)))
                kept = printable(str(self._file))
                screen.say(tr("The match is kept in {path} from now on.", path=kept))
            case "":
                screen.position(view)
            case _:
                self._match.apply(_action_meant(line, view))
                self._has_acted = True

    def _choose_file(self, path: Path) -> None:
        path = check_free(path, True)
        if path.exists() and not (self._file and self._file.exists() and path.samefile(self._file)):
            message = "{path} exists: choose another file, or go on with --resume {path}"
            raise GuinoteError(tr(message, path=path))
        write_records(path, Record(self._match, self._setup.names), force=True)
        self._file = path

    def _save(self) -> None:
        if self._file is not None:
            write_records(self._file, Record(self._match, self._setup.names), force=True)


def _action_meant(line: str, view: View) -> str:
    cante = read_own_cante(line, view.trump)
    if cante is None:
        if not (action := standard_name(line, view.trump)):
            message = "{text} is not an action: type a card like 1O, or help"
            raise GuinoteError(tr(message, text=brief(line)))
        return action
    if cante.suit or cante.worth == "40":
        return f"sing {cante.named(view.trump)}"
    cantes = [each for each in view.legal_actions if each.startswith("sing")]
    if cante.worth:
        cantes = [each for each in cantes if not each.endswith(view.trump)]
    if len(cantes) != 1:
        raise GuinoteError(tr("name the cante's suit, like: sing copas"))
    return cantes[0]


def _next_command() -> str:
    print("> ", end="", flush=True)
    if (line := read_line()) is None:
        raise _Quit
    return line
