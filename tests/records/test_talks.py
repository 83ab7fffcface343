import pytest

from card_envs import Table
from card_envs.records import Record, to_talks

HANDS = ["5H 6H 7H 8H 2C", "9H 3C 3D 3S KD", "AC 4C 7D JS QS", "AD 4D 7S JC QC"]


def test_each_talk_is_a_row():
    table = Table.from_position({"game": "trading_poker", "hands": [h.split() for h in HANDS]})
    for action in (
        *("ask +2", "want D", "offer C", "propose", "refuse"),
        *("ask +2", "want C", "want C", "offer D", "offer S", "propose"),
        *("counter", "want S", "offer D", "propose", "accept", "give 3S", "give AD"),
        *("pass", "ask +1", "want H"),
    ):
        table.play(action)
    first, second, third = to_talks([Record.of(table, list("abcd"))]).to_dict("records")
    assert second == {
        **{"record": 0, "step": 5, "asker": 1, "partner": 3},
        **{"asker_agent": "b", "partner_agent": "d", "countered": True, "outcome": "accepted"},
        **{"wants": ["C", "C"], "offers": ["D", "S"], "counter_wants": ["S"]},
        **{"counter_offers": ["D"], "asker_gave": ["3S"], "partner_gave": ["AD"]},
    }
    assert (first["outcome"], first["countered"], first["asker_gave"]) == ("refused", False, [])
    assert (third["outcome"], third["partner"]) == ("unfinished", 0)


def test_other_games_have_none():
    assert to_talks([]).empty
    with pytest.raises(ValueError, match="Only trading_poker"):
        to_talks([Record.of(Table("traffic", seed=0))])
