"""High Card: a whole game in one file, which joins the package from outside.

Each seat is dealt three of sixteen numbered cards. In turn each plays one, and the highest takes
the trick and leads to the next. The seats with the most tricks share the win.
"""

import numpy as np

from card_envs.authoring import (
    RANDOM_START,
    STEP_LIMIT,
    Game,
    Layout,
    Names,
    Option,
    Segment,
    allow_all,
    as_bits,
    compiled,
    count,
    first,
    is_over,
    members,
    piles,
    players_option,
    redeal_unseen,
    require,
    seat_after,
    state_type,
    win,
    write_bits,
)

SEATS, HAND, DECK = 4, 3, 16
CARDS = tuple(str(number) for number in range(1, DECK + 1))
ACTIONS = tuple(f"play {card}" for card in CARDS)

STATE = state_type(
    len(ACTIONS),
    ("low_wins", np.bool_),
    ("hands", np.int64, (SEATS,)),
    ("tricks", np.int64, (SEATS,)),
    piles.pile_field("stock", DECK),
    piles.pile_field("played", DECK),
)
LAYOUT = Layout(
    Segment("hand", {"card": DECK}, 1, "my cards"),
    Segment("played", {"card": DECK}, 1, "the cards played so far"),
    Segment("trick", {"card": DECK}, 1, "those of them that lie in this trick"),
    Segment("to_move", {"seat": SEATS}, 1, "who decides; seats count from mine"),
    Segment("tricks", {"seat": SEATS}, HAND, "tricks that each seat has taken"),
    Segment("players", {}, SEATS, "seats at the table"),
    Segment("wins", {"end": 2}, 1, "which card takes a trick: the highest, the lowest"),
)
AT = LAYOUT.at


@compiled
def deal(state):
    piles.shuffle_anew(state, state["stock"], first(DECK))
    for seat in range(state["players"]):
        state["hands"][seat] = piles.pop_set(state["stock"], HAND)


@compiled
def allow_actions(state):
    allow_all(state, 0, state["hands"][state["seat"]])


@compiled
def apply(state, action):
    state["hands"][state["seat"]] ^= 1 << action
    piles.push(state["played"], action)
    state["seat"] = seat_after(state, state["seat"], 1)
    if not cards_in_trick(state):
        take_trick(state)
    if not state["hands"][state["seat"]]:
        for seat in range(state["players"]):
            if state["tricks"][seat] == most_tricks(state):
                win(state, seat)


@compiled
def cards_in_trick(state):
    return piles.size(state["played"]) % state["players"]


@compiled
def take_trick(state):
    trick = state["played"][piles.size(state["played"]) - state["players"] + 1 :]
    best = 0
    for place in range(1, state["players"]):
        if (trick[place] < trick[best]) == state["low_wins"]:
            best = place
    state["seat"] = seat_after(state, state["seat"], best)
    state["tricks"][state["seat"]] += 1


@compiled
def most_tricks(state):
    most = 0
    for seat in range(state["players"]):
        most = max(most, state["tricks"][seat])
    return most


@compiled
def observe(state, seat, out):
    write_bits(out, AT.hand, DECK, state["hands"][seat])
    write_bits(out, AT.played, DECK, piles.as_set(state["played"]))
    for back in range(cards_in_trick(state)):
        out[AT.trick + state["played"][piles.size(state["played"]) - back]] = 1
    for place in range(state["players"]):
        other = seat_after(state, seat, place)
        out[AT.to_move + place] = other == state["seat"] and not is_over(state)
        out[AT.tricks + place] = state["tricks"][other]
    out[AT.players] = state["players"]
    out[AT.wins + state["low_wins"]] = 1


@compiled
def resample(state, seat):
    redeal_unseen(state, seat, state["hands"], state["stock"])


@compiled
def cards_add_up(state):
    cards = piles.as_set(state["stock"]) | piles.as_set(state["played"])
    total = piles.size(state["stock"]) + piles.size(state["played"])
    for seat in range(state["players"]):
        cards |= state["hands"][seat]
        total += count(state["hands"][seat])
    return cards == first(DECK) and total == DECK


def names(cards):
    return [CARDS[card] for card in cards]


def hands(state):
    return [names(members(hand)) for hand in state["hands"][: state["players"]]]


def face_up(state):
    tricks = state["tricks"][: state["players"]].tolist()
    return {"played": names(piles.listed(state["played"])), "tricks": tricks}


def describe(view):
    return [f"Played: {' '.join(view['played']) or 'nothing'}. Tricks: {view['tricks']}."]


def write_position(state):
    return {"stock": names(piles.listed(state["stock"])), **face_up(state)}


def read_position(state, position):
    cards, players = Names("card", CARDS), position.players
    held = position.lists("hands", cards, hidden=True)
    stock, played = position.names("stock", cards, hidden=True), position.names("played", cards)
    rest = position.deal(range(DECK), CARDS, stock, played, *held)
    piles.fill_over(state, state["stock"], rest, stock)
    piles.fill(state["played"], played)
    state["hands"][:players] = [as_bits(hand) for hand in held]
    state["tricks"][:players] = position.counts("tricks", HAND)

    taken, in_trick = divmod(len(played), players)
    require(state["tricks"].sum() == taken, f"the seats must have {taken} tricks between them.")
    for seat, hand in enumerate(held):
        size = HAND - taken - ((state["seat"] - 1 - seat) % players < in_trick)
        require(len(hand) == size, f"seat {seat} must hold {size} cards.")


GAME = Game(
    name="high_card",
    version=0,
    title="High Card",
    summary="Take the most tricks with three numbered cards.",
    options=(
        players_option(2, SEATS),
        Option("low_wins", False, "the lowest card takes a trick"),
        RANDOM_START,
        STEP_LIMIT,
    ),
    actions=ACTIONS,
    state=STATE,
    layout=LAYOUT,
    deal=deal,
    allow_actions=allow_actions,
    apply=apply,
    observe=observe,
    resample=resample,
    cards_add_up=cards_add_up,
    hands=hands,
    view=lambda state, seat: face_up(state),
    describe=describe,
    write_position=write_position,
    read_position=read_position,
    cards=CARDS,
)
