"""A record as a run of pictures from one chair, and those pictures packed for a browser."""

from collections.abc import Iterator
from typing import Any

from card_envs.drawing.shapes import Scene
from card_envs.engine.checks import flag, shown
from card_envs.engine.decisions import Agent, Decisions, name_of
from card_envs.engine.history import copied
from card_envs.engine.options import variations
from card_envs.engine.table import Table
from card_envs.records import Record
from card_envs.showing.packing import Packer
from card_envs.showing.showdown import with_showdown
from card_envs.text.narration import meaning, seat_names

MOST_IN_A_PAGE = 20_000
_LIKELIEST = 8


class Replay:
    """The pictures of a game from the first to the last. It refuses more than `most` decisions."""

    def __init__(self, record: Record | Table, seat: object, reveal: bool, most: int) -> None:
        if isinstance(record, Table):
            record = Record.of(record)
        if not isinstance(record, Record):
            raise ValueError(f"Give one Record or Table to show, not {shown(record)}.")
        if len(record.actions) > most:
            raise ValueError(
                f"This game has {len(record.actions):,} decisions, and this form holds {most:,} at "
                f"most. A web page holds {MOST_IN_A_PAGE:,}, and `card-envs replay` prints any."
            )
        self.record, self.reveal = record, flag("reveal", reveal)
        first = next(record.tables())
        self.seat = first.checked_seat(0 if seat is None else seat)
        self.game, self._rules = first.definition, first.rules
        self._names = seat_names(self.game, first.view(self.seat))

    def _moments(self) -> Iterator[tuple[Table, Scene]]:
        before = next(self.record.tables()).states
        for table in self.record.replay():
            scene = table.scene(self.seat, self.reveal, self.record.agents or ())
            yield table, with_showdown(scene, table, before)
            before = copied(table.states)

    def scenes(self) -> Iterator[Scene]:
        """The picture at the start, and after each decision."""
        return (picture for _, picture in self._moments())

    def packed(self, agent: Agent | None = None) -> dict[str, Any]:
        """What `replay.js` shows."""
        packer, frames = Packer(self.game), []
        for step, (table, picture) in enumerate(self._moments()):
            frames.append(packer.frame(picture))
            # Another seat's options would tell what it holds.
            if agent and not table.done and (self.reveal or table.seat == self.seat):
                frames[-1]["opinion"] = self._opinion(agent, table, step)
        return {
            **packer.shared(),
            "title": " · ".join([self.game.title, *variations(self.game.options, self._rules)]),
            "frames": frames,
            "seat": self.seat,
            "names": self._names,
            "agent": name_of(agent) if agent else None,
        }

    def _opinion(self, agent: Any, table: Table, step: int) -> dict[str, Any]:
        (chances,), (value,) = agent.assess(Decisions.at(table, step))
        game, view = table.definition, table.view()
        taken = [game.action_number(each) for each in self.record.actions[step : step + 1]]
        ranked = sorted(table.legal_actions(), key=lambda action: -chances[action])
        moves = [
            {
                "name": game.actions[action],
                "meaning": meaning(game, game.actions[action], view) if action in ranked else "",
                "chance": round(float(chances[action]), 4),
                "taken": action in taken,
            }
            for action in dict.fromkeys([*ranked[:_LIKELIEST], *taken])
        ]
        return {"seat": table.seat, "value": round(float(value), 4), "moves": moves}
