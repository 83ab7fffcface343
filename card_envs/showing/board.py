"""A seat's view, drawn in a terminal. All text goes in as `Text`, so none is read as markup."""

import re
from collections import Counter

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table as Grid
from rich.text import Text

from card_envs.drawing.colours import INK
from card_envs.drawing.furniture import Furniture, Seat
from card_envs.engine.game import Game
from card_envs.text.cards import SUIT_SIGNS
from card_envs.text.narration import meaning, seat_names
from card_envs.text.plain import counted, printable
from card_envs.text.words import View

_FRENCH_CARD = re.compile(r"\b(10|[2-9AJQK])([CDHS])\b")


class Board:
    """One seat's view, as things that Rich can print."""

    def __init__(self, game: Game, view: View, ascii_only: bool) -> None:
        self._game, self._view, self._ascii = game, view, ascii_only
        self._furniture = game.furnish(view, None) if game.furnish else Furniture([])

    def table(self, agents: list[str], new: list[str]) -> RenderableType:
        """The seats, the middle and the hand, with its `new` cards marked."""
        view, seats = self._view, Grid.grid(padding=(0, 2))
        for seat, name in enumerate(seat_names(self._game, view)):
            extras = self._furniture.seats[seat] if self._furniture.seats else Seat()
            moving = seat == view["seat"] and not view["done"]
            who = "you" if seat == view["observer"] else printable(agents[seat])
            seats.add_row(
                Text(f"{'>' if moving else ' '} {name}", "bold yellow" if moving else ""),
                Text(who, "dim"),
                Text(counted(view["hand_sizes"][seat], "card")),
                Text(", ".join(extras.flags), "bold red"),
            )
        lines = [self._with_cards(printable(line)) for line in self._game.describe(view)]
        cards, unmarked = [], Counter(new)
        for card in self._furniture.sort(view["hand"]):
            cards.append(self._card(card, new=unmarked[card] > 0))
            unmarked[card] -= 1
        hand = Columns(cards, padding=0)
        title = Text(f"{self._game.title}, step {view['steps']}", "bold")
        body = Group(seats, Text(), *lines, hand)
        return Panel(body, title=title, title_align="left", border_style="green")

    def menu(self, legal: list[int]) -> RenderableType:
        """The legal moves, numbered from 1."""
        items = []
        for place, action in enumerate(legal, 1):
            name = self._game.actions[action]
            effect = meaning(self._game, name, self._view)
            about = (f" ({effect})" if effect else "", "dim")
            items.append(
                Text.assemble((f"{place:>3} ", "bold cyan"), self._with_cards(name), about)
            )
        return Columns(items, padding=(0, 2), column_first=True)

    def _signed(self, card: str) -> str:
        return card if self._ascii else card[:-1] + SUIT_SIGNS[card[-1]]

    def _with_cards(self, words: str) -> Text:
        text, end = Text(), 0
        for match in _FRENCH_CARD.finditer(words):
            text.append(words[end : match.start()])
            text.append(self._signed(match[0]), "bold red" if match[2] in "DH" else "bold")
            end = match.end()
        return text.append(words[end:])

    def _card(self, card: str, new: bool) -> RenderableType:
        words, colour, symbol = self._furniture.deck.corner(card)
        face = Text(f"{self._signed(card) if symbol else printable(words):^4}")
        face.stylize(f"bold {'black' if colour == INK else colour} on bright_white")
        framed = Panel(face, padding=0, expand=False)
        return Group(framed, Text(" new", "bold green")) if new else framed
