"""The talks of Trading Poker as a data frame."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from card_envs.records.frames import facts
from card_envs.records.record import Record, Records
from card_envs.records.unrolling import chunks
from card_envs.system.extras import require_extra

if TYPE_CHECKING:
    from pandas import DataFrame

_GAME = "trading_poker"
_LISTS = ("wants", "offers", "counter_wants", "counter_offers", "asker_gave", "partner_gave")
_COLUMNS = (
    *("record", "step", "asker", "partner", "asker_agent", "partner_agent"),
    *("countered", "outcome", *_LISTS),
)


def to_talks(records: Records) -> DataFrame:
    """A pandas frame with a row for each talk in some records of Trading Poker, or a file of them.

    `asker` began it with `partner`, at `step` of `record`. `wants` and `offers` list the suits of
    the asker's terms, and `counter_wants` and `counter_offers` the partner's, if it `countered`.
    `outcome` is `accepted`, `refused` or `unfinished`. `asker_gave` and `partner_gave` list cards.
    """
    require_extra("data", "to_talks", "pandas")
    import pandas as pd

    rows: list[dict[str, Any]] = []
    for chunk in chunks(records):
        if chunk.game.name != _GAME:
            raise ValueError(f"Only {_GAME} has talks, and these records are of {chunk.game.name}.")
        moves = pd.DataFrame(facts(chunk)).sort_values(["record", "step"])
        for _, game in moves.groupby("record"):
            rows += _talks(game, chunk.records[game["record"].iloc[0] - chunk.first])
    return pd.DataFrame(rows, columns=_COLUMNS)


def _talks(moves: DataFrame, record: Record) -> Iterator[dict[str, Any]]:
    """One game's talks. One that was under way in the position that it began from is left out."""
    players = record.rules["players"]
    agents, talk = record.agents or [None] * players, dict[str, Any]()
    for number, step, seat, action in moves[["record", "step", "seat", "action"]].to_numpy():
        verb, _, word = action.partition(" ")
        if talk and verb in ("ask", "pass", "pile", "wash"):
            yield talk
            talk = {}
        if verb == "ask":
            partner = (seat + int(word)) % players
            opening = (
                number,
                step,
                seat,
                partner,
                agents[seat],
                agents[partner],
                False,
                "unfinished",
            )
            talk = dict(zip(_COLUMNS, (*opening, *([] for _ in _LISTS)), strict=True))
        elif talk:
            _note(talk, seat, verb, word)
    if talk:
        yield talk


def _note(talk: dict[str, Any], seat: int, verb: str, word: str) -> None:
    prefix = "counter_" * talk["countered"]
    if verb in ("want", "offer"):
        talk[f"{prefix}{verb}s"].append(word)
    elif verb == "counter":
        talk["countered"] = True
    elif verb == "refuse":
        talk["outcome"] = "refused"
    elif verb == "give":
        talk["asker_gave" if seat == talk["asker"] else "partner_gave"].append(word)
        owed = len(talk[f"{prefix}wants"]) + len(talk[f"{prefix}offers"])
        if len(talk["asker_gave"]) + len(talk["partner_gave"]) == owed:
            talk["outcome"] = "accepted"
