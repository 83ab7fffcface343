"""Widgets for Jupyter. What they send to the browser is only what their seat may see."""

import itertools
from typing import Any, SupportsIndex

import traitlets
from anywidget import AnyWidget

from card_envs.agents import AgentError, AgentLike, load_agent
from card_envs.engine.checks import whole_number
from card_envs.engine.decisions import name_of
from card_envs.engine.table import Table, one_table
from card_envs.records import Record
from card_envs.showing.packing import asset
from card_envs.showing.panel import panel, rules_as_html
from card_envs.showing.replay import MOST_IN_A_PAGE, Replay
from card_envs.showing.session import PlaySession, for_players


class PlayWidget(AnyWidget):
    """Play one seat of a table by clicking its cards. The game goes on in that very table.

    `adviser` gives the hints, and `seed` decides the opponents' choices and the later deals.
    """

    _esm, _css = asset("table.js", "controls.js", "play.js"), asset("table.css")
    _shown = traitlets.Dict().tag(sync=True)
    _rules = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        table: Table,
        opponent: AgentLike = "ppo",
        seat: SupportsIndex = 0,
        *,
        adviser: AgentLike = "expert",
        seed: SupportsIndex | None = None,
    ) -> None:
        self._seat = whole_number("seat", seat, 0, one_table(table).players - 1)
        agent = load_agent(opponent, table.definition.id)
        others = {other: agent for other in range(table.players) if other != self._seat}
        self._session = PlaySession(table, others, adviser, seed)
        self._session.let_agents_play()
        self._updates = itertools.count()
        super().__init__(_shown=self._picture(), _rules=rules_as_html(table))
        self.on_msg(self._clicked)

    @property
    def table(self) -> Table:
        """The game in progress. The button "New game" puts another table here."""
        return self._session.table

    def play(self, action: SupportsIndex | str) -> None:
        """Make a move as a click would, and let the opponents answer."""
        self._session.let_agents_play()  # the table may have been moved on from outside
        self._session.play(self.table.definition.action_number(action))
        self._session.let_agents_play()
        self._shown = self._picture()

    def record(self) -> Record:
        """The game so far."""
        return self._session.record()

    def _clicked(self, widget: object, message: dict[str, Any], buffers: object) -> None:
        answer = {"notice": "That failed. Jupyter's log console has the error."}
        try:
            answer = {"hint": self._obey(message)}
        except (ValueError, AgentError) as error:
            answer = {"notice": for_players(error)}
        finally:  # the browser takes no other click until it has an answer
            self._shown = self._picture(**answer)

    def _obey(self, message: dict[str, Any]) -> str:
        """Carry a click out, unless the table has moved on. Returns a hint if it asks for one."""
        session, current = self._session, message.get("step") == self.table.steps
        if current and self.table.done and "new" in message:
            self._session = session.next_game()
        elif current and not self.table.done and self.table.seat == self._seat:
            match message:
                case {"hint": _}:
                    return session.hint()
                case {"cancel": _}:
                    session.cancel()
                case {"put_back": step}:
                    session.put_back(step)
                case {"move": name}:
                    session.play(self.table.definition.action_number(name))
        self._session.let_agents_play()
        return ""

    def _picture(self, notice: str = "", hint: str = "") -> dict[str, Any]:
        # Numbered, since a trait that is set to an equal value is not sent.
        answer = {"notice": notice, "hint": hint, "update": next(self._updates)}
        return panel(self._session, self._seat) | answer

    def __repr__(self) -> str:
        return (
            f"<PlayWidget: seat {self._seat} of {self.table.definition.id}; run this cell to play>"
        )


class ReplayWidget(AnyWidget):
    """Scrub through a game, with an agent's probabilities and value beside the seat's decisions.

    `reveal` shows every hand, and the agent's opinion of every seat's decisions.
    """

    _esm, _css = asset("table.js", "replay.js"), asset("table.css")
    _replay = traitlets.Dict().tag(sync=True)
    step = traitlets.Int(0).tag(sync=True)
    """How many of the record's decisions have been made in the picture. It can be set."""

    def __init__(
        self,
        record: Record | Table,
        agent: AgentLike | None = None,
        seat: SupportsIndex | None = None,
        reveal: bool = False,
    ) -> None:
        self.replay = replay = Replay(record, seat, reveal, MOST_IN_A_PAGE)
        judge = None if agent is None else load_agent(agent, replay.game.id)
        if judge is not None and not hasattr(judge, "assess"):
            raise ValueError(
                f"The agent {name_of(judge)!r} gives no probabilities. Name a network, such as ppo."
            )
        super().__init__(_replay=replay.packed(judge))

    @traitlets.validate("step")
    def _within_the_game(self, proposal: Any) -> int:
        return whole_number("step", proposal["value"], 0, len(self.replay.record.actions))

    def __repr__(self) -> str:
        decisions = len(self.replay.record.actions)
        return f"<ReplayWidget: {decisions} decisions; run the notebook to watch>"
