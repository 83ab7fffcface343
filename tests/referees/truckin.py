from itertools import product

from tests.referees.cards import in_hands, left_of, shuffled

DECK = ["".join(card) for card in product("RCHS", "123456", "ab")]
BUSTS = {"bust rig": "R", "bust city": "C", "bust haulin": "H"}


def check_deal(p):
    sizes = [6 if seat == p["seat"] else 5 for seat in range(len(p["hands"]))]
    assert [len(hand) for hand in p["hands"]] == sizes
    assert sorted(in_hands(p) + p["stock"]) == sorted(DECK)
    assert (p["turn"], p["phase"], p["swapped"]) == (p["seat"], "truck_stop", 0)
    assert not any([*p["routes"], *p["known"], p["meld"], p["discards"]])


def of_suit(cards, suit):
    return [card for card in cards if card[0] == suit]


def is_meld(cards):
    low, middle, high = sorted(int(card[1]) for card in cards)
    return middle - low == high - middle  # steps of 0, 1 or 2; six numbers allow no other


def legal(p):
    hand = p["hands"][p["seat"]]
    if p["phase"] == "truck_scales":
        return {f"discard {card[:2]}" for card in hand}
    if p["phase"] == "truck_stop" and p["swapped"]:
        return {f"discard {card[:2]}" for card in of_suit(hand, p["discards"][-1][0])}
    if p["phase"] == "truck_stop":
        actions = [f"discard {card[:2]}" for card in hand if len(of_suit(hand, card[0])) >= 3]
    elif p["phase"] == "truckin":
        melds = filter(is_meld, product(*(of_suit(hand, suit) for suit in "RCH")))
        actions = ["meld " + " ".join(card[:2] for card in meld) for meld in melds]
    else:
        smokeys = [card[1] for card in of_suit(hand, "S")]
        actions = [bust for bust in BUSTS if of_suit(p["meld"], BUSTS[bust])[0][1] in smokeys]
    return {"pass", *actions}


def apply(p, action, outcome):
    verb, *kinds = action.split()
    if verb == "discard":
        p["discards"].append(take(p, kinds[0], outcome))
    if p["phase"] == "truck_stop":
        p["swapped"] += verb == "discard"
        if verb == "pass" or p["swapped"] == 3:
            draw(p, p["swapped"], outcome)
            p["phase"], p["swapped"] = "truckin", 0
    elif verb == "meld":
        p["meld"] = [take(p, kind, outcome) for kind in kinds]
        p["phase"], p["seat"] = "smokey_sez", left_of(p, p["seat"])
    else:
        if p["phase"] == "smokey_sez":
            settle_meld(p, action, outcome)
        if p["routes"][p["turn"]] == p["rules"]["routes"]:
            p["winners"] = [p["turn"]]
        elif len(p["hands"][p["turn"]]) > 7:
            p["phase"], p["seat"] = "truck_scales", p["turn"]
        else:
            p["turn"] = p["seat"] = left_of(p, p["turn"])
            p["phase"] = "truck_stop"
            draw(p, 1, outcome)


def settle_meld(p, action, outcome):
    meld, p["meld"] = p["meld"], []
    if action == "pass":
        p["discards"] += meld
        p["routes"][p["turn"]] += 1
        return
    (target,) = of_suit(meld, BUSTS[action])
    p["discards"] += [take(p, f"S{target[1]}", outcome), target]
    meld.remove(target)
    p["hands"][p["turn"]] += meld
    p["known"][p["turn"]] = list({*p["known"][p["turn"]], *(card[:2] for card in meld)})


def take(p, kind, outcome):
    """Take a card of this kind from the mover: the copy that has gone, unless it was drawn back."""
    hand, later = p["hands"][p["seat"]], outcome["hands"][p["seat"]]
    card = min((card for card in hand if card[:2] == kind), key=later.count)
    hand.remove(card)
    p["known"][p["seat"]] = [other for other in p["known"][p["seat"]] if other != kind]
    return card


def draw(p, count, outcome):
    for _ in range(count):
        if not p["stock"] and p["discards"]:
            p["stock"], p["discards"] = shuffled(p["discards"], outcome["stock"]), []
        if p["stock"]:
            p["hands"][p["seat"]].append(p["stock"].pop())
