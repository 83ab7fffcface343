"""People and agents at one table. The terminal and the widget are two faces of this."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple, SupportsIndex

from card_envs.agents import AgentLike, choose, load_agent
from card_envs.engine.agent_batch import blame
from card_envs.engine.checks import IllegalMove, checked_seed
from card_envs.engine.decisions import Agent, AgentError, name_of
from card_envs.engine.table import Table
from card_envs.records import Record
from card_envs.showing.half_moves import can_cancel, is_revocable, stages
from card_envs.showing.hints import hint
from card_envs.showing.showdown import winning_cards
from card_envs.text.narration import move_in_words, new_in_hand, won_with
from card_envs.text.plain import printable
from card_envs.text.words import View


def for_players(error: Exception) -> str:
    """An error's message, without the position that an agent's has: it holds every hand."""
    return printable(error.safe_message if isinstance(error, AgentError) else str(error))


class Entry(NamedTuple):
    """A line of a person's log, the steps made by then, and the cards that it brought them."""

    step: int
    line: str
    gained: tuple[str, ...] = ()


class PlaySession:
    """A game among agents and people, who have the other seats. Each person keeps a log."""

    def __init__(
        self,
        table: Table,
        agents: Mapping[int, Agent],
        adviser: AgentLike,
        seed: SupportsIndex | None,
        skip_forced: bool = False,
    ) -> None:
        self.table, self._agents, self._adviser = table, agents, adviser
        self._seed, self._skip_forced = checked_seed(seed), skip_forced
        seats = range(table.players)
        self.people = [seat for seat in seats if seat not in agents]
        self.names = [name_of(agents[seat]) if seat in agents else "human" for seat in seats]
        self._logs: dict[int, list[Entry]] = {seat: [] for seat in self.people}
        self._last_move = dict.fromkeys(self.people, 0)  # the step at which it began

    def log(self, seat: int, since: int = 0) -> list[str]:
        """What a person has seen after so many steps."""
        return [entry.line for entry in self._logs[seat] if entry.step > since]

    def recent(self, seat: int) -> list[str]:
        """The end of that log: the last move that the person chose, and all that came after."""
        return self.log(seat, self._last_move[seat])

    def new_cards(self, seat: int, hand: Iterable[str]) -> list[str]:
        """The cards of a hand that came to a person with or after their last move."""
        recent = (entry for entry in self._logs[seat] if entry.step > self._last_move[seat])
        gained = Counter(card for entry in recent for card in entry.gained)
        return list((Counter(hand) & gained).elements())

    def play(self, action: int) -> None:
        """Make a person's decision. `IllegalMove` changes nothing."""
        seat, began = self.table.seat, stages(self.table)[0].steps
        self._apply(action)
        if not can_cancel(self.table):
            self._last_move[seat] = began

    def _apply(self, action: int) -> None:
        before = self.table.copy()
        self.table.play(action)
        shown = winning_cards(self.table, before.states)
        for seat in self.people:
            self._witness(action, before.view(seat), self.table.view(seat), shown)

    def _witness(self, action: int, before: View, after: View, shown: dict[int, list[str]]) -> None:
        game, log, step = self.table.definition, self._logs[after["observer"]], after["steps"]
        if not (game.mid_move and game.mid_move(after)):
            name = game.action_as_seen(action, before)
            log.append(Entry(step, move_in_words(game, name, before, after)))
        log += [Entry(step, won_with(game, after, seat, cards)) for seat, cards in shown.items()]
        if gained := tuple((Counter[str](after["hand"]) - Counter(before["hand"])).elements()):
            log.append(Entry(step, new_in_hand(game, gained), gained))

    def cancel(self) -> None:
        """Go back to before the move that is half made."""
        if not can_cancel(self.table):
            raise IllegalMove("No move is half made, so there is nothing to cancel.")
        while can_cancel(self.table):
            self.table.take_back()
        for log in self._logs.values():
            log[:] = [entry for entry in log if entry.step <= self.table.steps]

    def put_back(self, step: int) -> None:
        """Take one step out of the half-made move, and keep as much of the rest as can stand."""
        so_far = stages(self.table)[1:]
        kept = [table.actions_played[-1] for table in so_far if table.steps != step + 1]
        self.cancel()
        for action in kept:
            if is_revocable(self.table, action):
                self._apply(action)

    def let_agents_play(self) -> None:
        """Go on until a person decides, or the game is over."""
        table = self.table
        while not table.done:
            if table.seat in self._agents:
                self._let_play(self._agents[table.seat])
            elif self._skip_forced and len(table.legal_actions()) == 1 and not can_cancel(table):
                self._apply(table.legal_actions()[0])
            else:
                break

    def _let_play(self, agent: Agent) -> None:
        action = choose(agent, self.table, self._decision_seed())
        try:
            self._apply(action)
        except IllegalMove:  # its message would list the agent's legal moves, and so its cards
            raise blame(agent, self.table, "chose an illegal action.", action) from None

    def _decision_seed(self) -> int:
        return random.Random(f"{self._seed} {self.table.steps}").getrandbits(62)

    def hint(self) -> str:
        """The adviser's advice to the seat to move."""
        self._adviser = adviser = load_agent(self._adviser, self.table.definition.id)
        return hint(adviser, self.table, self._decision_seed())

    def next_game(self) -> "PlaySession":
        """The same players and rules, at a new table."""
        seed = random.Random(f"{self._seed} next").getrandbits(62)
        table = Table.dealt(self.table.ref, self.table.checked_rules, seed)
        return PlaySession(table, self._agents, self._adviser, seed, self._skip_forced)

    def record(self) -> Record:
        """The game so far, with the names of its players."""
        return Record.of(self.table, agents=self.names)
