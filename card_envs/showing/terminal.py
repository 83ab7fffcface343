"""Playing at a keyboard."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text

from card_envs.agents import AgentError
from card_envs.records import write_records
from card_envs.showing.board import Board
from card_envs.showing.half_moves import can_cancel
from card_envs.showing.parsing import read_moves
from card_envs.showing.session import PlaySession, for_players
from card_envs.system.files import claim_file, side_file, user_path
from card_envs.system.signals import defer_signals
from card_envs.text.narration import ending, question, seat_names, verdict
from card_envs.text.plain import printable

_COMMANDS = """
## At the prompt

Type a move's number in the list, or its name. Case doesn't matter, a card alone will do for the
move that uses it, and one verb can take several cards. Enter alone makes the only move there is.

- `hint` asks an agent what it would do.
- `cancel` takes back a move of several decisions, until its last one.
- `look` shows the table again, and `log` all the moves so far.
- `save FILE` writes the game so far, for `--resume` and `card-envs replay`.
- `help` shows this page, and `quit` leaves.
"""
_CLEAR_SCROLLBACK = "\x1b[3J"


@contextmanager
def claim_save_path(path: Path, ours: Path | None = None) -> Iterator[None]:
    """Refuse a file that can't be written, or that is for something else than this game."""
    if not path.parent.is_dir():
        raise ValueError(f"There is no folder {path.parent} to save in.")
    with claim_file(path):
        if path.exists() and not (ours and ours.exists() and path.samefile(ours)):
            raise ValueError(f"{path} exists already. Name another file.")
        yield


class Terminal:
    """A session in a terminal, kept in `file` until the game ends or its players leave."""

    def __init__(self, session: PlaySession, console: Console, file: Path | None = None) -> None:
        self._session, self._table, self._console = session, session.table, console
        self._game, self._file = session.table.definition, file
        self._told = dict.fromkeys(session.people, 0)  # the step up to which each has read its log
        self._claims = ExitStack()
        self._seat = session.people[0]
        self._at_keyboard = self._seat if len(session.people) == 1 else None

    def run(self) -> None:
        """Greet the players and play. However the game stops, it is saved."""
        self._say(f"{self._game.title}. {self._game.summary}", "bold")
        self._say("Type help for the rules, hint for advice, or quit to leave.", "dim")
        if self._game.typing_tip:
            self._say(self._game.typing_tip, "dim")
        try:
            self._play()
        except EOFError:
            self._say("\nYou left the table.")
        except KeyboardInterrupt:
            with suppress(OSError):  # the terminal may be gone
                self._say("")
            raise
        finally:
            with defer_signals(), self._claims:
                if self._file:
                    self._save(self._file)

    def _play(self) -> None:
        self._session.let_agents_play()
        while not self._table.done:
            if self._file:
                with side_file(self._file):  # so that even a kill loses one move at most
                    write_records(self._file, [self._session.record()])
            self._hand_over(self._table.seat)
            self._look()
            while not self._obey(self._ask(f"{self._name()}> ")):
                pass
            self._session.let_agents_play()
        self._look()
        result = verdict if len(self._session.people) == 1 else ending
        self._say(result(self._game, self._table.view(self._seat)), "bold yellow")

    def _say(self, words: str, style: str = "") -> None:
        self._console.print(Text(words, style))

    def _ask(self, prompt: str) -> str:
        line = self._console.input(Text(prompt, "bold"))
        if line.strip().lower() in ("quit", "exit"):
            raise EOFError
        return line

    def _name(self) -> str:
        return seat_names(self._game, self._table.view(self._seat))[self._seat]

    def _hand_over(self, seat: int) -> None:
        """Wipe one person's cards off the screen before the next one looks."""
        self._seat = seat
        if seat == self._at_keyboard:
            return
        if self._at_keyboard is not None:
            self._console.clear()
            if self._console.is_terminal and not self._console.is_dumb_terminal:
                self._console.file.write(_CLEAR_SCROLLBACK)
        self._ask(f"Pass the keyboard to {self._name()}, then press Enter. ")
        self._at_keyboard = seat

    def _look(self) -> None:
        self._say("")
        self._tell(self._session.log(self._seat, since=self._told[self._seat]))
        self._told[self._seat] = self._table.steps
        view = self._table.view(self._seat)
        board = Board(self._game, view, self._console.options.ascii_only)
        new = self._session.new_cards(self._seat, view["hand"])
        self._console.print(board.table(self._session.names, new))
        if not self._table.done:
            self._say(question(self._game, view), "bold")
            self._console.print(board.menu(self._table.legal_actions()))
        if can_cancel(self._table):
            self._say("Until this move is complete, cancel takes it back.", "dim")

    def _tell(self, lines: list[str]) -> None:
        for line in lines:
            self._say(f"  {line}", "cyan")

    def _obey(self, line: str) -> bool:
        """Carry a line out, and tell whether it changed the table."""
        word, _, rest = line.strip().partition(" ")
        try:
            match word.lower():
                case "help" | "rules" | "?":
                    page = self._game.rules_page(self._table.rules) + _COMMANDS
                    page += f"\n{self._game.typing_tip}"
                    self._console.print(Markdown(page), width=min(self._console.width, 100))
                case "hint":
                    self._say(self._session.hint(), "green")
                case "cancel":
                    self._session.cancel()
                    return True
                case "look":
                    self._look()
                case "log":
                    self._tell(self._session.log(self._seat) or ["Nobody has moved yet."])
                case "save":
                    self._save_as(rest.strip().strip("\"'"))
                case _:
                    for action in read_moves(self._table, line):
                        self._session.play(action)
                    return True
        except (ValueError, OSError, AgentError) as error:
            self._say(for_players(error), "red")
        return False

    def _save_as(self, name: str) -> None:
        path = user_path(name) if name else self._file
        if path is None:
            raise ValueError("Name a file, as in: save game.jsonl")
        self._claims.enter_context(claim_save_path(path, self._file))
        self._save(path)
        self._file = path

    def _save(self, path: Path) -> None:
        write_records(path, [self._session.record()])
        with suppress(OSError):
            self._say(printable(f"Saved in {path}."))
