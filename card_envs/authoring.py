"""All that a new game imports. The guide docs/add-a-game.md shows how the pieces go together."""

from card_envs.core import piles
from card_envs.core.bits import count, first, has, lowest, members, write_bits
from card_envs.core.chance import below, one_of
from card_envs.core.compiler.jit import compiled
from card_envs.core.layout import Layout, Segment
from card_envs.core.seating import redeal_unseen
from card_envs.core.state import (
    State,
    allow,
    allow_all,
    is_over,
    places_from,
    seat_after,
    state_type,
    win,
)
from card_envs.core.symmetry import Relabelling, Symmetry
from card_envs.drawing.furniture import Furniture, Seat
from card_envs.drawing.kit import caption, face_down, face_up
from card_envs.engine.game import Game
from card_envs.engine.names import Names
from card_envs.engine.options import RANDOM_START, STEP_LIMIT, Option, players_option
from card_envs.engine.position import PositionReader, as_bits, left_over, require
from card_envs.text.words import View

__all__ = [
    "RANDOM_START",
    "STEP_LIMIT",
    "Furniture",
    "Game",
    "Layout",
    "Names",
    "Option",
    "PositionReader",
    "Relabelling",
    "Seat",
    "Segment",
    "State",
    "Symmetry",
    "View",
    "allow",
    "allow_all",
    "as_bits",
    "below",
    "caption",
    "compiled",
    "count",
    "face_down",
    "face_up",
    "first",
    "has",
    "is_over",
    "left_over",
    "lowest",
    "members",
    "one_of",
    "piles",
    "places_from",
    "players_option",
    "redeal_unseen",
    "require",
    "seat_after",
    "state_type",
    "win",
    "write_bits",
]
