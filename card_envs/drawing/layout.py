"""Where everything lies: the table, the seats around it, and the viewer's hand in front."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from card_envs.drawing.cards import Deck
from card_envs.drawing.colours import GOLD, GREY, INK, NIGHT, PAPER, RED, SLATE, WHITE
from card_envs.drawing.furniture import MIDDLE_WIDTH, Furniture, Seat, spread
from card_envs.drawing.lettering import label, pill, text
from card_envs.drawing.shapes import (
    Box,
    Colour,
    Placed,
    Plate,
    Scene,
    Shape,
    Sprite,
    cached,
    centred,
    disc,
    moved,
    zoomed,
)
from card_envs.text.plain import counted

WIDTH, HEIGHT = 1024, 640  # multiples of 16, as video codecs like
_PLATE_WIDTH, _PLATE_HEIGHT, _SEAT_WIDTH = 196, 42, 220
_HAND_TOP, _HAND_WIDTH, _LEAST_STEP = 464, 900, 25


class Player(NamedTuple):
    """A seat, as the viewer sees it."""

    seat: int
    name: str
    cards: Sequence[str | None]
    """None for each that lies face down."""
    status: str = ""
    """Such as "to move". It lights the plate up."""


def lay_out(
    furniture: Furniture,
    players: Sequence[Player],
    playable: Collection[str],
    title: str,
    subtitle: str,
    news: str,
) -> Scene:
    """The whole picture. `players` go clockwise from the viewer, whose `playable` cards are lit."""
    seats = furniture.seats or [Seat()] * len(players)
    viewer, *others = players
    name, details = label(title, 21, WHITE, 300), label(subtitle, 14, GREY, 680)
    placed = [Placed(name, 22, 5), Placed(details, WIDTH - 22 - details.width, 12)]
    placed += in_the_middle(furniture.middle)
    for player, (x, y, room) in zip(others, _chairs(len(others)), strict=True):
        placed += moved(spread(furniture.deck, player.cards, room), x - room / 2, y + 47)
        placed += _plate(player, seats[player.seat], x, y)
    if news:
        placed.append(centred(pill(news, 16, "#000000a0", WHITE, 900), WIDTH / 2, 431))
    placed += _plate(viewer, seats[viewer.seat], WIDTH / 2, 595, flags_beside=True)
    plates = [
        _as_text(player, seats[player.seat], furniture.deck, with_cards=player is not viewer)
        for player in sorted(players, key=lambda player: player.seat)
    ]
    return Scene(
        ground=_table(furniture.felt),
        table=tuple(placed),
        hand=tuple(_hand(furniture.deck, [card for card in viewer.cards if card], playable)),
        playable=playable,
        plates=tuple(plates),
        news=news,
        summary=f"{title}, {subtitle}. {news}".strip(),
    )


def in_the_middle(placed: Iterable[Placed]) -> list[Placed]:
    """Furniture, moved from its own coordinates to the table's."""
    return moved(placed, (WIDTH - MIDDLE_WIDTH) / 2, 186)


def _note(player: Player, seat: Seat) -> str:
    return " · ".join(filter(None, [counted(len(player.cards), "card"), seat.note]))


def _as_text(player: Player, seat: Seat, deck: Deck, with_cards: bool) -> Plate:
    cards = tuple(deck.short_name(card) for card in player.cards if card and with_cards)
    return Plate(player.name, _note(player, seat), player.status, seat.flags, cards)


@cached
def _table(felt: Colour) -> Sprite:
    def ring(inset: float, colour: Colour, radius: float, line: float = 0) -> Box:
        width, height = WIDTH - 12 - 2 * inset, HEIGHT - 48 - 2 * inset
        return Box(6 + inset, 42 + inset, width, height, colour, radius, line)

    rail = ring(0, "#3a2416", 96), ring(2, "#6e4526", 94), ring(4, "#8a5a32", 92, 3)
    cloth = ring(13, "#2b1a10", 83), ring(15, felt, 81), ring(15, "#00000024", 81, 7)
    light = (ring(inset, "#ffffff03", 70 + inset / 2) for inset in range(40, 200, 22))
    return Sprite(WIDTH, HEIGHT, (Box(0, 0, WIDTH, HEIGHT, NIGHT), *rail, *cloth, *light))


def _chairs(count: int) -> list[tuple[float, float, float]]:
    """The middle and top of each other seat's plate, and the width for its cards, clockwise."""
    a_side = 0 if count < 3 else 1 if count < 6 else 2
    heights = [[], [226], [176, 300]][a_side]
    across = count - 2 * a_side
    room = min(740 / max(across, 1), 420)
    return [
        *((142, y, _SEAT_WIDTH) for y in reversed(heights)),
        *((WIDTH / 2 + room * (at - (across - 1) / 2), 62, room - 20) for at in range(across)),
        *((WIDTH - 142, y, _SEAT_WIDTH) for y in heights),
    ]


def _plate(
    player: Player, seat: Seat, x: float, y: float, flags_beside: bool = False
) -> list[Placed]:
    lit, left, note = bool(player.status), x - _PLATE_WIDTH / 2, _note(player, seat)
    placed = [
        Placed(_bare_plate(player.seat, lit, seat.progress), left, y),
        Placed(label(player.name, 16, INK if lit else WHITE, 140), left + 41, y),
        Placed(label(note, 13, INK if lit else GREY, 142), left + 41, y + 18),
    ]
    flags = [pill(player.status, 12, PAPER)] if lit else []
    flags += [pill(flag, 12, RED, WHITE) for flag in seat.flags]
    edge = left + _PLATE_WIDTH + (8 if flags_beside else 0)
    for flag in flags:
        if flags_beside:
            placed.append(Placed(flag, edge, y + 11))
            edge += flag.width + 4
        else:
            placed.append(Placed(flag, edge - flag.width, y - 16))
            edge -= flag.width + 3
    return placed


@cached
def _bare_plate(seat: int, lit: bool, progress: float | None) -> Sprite:
    middle = _PLATE_HEIGHT / 2
    shapes: list[Shape] = [
        Box(0, 0, _PLATE_WIDTH, _PLATE_HEIGHT, GOLD if lit else SLATE, middle),
        Box(0, 0, _PLATE_WIDTH, _PLATE_HEIGHT, "#ffffff30", middle, 1),
        disc(middle, middle, 15, INK if lit else "#3b475a"),
        text(str(seat), middle, middle, 17, WHITE),
    ]
    if progress is not None:
        shapes.append(Box(42, 36, 136, 3, "#00000030" if lit else "#ffffff30", 1.5))
        if progress:
            shapes.append(Box(42, 36, 136 * progress, 3, INK if lit else GOLD, 1.5))
    return Sprite(_PLATE_WIDTH, _PLATE_HEIGHT, tuple(shapes))


def _hand(deck: Deck, held: list[str], playable: Collection[str]) -> list[Placed]:
    if not held:
        return []
    crowded = _LEAST_STEP * (len(held) - 1) + deck.face(held[0]).width > _HAND_WIDTH
    half, placed = (len(held) + 1) // 2, []
    rows, zoom = ([held[:half], held[half:]], 0.72) if crowded else ([held], 1)
    for number, row in enumerate(rows):
        faces = [zoomed(deck.face(card), zoom) for card in row]
        width = faces[0].width
        step = min(width + 6, (_HAND_WIDTH - width) / max(len(row) - 1, 1))
        left, top = (WIDTH - width - step * (len(row) - 1)) / 2, _HAND_TOP + 38 * number - 2
        for at, (card, face) in enumerate(zip(row, faces, strict=True)):
            x, y = round(left + step * at), top
            if card in playable:
                placed.append(Placed(_halo(face.width, face.height), x - 3, y - 3))
            placed.append(Placed(face, x, y, card))
    return placed


@cached
def _halo(width: int, height: int) -> Sprite:
    return Sprite(width + 6, height + 6, (Box(0, 0, width + 6, height + 6, GOLD, 10),))
