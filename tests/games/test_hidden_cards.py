"""Positions that give "?" for the cards that a seat can't see."""

import copy
import json
from collections import Counter

import pytest

from card_envs import Table, Tables
from card_envs.agents import choose
from card_envs.records import Record
from tests.games.fuzzing import played_positions
from tests.games.playing import FRENCH, GAMES, all_but, hand, position_of, table_at
from tests.processes import ROOT

SEEDS = range(20)
MINE = "5H 6H 2C 9D KS"
FIVE = "? ? ? ? ?"


def as_seen_by(seat, position):
    """The position with a "?" for each card that the seat can't see."""
    seen = copy.deepcopy(position)
    hidden = [seen[key] for key in ("stock", "pile", "directions") if key in seen]
    hidden += [cards for other, cards in enumerate(seen["hands"]) if other != seat]
    if "aside" in seen:
        sides = zip((seen["turn"], seen["partner"]), seen["aside"], strict=True)
        hidden += [cards for other, cards in sides if other != seat]
        hidden += [each for other, row in enumerate(seen["given"]) if other != seat for each in row]
    for cards in hidden:
        cards[:] = ["?"] * len(cards)
    return seen


def suits(cards):
    return Counter(card[-1] for card in cards)


@pytest.mark.parametrize("game", GAMES)
def test_a_seat_cannot_tell_the_deal_from_the_real_table(game):
    for seed, position in enumerate(played_positions(game)[::4]):
        seat, real = seed % len(position["hands"]), Table.from_position(position)
        dealt = Table.from_position(as_seen_by(seat, position), seed)
        assert dealt.view(seat) == real.view(seat)
        assert dealt.observe(seat).tolist() == real.observe(seat).tolist()
        assert Table.from_position(dealt.position()).position() == dealt.position()


@pytest.mark.usefixtures("fifth_game")
@pytest.mark.parametrize("game", [*GAMES, "high_card"])
def test_the_seed_deals_them_and_advice_does_not_depend_on_it(game):
    real = Table(game, seed=3)
    position = as_seen_by(0, real.position())
    first, again, other = (Table.from_position(position, seed) for seed in (1, 1, 2))
    assert first.position() == again.position()
    assert first.position()["hands"][1:] != other.position()["hands"][1:]
    assert first.history_key(0) == other.history_key(0) == real.history_key(0)
    assert position == as_seen_by(0, real.position())  # it was left as it was


def test_an_agent_advises_and_the_game_can_be_recorded():
    table = table_at("jack_change_it", hands=["5D 7D QH", "? ? ? ?"], discards="7H")
    table.play(choose("heuristic", table))
    assert Record.of(table).table().position() == table.position()


def test_each_table_of_a_batch_gets_its_own_deal():
    tables = Tables("jack_change_it", 8, seed=0, players=2)
    tables.reset(positions=position_of("jack_change_it", hands=[MINE, FIVE], discards="7H"))
    assert len({tuple(hand(tables.table(index), 1)) for index in range(8)}) == 8


def test_named_cards_stay_put_and_any_other_can_be_dealt():
    dealt = Counter()
    for seed in range(400):
        table = table_at("jack_change_it", seed, hands=["5D", "? AS"], discards="7H", stock="2C ?")
        assert table.position()["stock"][-2] == "2C"
        dealt.update(hand(table, 1))
    assert dealt.pop("AS") == 400
    assert set(dealt) == set(FRENCH) - {"5D", "AS", "7H", "2C"}


@pytest.mark.parametrize("typed", [" ? ", "??", "?\n"])
def test_the_mark_may_be_typed_loosely(typed):
    position = position_of("jack_change_it", hands=["5D", "?"], discards="7H")
    loose = Table.from_position(position | {"hands": [["5D"], [typed]]})
    assert loose.position() == Table.from_position(position).position()


@pytest.mark.parametrize(
    ("game", "keys", "cause"),
    [
        (
            "jack_change_it",
            {"hands": ["5D", "? " * 40], "stock": "? " * 11, "discards": "7H"},
            r'there are 51 "\?" \(40 in hands\[1\], 11 in stock\), but only 50 cards are left',
        ),
        (
            "traffic",
            {"hands": ["5D", "?"], "flow": "7H", "direction_pile": "2 3", "directions": "? " * 9},
            r"\(9 in directions\), but only 8 cards are left",
        ),
        ("truckin", {"hands": ["R1 R1", "? " * 47]}, r"\(47 in hands\[1\]\), but only 46"),
        ("trading_poker", {"hands": [MINE, *[FIVE] * 3], "pile": "? " * 33}, "33 in pile.*only 47"),
        (
            "trading_poker",
            {"hands": [MINE, *[FIVE] * 3], "given": [[["?"] * 53] * 4] * 4},
            r'given\[0\]\[0\] has 53 "\?", but only 52',
        ),
        ("jack_change_it", {"hands": ["5D", "?"], "discards": "? 7H"}, "In discards: .* hidden"),
        ("traffic", {"hands": ["5D", "?"], "flow": "7H", "direction_pile": "?"}, "In direction_p"),
        ("truckin", {"hands": ["R1", "?"], "meld": "? ? ?"}, 'In meld: "\\?" is for hidden cards'),
        ("truckin", {"hands": ["R1 R1", "?"], "known": ["", "R1"]}, "seat 1 is known to hold R1"),
    ],
)
def test_what_cannot_be_dealt_is_refused_by_name(game, keys, cause):
    with pytest.raises(ValueError, match=cause):
        table_at(game, **keys)


def test_the_twos_of_a_penalty_are_in_no_hand():
    for seed in SEEDS:
        table = table_at("jack_change_it", seed, hands=["5D", "? " * 20], discards="2H", penalty=8)
        assert {"2C", "2D", "2S"} < set(table.position()["stock"])


def test_a_seat_that_could_not_follow_lacks_the_suit_unless_it_may_bluff():
    keys = {"hands": ["5D", "? " * 9], "discards": "7H", "not_in_suit": [[0] * 4, [0, 0, 8, 9]]}

    def most(**rules):
        hands = [hand(table_at("jack_change_it", seed, rules=rules, **keys), 1) for seed in SEEDS]
        return [max(suits(cards)[suit] for cards in hands) for suit in "HS"]

    assert most() == [1, 0]
    assert min(most(voluntary_draw=True)) > 1


def test_memory_that_nothing_fits_is_no_reason_to_refuse():
    keys = {"hands": ["5D", "?"], "discards": "2H", "not_in_suit": [[0] * 4, [1] * 4]}
    assert hand(table_at("jack_change_it", penalty=8, **keys), 1)[0][0] != "2"


def test_a_hand_lacks_the_ranks_that_are_ruled_out():
    ruled_out = [[0] * 13, [4] * 11 + [3, 0]]
    keys = {"hands": ["5D", "? ? ? ?"], "flow": "7H", "direction_pile": "2", "ruled_out": ruled_out}
    for seed in SEEDS:
        assert [card[0] for card in hand(table_at("traffic", seed, **keys), 1)] == list("KKKQ")


def test_a_hand_has_its_known_cards_and_the_rest_of_its_truck_stop():
    keys = {"hands": ["R1", "? ? ? ?"], "known": ["", "R1 C2"], "discards": "S4", "swapped": 1}
    for seed in SEEDS:
        first, second, *rest = hand(table_at("truckin", seed, seat=1, **keys), 1)
        assert (first[:2], second, [card[0] for card in rest]) == ("C2", "R1b", ["S", "S"])


@pytest.mark.parametrize("players", [4, 8])
def test_exactly_the_declared_hands_are_one_away(players):
    declared = list(range(2, players))
    for seed in range(5):
        hands = [MINE, "? " * 18, *[FIVE] * (players - 2)]
        table = table_at("trading_poker", seed, hands=hands, one_away=declared)
        assert (
            Table.from_position(table.position() | {"one_away": None}).view()["one_away"]
            == declared
        )


def test_unless_it_is_declared_a_hand_is_one_away_by_its_named_cards_only():
    hands = ["5H 6H 7H 8H ?", "? " * 15, "? " * 10, "? " * 10]
    for seed in SEEDS:
        assert table_at("trading_poker", seed, hands=hands).view()["one_away"] == [0]


def test_a_declaration_that_no_deal_fits_is_refused():
    hands = [MINE, "2D 4S JC ? 9H", FIVE, FIVE]
    with pytest.raises(ValueError, match=r"one_away must be \[\] for these hands"):
        table_at("trading_poker", hands=hands, one_away=[1])


def test_a_trader_holds_what_it_promised_and_sets_aside_what_it_owes():
    talk = {"turn": 1, "seat": 1, "partner": 2, "phase": "give", "terms": ["C C C C S", "D " * 5]}
    for seed in SEEDS:
        hands, aside = [MINE, "? ? ?", FIVE, FIVE], ["? ?", ""]
        position = table_at("trading_poker", seed, hands=hands, aside=aside, **talk).position()
        assert suits(position["hands"][1] + position["aside"][0]) == {"C": 4, "S": 1}
        assert suits(position["hands"][2]) == {"D": 5}


def test_a_card_that_was_given_unseen_lies_where_it_went():
    given = [[[]] * 4, [[], ["?"], ["?", "?"], []], [[]] * 4, [[]] * 4]
    position = table_at("trading_poker", hands=[MINE, *[FIVE] * 3], given=given).position()
    _, to_pile, to_seat_2, _ = position["given"][1]
    assert (len(to_pile), len(to_seat_2)) == (1, 2)
    assert all_but(to_pile, *position["pile"]) == all_but(to_seat_2, *position["hands"][2]) == ""


def test_stored_positions_are_dealt_as_ever():
    for sample in json.loads((ROOT / "tests/samples/hidden-cards-1.json").read_text("utf-8")):
        dealt = Table.from_position(sample["position"], sample["seed"]).position()
        assert dealt["hands"] == sample["hands"]
