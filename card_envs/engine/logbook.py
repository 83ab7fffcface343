"""The decisions made in a room, for records, histories and pictures of the last move."""

from card_envs.engine.room import Room
from card_envs.engine.table import Table
from card_envs.engine.tables import Numbers


class Logbook:
    """A room's own tables have no past, since noting each decision in Python slows a batch down."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._decided: list[list[int]] = [[] for _ in range(len(room.states))]
        room.on_play = self._note

    def _note(self, rows: Numbers, actions: Numbers) -> None:
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            self._decided[row].append(action)

    def forget(self, rows: Numbers) -> None:
        """These tables are dealt anew."""
        for row in rows.tolist():
            self._decided[row].clear()

    def table(self, row: int) -> Table:
        """One of the games, replayed from its deal."""
        room, variants = self._room, self._room.source.variants
        rules, seed = variants[row % len(variants)], int(room.dealt_with[row])
        table = Table._dealt(room.source.ref, rules, seed)
        for action in self._decided[row]:
            table._play(action)
            while room.skip_forced and len(forced := table.legal_actions()) == 1:
                table._play(forced[0])
        return table
