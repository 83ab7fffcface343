"""Recorded decisions as conversations, for fine-tuning a language model."""

import json
import os
from collections.abc import Iterator
from typing import SupportsIndex

from card_envs.agents.text.prompts import Prompter
from card_envs.engine.checks import flag, unknown
from card_envs.records.record import Records, played_out
from card_envs.system.files import user_path, write_atomically


def write_chats(
    path: str | os.PathLike[str],
    records: Records,
    *,
    agent: str | None = None,
    winners_only: bool = False,
    rules: bool = True,
    moves: SupportsIndex = 0,
) -> None:
    """Write JSON Lines with a chat for each decision that had several legal moves.

    Each line's `messages` are a `TextAgent`'s prompt, and the reply `Move:` with the move made.
    `agent` keeps only the seats that the records give this name, and `winners_only` those that won.
    """
    prompter, losers_too = Prompter(rules, moves), not flag("winners_only", winners_only)
    target = user_path(path)
    if isinstance(records, str | os.PathLike) and target.resolve() == user_path(records).resolve():
        raise ValueError(f"The chats would replace the records in {target}. Name another file.")

    def lines() -> Iterator[bytes]:
        names = dict[str, None]()
        for record, end in played_out(records):
            names |= dict.fromkeys(record.agents or ())
            seats = range(end.players) if losers_too else end.winners
            if agent is not None:
                seats = [seat for seat in seats if record.agents and record.agents[seat] == agent]
            for move, table in zip(record.actions, record.replay(), strict=False):
                legal = [table.action_names[action] for action in table.legal_actions()]
                if table.seat in seats and legal[1:] and move in legal:  # a mis-play is no example
                    reply = {"role": "assistant", "content": f"Move: {move}"}
                    chat = {"messages": [*prompter.messages(table), reply]}
                    yield f"{json.dumps(chat)}\n".encode()
        if agent is not None and agent not in names:
            raise ValueError(unknown("agent in these records", agent, names))

    write_atomically(target, lines())
