from collections import Counter

import numpy as np
import pytest

from card_envs import Table, Tables
from card_envs.agents import Decisions
from card_envs.agents.expert.determinization import resampled_from
from tests.games.playing import (
    FRENCH,
    all_but,
    cards,
    hand,
    legal,
    named,
    play,
    seen,
    sizes,
    table_at,
)
from tests.referees.trading_poker import check_deal, nearest, suits

MINE, YOURS = "2C 3C 9C 2D 9D KH", "4C 4D 5D 4H 9H 2S"
ASKS = {"ask +1", "ask +2", "ask +3"}
WANTS = {f"want {suit}" for suit in "CDHS"}


def poker(*hands, players=4, **keys):
    """These hands for the first seats, and five cards that lead nowhere for each of the rest."""
    placed = (*hands, *keys.get("aside", ()), keys.get("pile", ""))
    spare = all_but(FRENCH * (1 if players == 4 else 2), *placed).split()
    others = players - len(hands)
    fillers = [" ".join(spare[seat :: len(spare) // 5][:5]) for seat in range(others)]
    return table_at("trading_poker", hands=[*hands, *fillers], **keys)


def proposed(table, offers, wants, ask="ask +1"):
    terms = [*(f"offer {suit}" for suit in offers), *(f"want {suit}" for suit in wants)]
    return play(table, *([ask] if ask else []), *terms, "propose")


def trade(table, mine, yours):
    """The seat on turn swaps one card with the seat to its left."""
    return play(proposed(table, mine[-1], yours[-1]), "accept", f"give {mine}", f"give {yours}")


def moment(table):
    return table.seat, table.view()["phase"]


def gives(table):
    return {action.removeprefix("give ") for action in legal(table) if action.startswith("give")}


def in_suits(ranks, suits):
    return " ".join(rank + suit for suit in suits for rank in ranks.split())


# Set-up


@pytest.mark.parametrize(("players", "pile"), [(4, 12), (5, 54), (6, 44), (7, 34), (8, 24)])
def test_ten_cards_each_from_one_deck_or_two(players, pile):
    table = Table("trading_poker", seed=1, players=players)
    assert (sizes(table), table.view()["pile_size"]) == ([10] * players, pile)
    assert legal(table) == {"pass", "pile", "wash", *(f"ask +{k}" for k in range(1, players))}


@pytest.mark.parametrize("wash", [True, False])
def test_a_made_deal_is_washed_for_free(wash):
    # Roughly one hand in 300 is dealt made, so these 4,000 hold a dozen.
    for seed in range(1000):
        check_deal(Table("trading_poker", seed=seed, wash=wash).position())


def test_a_made_deal_is_declared_to_everyone():
    tables = Tables("trading_poker", 4000, seed=0)
    declared = tables.observe(0)[:, tables.layout["dealt_made"]]
    assert 25 < declared.sum() < 90  # about one hand in 300
    row, seat = (int(places[0]) for places in declared.nonzero())
    table = tables.table(row)
    assert table.view(2)["dealt_made"] == [seat]
    assert Table.from_position(table.position()).view(2) == table.view(2)


def test_the_observation_shows_my_best_runs_and_their_outs():
    hands = ["5C 6C 7C 8C AD 2D 3D 4D KH", "2S 5S 8S JS 2H", "3S 6S 9S QS 3H", "4S 7S 10S KS 4H"]
    table = table_at("trading_poker", hands=hands)
    assert list(seen(table, 0, "best_runs")) == [4, 4, 1, 0]
    assert list(seen(table, 0, "outs")) == [2, 1, 5, 13]


def test_a_hand_that_is_made_again_is_washed_again():
    # That takes some thousands of deals to happen once.
    tables = Tables("trading_poker", 30_000, seed=0)
    runs = Table("trading_poker").layout["best_runs"]
    for seat in range(4):
        assert tables.observe(seat)[:, runs].max() == 4


def test_the_step_limit_grows_with_the_target():
    assert Table("trading_poker", target_points=3).rules["max_steps"] == 30_000
    assert Table("trading_poker", target_points=3, max_steps=50).rules["max_steps"] == 50
    with pytest.raises(ValueError, match="target_points must be a whole number from 1 to 20"):
        Table("trading_poker", target_points=21)


@pytest.mark.parametrize(
    ("held", "declared"),
    [
        ("5H 6H 7H 8H 2C", True),
        ("5H 6H 8H 9H 2C", True),
        ("AH 2H 3H 4H 2C", True),
        ("JH QH KH AH 2C", True),
        ("QH KH AH 2H 2C", False),
        ("5H 6H 7H 8S 9C", False),
        ("2H 4H 7H 9H QH", False),
    ],
)
def test_one_away_is_four_cards_of_a_straight_flush(held, declared):
    table = poker(held)
    assert table.view(1)["one_away"] == [0] * declared
    assert seen(table, 1, "one_away")[:4] == [0, 0, 0, declared]


def test_one_away_is_declared_and_withdrawn_when_an_exchange_is_finished():
    table = proposed(poker("5H 6H 7H 8H 2C", "JH QH KH 3D 4D"), "H", "D")
    assert play(table, "accept", "give 8H").view()["one_away"] == [0]
    assert play(table, "give 3D").view()["one_away"] == []
    assert trade(poker("10H 2C 5C 2D 2S", "JH QH KH 3D 4D"), "10H", "3D").view()["one_away"] == [1]


# Passing and washing


def test_a_pass_changes_nothing_but_the_turn():
    table = poker(MINE, seat=3)
    before = table.position()
    assert play(table, "pass").position() == before | {"seat": 0, "turn": 0, "steps": 1}


def test_a_wash_draws_as_many_cards_once_a_round():
    table = play(poker(MINE), "wash")
    assert (table.seat, sizes(table)[0], table.view()["washed"]) == (1, 6, [0])
    assert hand(table, 0) != cards(MINE)
    assert "wash" in legal(table)
    assert legal(play(table, "pass", "pass", "pass")) == {"pass", "pile", *ASKS}


def test_a_washed_hand_is_shuffled_into_the_pile_before_the_draw():
    drawn = {card for seed in range(60) for card in hand(play(poker(MINE, seed=seed), "wash"), 0)}
    assert drawn == {*cards(MINE), *poker(MINE).position()["pile"]}


def test_the_wash_can_be_turned_off():
    assert legal(poker(MINE, rules={"wash": False})) == {"pass", "pile", *ASKS}


# The pile


def test_the_pile_takes_two_cards_or_more_and_gives_one_fewer():
    table = play(poker(MINE), "pile")
    assert legal(table) == {f"give {card}" for card in cards(MINE)}
    assert "done" not in legal(play(table, "give 2C"))
    assert "done" in legal(play(table, "give 3C"))
    pile = table.view()["pile_size"]
    play(table, "give KH", "done")
    assert (moment(table), sizes(table)[0], table.view()["pile_size"]) == (
        (1, "choose"),
        5,
        pile + 1,
    )


def test_a_hand_of_five_takes_as_many_as_it_set_aside():
    table = play(poker("2C 3C 9C 2D 9D"), "pile", "give 2C", "give 3C", "done")
    assert sizes(table)[0] == 5


def test_cards_set_aside_join_the_pile_only_after_the_draw():
    drawn = set()
    for seed in range(50):
        table = play(poker(MINE, seed=seed), "pile", *(f"give {card}" for card in cards(MINE)))
        assert legal(table) == {"done"}
        drawn.update(hand(play(table, "done"), 0))
    assert drawn == set(poker(MINE).position()["pile"])


def test_the_pile_is_shuffled_before_the_draw():
    position = play(poker(MINE), "pile", "give 2C", "give 3C").position()
    hands = {tuple(hand(play(Table.from_position(position, seed), "done"), 0)) for seed in range(9)}
    assert len(hands) > 3


def test_the_smallest_pile_can_be_drawn_to_its_last_card_and_no_further():
    big = in_suits("2 3 4 7 8 9 Q K", "CDH") + " 2S"
    table = play(poker(big), "pile", *(f"give {card}" for card in big.split()[:12]))
    pile = table.position()["pile"]
    assert (len(pile), len(gives(table))) == (12, 13)
    assert legal(play(table, "give 2S")) == {"done"}
    assert set(hand(play(table, "done"), 0)) > set(pile)


# Talks


@pytest.mark.parametrize(("places", "partner"), [(1, 7), (2, 0), (7, 5)])
def test_an_ask_counts_seats_to_the_left(places, partner):
    table = play(poker(players=8, seat=6), f"ask +{places}")
    assert (moment(table), table.view()["partner"]) == ((6, "terms"), partner)


def test_a_seat_may_want_anything_but_offers_only_what_it_holds():
    table = play(poker(MINE, YOURS), "ask +1")
    assert legal(table) == WANTS | {"offer C", "offer D", "offer H"}
    assert legal(play(table, "offer H", "offer D")) == WANTS | {"offer C", "offer D"}


def test_each_side_gives_one_card_at_least_and_five_at_most():
    table = play(poker(MINE, YOURS), "ask +1", "want S")
    assert legal(table) == WANTS | {"offer C", "offer D", "offer H"}
    play(table, "want S", "want S", "want H", "want C")
    assert legal(table) == {"offer C", "offer D", "offer H"}
    play(table, "offer C", "offer C", "offer C", "offer D", "offer D")
    assert legal(table) == {"propose"}


@pytest.mark.parametrize(
    ("offers", "wants", "fair"), [(2, 1, True), (3, 1, False), (1, 2, True), (1, 3, False)]
)
def test_both_hands_must_keep_five_cards(offers, wants, fair):
    table = play(poker(MINE, YOURS), "ask +1", *["offer C"] * offers, *["want D"] * wants)
    assert ("propose" in legal(table)) == fair


def test_the_partner_accepts_only_what_it_can_give():
    assert legal(proposed(poker(MINE, YOURS), "CC", "DD")) == {"accept", "refuse", "counter"}
    assert legal(proposed(poker(MINE, YOURS), "CC", "SS")) == {"refuse", "counter"}


def test_a_refusal_ends_the_turn():
    table = play(proposed(poker(MINE, YOURS), "C", "D", "ask +2"), "refuse")
    assert (moment(table), hand(table, 0)) == ((1, "choose"), cards(MINE))
    assert (table.view()["partner"], table.view()["terms"]) == (None, [[], []])


def test_a_counter_clears_the_terms_and_is_answered_by_the_seat_on_turn():
    table = play(proposed(poker(MINE, YOURS), "C", "D"), "counter")
    assert (moment(table), table.view()["terms"]) == ((1, "terms"), [[], []])
    proposed(table, "S", "H", ask=None)
    assert (table.seat, table.view()["terms"]) == (0, [["H"], ["S"]])
    assert legal(table) == {"accept", "refuse"}
    assert moment(play(table.copy(), "refuse")) == (1, "choose")
    assert (gives(play(table, "accept")), table.seat) == ({"KH"}, 0)


def test_each_talk_has_its_own_counter():
    table = play(proposed(poker(MINE, YOURS), "C", "D"), "counter")
    play(proposed(table, "S", "H", ask=None), "refuse")
    assert "counter" in legal(proposed(table, "S", "H"))


def test_cards_are_set_aside_in_any_order_and_change_hands_together():
    table = play(proposed(poker(MINE, YOURS), "CD", "C"), "accept")
    assert gives(table) == {"2C", "3C", "9C", "2D", "9D"}
    assert gives(play(table, "give 9D")) == {"2C", "3C", "9C"}
    play(table, "give 2C")
    assert (table.seat, legal(table), sizes(table)[:2]) == (1, {"give 4C"}, [4, 6])
    play(table, "give 4C")
    assert hand(table, 0) == cards("3C 4C 9C 2D KH")
    assert hand(table, 1) == cards("2C 4D 5D 9D 4H 9H 2S")
    assert moment(table) == (1, "choose")


def test_nobody_else_sees_the_cards_set_aside():
    one, other = (
        play(proposed(poker(MINE, YOURS), "C", "D"), "accept", f"give {card}")
        for card in ("2C", "9C")
    )
    assert named(seen(one, 0, "aside"), FRENCH) == one.view(0)["aside"] == ["2C"]
    for seat in (1, 2, 3):
        assert one.observe(seat).tolist() == other.observe(seat).tolist()
        assert one.view(seat) == other.view(seat)


def test_two_copies_of_a_card_count_once_in_a_run_and_twice_in_a_suit():
    table = poker("5H 5H 6H 7H 2C 2D", YOURS, players=5)
    assert table.view()["one_away"] == []
    play(proposed(table, "HHHH", "DDHH"), "accept", "give 5H")
    assert gives(table) == {"5H", "6H", "7H"}
    play(table, "give 5H", "give 6H", "give 7H", "give 4D", "give 5D", "give 4H", "give 9H")
    assert named(seen(table, 1, "hand"), FRENCH) == ["4C", "5H", "5H", "6H", "7H", "2S"]


def test_giving_one_of_two_copies_keeps_the_run():
    table = poker("5H 5H 6H 7H 8H", "9H 2C 2C 2D 2S", players=5)
    assert trade(table, "5H", "9H").winners == [0]


# Winning


@pytest.mark.parametrize(
    ("held", "card", "points"),
    [
        ("2H 3H 4H 5H", "AH", 1),
        ("5H 6H 8H 9H", "7H", 1),
        ("9H 10H JH QH", "KH", 1),
        ("10H JH QH KH", "AH", 2),
        ("9H 10H JH KH AH", "QH", 2),
        ("JH QH KH AH", "2H", 0),
        ("5H 6H 8H 9H", "7S", 0),
        ("5H 6H 8H 9H", "KH", 0),
    ],
)
def test_a_straight_flush_scores_one_and_a_royal_flush_two(held, card, points):
    table = trade(poker(f"{held} 2C", f"{card} 3C 3D 3S 9D"), "2C", card)
    assert table.view()["points"] == [points, 0, 0, 0]
    assert table.winners == ([0] if points else [])


def test_the_partner_can_win_off_its_turn():
    assert trade(poker("7H 3C 3D 3S 9D", "5H 6H 8H 9H 2C"), "7H", "2C").winners == [1]


def both_made(mine, yours, **keys):
    """One trade completes a run of hearts for seat 0 and a run of spades for seat 1."""
    *hearts, heart = in_suits(mine, "H").split()
    *spades, spade = in_suits(yours, "S").split()
    table = poker(" ".join([*hearts, spade]), " ".join([*spades, heart]), **keys)
    return trade(table, spade, heart)


@pytest.mark.parametrize(
    ("mine", "yours", "points"),
    [
        ("3 4 5 6 7", "2 3 4 5 6", [1, 0]),
        ("A 2 3 4 5", "2 3 4 5 6", [0, 1]),
        ("9 10 J Q K", "10 J Q K A", [0, 2]),
        ("2 3 4 5 7 6", "2 3 4 5 6", [1, 0]),
        ("3 4 5 6 7", "3 4 5 6 7", [1, 1]),
        ("10 J Q K A", "10 J Q K A", [2, 2]),
    ],
)
def test_the_higher_of_two_made_hands_wins_and_equal_ones_both(mine, yours, points):
    table = both_made(mine, yours)
    assert table.view()["points"] == [*points, 0, 0]
    assert table.winners == [seat for seat in (0, 1) if points[seat]]


def test_a_shared_win_shares_the_return():
    assert both_made("3 4 5 6 7", "3 4 5 6 7").returns == pytest.approx(
        [1 / 3, 1 / 3, -1 / 3, -1 / 3]
    )


def test_the_pile_can_make_a_hand():
    tables = (poker("5H 6H 7H 8H 2C 2D", pile="4H 9H", seed=seed) for seed in range(60))
    tables = [play(table, "pile", "give 2C", "give 2D", "done") for table in tables]
    assert {(table.done, nearest(hand(table, 0))) for table in tables} == {(True, 5), (False, 4)}


def test_a_wash_can_make_a_hand():
    big = in_suits("2 3 4 7 8 9 Q K", "CDH")
    tables = [play(poker(big, seed=seed), "wash") for seed in range(30)]
    assert {table.done for table in tables} == {True, False}
    assert all(table.done == (nearest(hand(table, 0)) == 5) for table in tables)


@pytest.mark.parametrize(("opener", "next_opener"), [(0, 1), (2, 3), (3, 0)])
def test_short_of_the_target_a_new_round_is_dealt(opener, next_opener):
    keys = {"opener": opener, "washed": [0, 2], "rules": {"target_points": 3}}
    table = both_made("10 J Q K A", "2 3 4 5 6", points=[0, 1, 2, 0], **keys)
    assert (table.done, table.view()["points"]) == (False, [2, 1, 2, 0])
    assert (table.seat, table.view()["opener"], sizes(table)) == (
        next_opener,
        next_opener,
        [10] * 4,
    )
    assert table.view()["washed"] == []
    for segment in ("wanted", "offered", "received", "given"):
        assert not any(seen(table, 0, segment))


def test_the_most_points_win_the_match():
    royal, match = "10 J Q K A", {"target_points": 3}
    assert both_made(royal, royal, points=[1, 2, 0, 0], rules=match).winners == [1]
    assert both_made(royal, royal, points=[1, 1, 2, 0], rules=match).winners == [0, 1]


# What a seat remembers


def test_everyone_remembers_what_was_asked_offered_refused_and_received():
    table = play(proposed(poker(MINE, YOURS), "CC", "DS"), "counter")
    play(proposed(table, "HH", "C", ask=None), "accept", "give 9C", "give 4H", "give 9H")
    assert seen(table, 2, "wanted", 4)[2:4] == [[0, 1, 0, 1], [1, 0, 0, 0]]
    assert seen(table, 2, "offered", 4)[2:4] == [[2, 0, 0, 0], [0, 0, 2, 0]]
    assert seen(table, 2, "refused", 4)[2:4] == [[0, 0, 0, 0], [0, 1, 0, 1]]
    assert seen(table, 2, "received", 4)[2:4] == [[0, 0, 2, 0], [1, 0, 0, 0]]
    play(table, "wash")
    for segment in ("wanted", "offered", "refused", "received"):
        assert seen(table, 2, segment, 4)[3] == [0, 0, 0, 0]


def test_a_refusal_is_forgotten_once_the_seat_may_have_got_that_suit():
    refused = [[2, 2, 2, 2]] * 4
    table = trade(poker(MINE, YOURS, refused=refused), "9C", "2S")
    assert table.view()["refused"][:3] == [[2, 2, 2, 0], [0, 2, 2, 2], [2, 2, 2, 2]]
    play(table, "pile", "give 4C", "give 4D", "done")
    assert table.view()["refused"][:2] == [[2, 2, 2, 0], [0, 0, 0, 0]]


def test_a_tally_stops_at_twenty():
    table = proposed(poker(MINE, YOURS, wanted=[[0, 19, 0, 0], *[[0] * 4] * 3]), "CC", "DD")
    assert seen(table, 0, "wanted")[1] == 20


def test_the_terms_are_shown_from_each_side():
    table = proposed(poker(MINE, YOURS), "CC", "D")
    clubs, diamond = [2, 0, 0, 0], [0, 1, 0, 0]
    assert seen(table, 0, "terms", 4) == seen(table, 2, "terms", 4) == [clubs, diamond]
    assert seen(table, 1, "terms", 4) == [diamond, clubs]


def given(table, seat):
    return [named(row, FRENCH) for row in seen(table, seat, "given", 52)[:4]]


def test_a_seat_alone_remembers_which_cards_it_gave_to_whom():
    table = trade(poker(MINE, YOURS), "9C", "2S")
    assert (given(table, 0), given(table, 1)) == ([[], ["9C"], [], []], [[], [], [], ["2S"]])
    assert given(table, 2) == [[]] * 4
    assert given(play(table.copy(), "wash"), 0) == [[]] * 4
    play(proposed(table, "C", "H", "ask +3"), "accept", "give 9C", "give KH")
    assert given(table, 0) == [[], ["KH"], [], []]


def test_a_seat_remembers_what_it_put_into_the_pile():
    table = play(poker(MINE), "pile", "give 2C", "give KH", "done")
    assert (given(table, 0), given(table, 1)) == ([["2C", "KH"], [], [], []], [[]] * 4)


# Resampling


def resamples(table, seat, count=40):
    """Positions that look the same to the seat. Loading each one checks it against the rules."""
    positions = []
    for seed in range(count):
        twin = table.resample(seat, seed=seed)
        assert twin.view(seat) == table.view(seat)
        positions.append(Table.from_position(twin.position()).position())
    return positions


def variety(positions, seat):
    return len({tuple(position["hands"][seat]) for position in positions})


@pytest.mark.parametrize("players", [4, 8])
def test_resampled_hands_keep_their_declarations_and_are_never_made(players):
    many = in_suits("2 3 4 7 8 9", "DS")
    positions = resamples(poker("AC 4C 7C 10C KC", "5H 6H 7H 8H 2C", many, players=players), 0)
    for position in positions:
        runs = [nearest(held) for held in position["hands"]]
        assert runs[1] == 4
        assert max(runs[2:]) < 4
    assert min(variety(positions, 1), variety(positions, 2)) > 30


def test_a_resampled_speaker_holds_the_suits_that_it_offered():
    table = play(poker(MINE, YOURS), "ask +1", "offer C", "offer C", "offer C", "offer D")
    for position in resamples(table, 1):
        assert suits(position["hands"][0]) >= Counter("CCCD")


def test_a_resampled_partner_holds_the_suits_only_once_it_has_accepted():
    table = proposed(poker(MINE, YOURS), "CCCD", "DDHH")
    held = [suits(position["hands"][1]) >= Counter("DDHH") for position in resamples(table, 0, 80)]
    assert set(held) == {True, False}
    for position in resamples(play(table, "accept"), 2):
        assert suits(position["hands"][0]) >= Counter("CCCD")
        assert suits(position["hands"][1]) >= Counter("DDHH")


def test_after_a_counter_it_is_the_partner_that_holds_what_it_offers():
    table = play(proposed(poker(MINE, YOURS), "C", "S"), "counter")
    for position in resamples(proposed(table, "DDHH", "SSSS", ask=None), 2):
        assert suits(position["hands"][1]) >= Counter("DDHH")


def test_a_one_away_hand_of_five_can_owe_its_fifth_card():
    table = proposed(poker("5H 6H 7H 8H 2C", YOURS), "HHHHC", "DDHHS")
    for position in resamples(table, 1):
        assert (suits(position["hands"][0]), nearest(position["hands"][0])) == (Counter("HHHHC"), 4)


def test_cards_set_aside_are_drawn_afresh_in_their_suits():
    table = play(
        proposed(poker(MINE, YOURS), "CD", "HH"), "accept", "give 2C", "give 2D", "give 4H"
    )
    positions = resamples(table, 1)
    assert all(suits(position["aside"][0]) == Counter("CD") for position in positions)
    assert all(position["aside"][1] == ["4H"] for position in positions)
    assert len({tuple(position["aside"][0]) for position in positions}) > 20


def test_a_declaration_covers_the_cards_set_aside_for_the_pile():
    table = play(poker("5H 6H 7H 8H 2C 2D"), "pile", "give 5H", "give 6H", "give 2C")
    for position in resamples(table, 1):
        assert nearest(position["hands"][0] + position["aside"][0]) == 4


def test_resampling_forgets_what_the_others_remember_in_private():
    table = trade(poker(MINE, YOURS), "9C", "2S")
    assert resamples(table, 0, 1)[0]["given"][:2] == [[[], ["9C"], [], []], [[]] * 4]


def redrawn_from(table, place, count=300):
    """The hands of worlds in which those from `place` places to the mover's left are new."""
    states, rows = Decisions.at(table).games.states, np.zeros(count, np.int64)
    worlds = resampled_from(table.definition, states, rows, place, np.arange(count))
    return [table.definition.hands(world) for world in worlds]


def test_drawing_from_a_place_on_keeps_the_nearer_hands():
    table = poker(MINE, YOURS)
    seats = zip(*redrawn_from(table, 2), strict=True)
    assert [len(set(map(tuple, hands))) > 1 for hands in seats] == [False, False, True, True]


def test_drawing_from_a_place_on_often_leaves_a_gift_where_it_went():
    table = trade(poker(MINE, YOURS), "9C", "2S")
    position = table.position() | {"seat": 0, "turn": 0}
    worlds = redrawn_from(Table.from_position(position), 1)
    receiver, bystander = (np.mean(["9C" in hands[seat] for hands in worlds]) for seat in (1, 2))
    assert 0.45 < receiver < 0.7
    assert bystander < 0.12


def test_a_winning_hand_stays():
    table = both_made("3 4 5 6 7", "2 3 4 5 6")
    assert resamples(table, 2, 1)[0]["hands"][0] == table.position()["hands"][0]


def test_hands_too_large_to_build_are_stirred_and_still_fit():
    largest = in_suits("2 3 4 7 8 9 Q K", "CDHS" * 2)
    small = ["AD AD 5C 5D 6D", "AH AH 5H 5H 6H", "AS AS 5S 5S 6S", "JC JD JH JS 10C"]
    one, other = (
        resamples(poker("AC 5D 6H 10S JS", largest, *rest, players=6), 0, 20)
        for rest in (small, small[::-1])
    )
    # Only stirring starts from the true hands, so a difference shows where it was reached.
    stirred = [position for position, twin in zip(one, other, strict=True) if position != twin]
    assert variety(stirred, 2) == len(stirred) > 2
    assert all(nearest(held) < 4 for position in stirred for held in position["hands"])


# Positions

TALK = {"partner": 1, "terms": ["C", "D"]}


def test_a_position_can_stand_in_the_middle_of_a_talk():
    keys = {**TALK, "phase": "give", "turn": 0, "seat": 1, "aside": ["KC", ""]}
    assert "KC" in hand(play(poker(MINE, YOURS, **keys), "give 4D"), 1)


def test_the_pile_never_holds_fewer_than_twelve():
    with pytest.raises(ValueError, match="the pile has 11 cards"):
        poker(in_suits("2 3 4 7 8 9 Q K", "CDH") + " 2S 3S")


@pytest.mark.parametrize(
    ("held", "cause"),
    [
        ("2C 3C 9C 2D", "seat 0 has 4 cards"),
        ("5H 6H 7H 8H 9H", "seat 0 has a made hand"),
        ("2C 2C 9C 2D 9D", "2C appears 2 times"),
    ],
)
def test_impossible_hands(held, cause):
    with pytest.raises(ValueError, match=cause):
        poker(held)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"one_away": [0]}, r"one_away must be \[\]"),
        ({"points": [1, 0, 0, 0]}, r"by the points it is \[0\]"),
        ({"winners": [0]}, r"by the points it is \[\]"),
        ({"turn": 1}, "seat must be turn"),
        ({"partner": 1}, "phase choose has no partner"),
        ({"aside": ["KC", ""]}, "choose has nothing aside"),
        ({"phase": "terms"}, "needs a partner"),
        ({"phase": "terms", "partner": 0}, "needs a partner other than"),
        ({**TALK, "phase": "terms", "terms": ["S", ""]}, "does not hold the suits it offers"),
        ({**TALK, "phase": "terms", "terms": ["", "C C C C C C"]}, "5 cards at most"),
        ({**TALK, "phase": "answer"}, "seat must be 1"),
        ({**TALK, "phase": "answer", "terms": ["C", ""]}, "each side give a card"),
        ({**TALK, "phase": "give", "terms": ["C", "S S"]}, "accepted suits that it does not hold"),
        ({**TALK, "phase": "give", "aside": ["KS", ""]}, "suits that are not owed"),
        ({**TALK, "phase": "give", "aside": ["", "KD"]}, "the seat on turn sets aside first"),
        ({**TALK, "phase": "give", "aside": ["KC", "KD"], "turn": 0, "seat": 1}, "no legal action"),
    ],
)
def test_impossible_positions(keys, cause):
    with pytest.raises(ValueError, match=cause):
        poker(MINE, YOURS, **keys)
