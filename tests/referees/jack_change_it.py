from tests.referees.cards import FRENCH, SUITS, in_hands, left_of, rank, shuffled, suit


def check_deal(p):
    assert {len(hand) for hand in p["hands"]} == {7}
    assert sorted(in_hands(p) + p["stock"] + p["discards"]) == sorted(FRENCH)
    (upcard,) = p["discards"]
    assert (p["suit"], p["direction"], p["penalty"], p["calling"]) == (suit(upcard), 1, 0, False)


def is_trick(p, card):
    queens = ["Q"] if len(p["hands"]) >= 3 else []
    return card == "AH" or rank(card) in ["2", "8", "J", *queens]


def matches(p, card):
    wild = p["rules"]["wild_jacks"] and rank(card) == "J"
    return wild or suit(card) == p["suit"] or rank(card) == rank(p["discards"][-1])


def legal(p):
    hand, top = p["hands"][p["seat"]], p["discards"][-1]
    if p["calling"]:
        return {f"call {called}" for called in SUITS if called != suit(top)}
    free = [card for card in hand if len(hand) > 1 or not is_trick(p, card)]
    if p["penalty"]:
        answers = ["5H"] if top == "AH" else ["2C", "2D", "2H", "2S"]
        plays = {f"play {card}" for card in free if card in answers}
        return plays if plays and p["rules"]["must_answer"] else plays | {"draw"}
    plays = {f"play {card}" for card in free if matches(p, card)}
    if "AH" in hand and "2H" in hand and len(hand) > 2 and matches(p, "AH"):
        plays.add("play AH+2H")
    return plays if plays and not p["rules"]["voluntary_draw"] else plays | {"draw"}


def apply(p, action, outcome):
    verb, _, what = action.partition(" ")
    hand, places = p["hands"][p["seat"]], 1
    if verb == "call":
        p["suit"], p["calling"] = what, False
    elif verb == "draw":
        for _ in range(p["penalty"] or 1):
            if not p["stock"] and len(p["discards"]) > 1:
                p["stock"] = shuffled(p["discards"][:-1], outcome["stock"])
                p["discards"] = p["discards"][-1:]
            if p["stock"]:
                hand.append(p["stock"].pop())
        p["penalty"] = 0
    else:
        for card in reversed(what.split("+")):
            hand.remove(card)
            p["discards"].append(card)
            p["suit"] = suit(card)
            p["penalty"] += 5 if card == "AH" else 2 if rank(card) == "2" else 0
        if card == "5H":
            p["penalty"] = 0
        if not hand:
            p["winners"] = [p["seat"]]
        if rank(card) == "Q" and is_trick(p, card):
            p["direction"] *= -1
        p["calling"] = rank(card) == "J"
        places = {"J": 0, "8": 2}.get(rank(card), 1)
    p["seat"] = left_of(p, p["seat"], places * p["direction"])
