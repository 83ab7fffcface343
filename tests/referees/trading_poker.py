from collections import Counter

from tests.referees.cards import FRENCH, RANKS, SUITS, in_hands, left_of, suit, without

FLUSHES = [
    (height, {rank + name for rank in [*RANKS, "A"][height : height + 5]})
    for height in range(10)
    for name in SUITS
]
ROYAL = 9
NO_TALK = {"phase": "choose", "partner": None, "terms": [[], []], "countered": False}


def nearest(hand):
    """The most cards that a hand has of one straight flush."""
    return max(len(flush.intersection(hand)) for _, flush in FLUSHES)


def height(hand):
    return max((height for height, flush in FLUSHES if flush <= set(hand)), default=-1)


def one_away(hands):
    return [seat for seat, hand in enumerate(hands) if nearest(hand) == 4]


def check_deal(p):
    assert {len(hand) for hand in p["hands"]} == {10}
    assert sorted(in_hands(p) + p["pile"]) == sorted(FRENCH * (1 if len(p["hands"]) == 4 else 2))
    assert all(nearest(hand) < 5 for hand in p["hands"])
    assert (p["one_away"], p["washed"], p["aside"]) == (one_away(p["hands"]), [], [[], []])
    assert p["seat"] == p["turn"] == p["opener"]
    assert p | NO_TALK == p


def suits(cards):
    return Counter(map(suit, cards))


def from_pile(p, set_aside):
    began_with = len(p["hands"][p["turn"]] + p["aside"][0])
    return set_aside - (began_with != 5)


def legal(p):
    hand, side = p["hands"][p["seat"]], int(p["seat"] != p["turn"])
    gives, gets, aside = p["terms"][side], p["terms"][1 - side], p["aside"][side]
    if p["phase"] == "choose":
        allowed = {f"ask +{places}": True for places in range(1, len(p["hands"]))}
        allowed |= {"pass": True, "pile": True}
        allowed["wash"] = p["rules"]["wash"] and p["seat"] not in p["washed"]
    elif p["phase"] == "pile":
        allowed = {f"give {card}": from_pile(p, len(aside) + 1) <= len(p["pile"]) for card in hand}
        allowed["done"] = len(aside) >= 2
    elif p["phase"] == "terms":
        other = p["hands"][p["turn"] if side else p["partner"]]
        spare, gain = suits(hand) - Counter(gives), len(gets) - len(gives)
        allowed = {f"want {name}": len(gets) < 5 for name in SUITS}
        allowed |= {f"offer {name}": len(gives) < 5 for name in spare}
        allowed["propose"] = gives and gets and min(len(hand) + gain, len(other) - gain) >= 5
    elif p["phase"] == "answer":
        allowed = {"refuse": True, "accept": Counter(gives) <= suits(hand)}
        allowed["counter"] = side == 1 and not p["countered"]
    else:
        allowed = {f"give {card}": suit(card) in Counter(gives) - suits(aside) for card in hand}
    return {action for action, yes in allowed.items() if yes}


def apply(p, action, outcome):
    verb, _, what = action.partition(" ")
    seat, side = p["seat"], int(p["seat"] != p["turn"])
    if verb in ("pass", "refuse"):
        end_turn(p, outcome)
    elif verb == "pile":
        p["phase"] = "pile"
    elif verb == "ask":
        p["phase"], p["partner"] = "terms", left_of(p, seat, int(what))
    elif verb in ("offer", "want"):
        p["terms"][side if verb == "offer" else 1 - side].append(what)
    elif verb == "propose":
        p["phase"], p["seat"] = "answer", p["turn"] if side else p["partner"]
    elif verb == "counter":
        p.update(phase="terms", terms=[[], []], countered=True)
    elif verb == "accept":
        p["phase"], p["seat"] = "give", p["turn"]
    elif verb == "give":
        p["hands"][seat].remove(what)
        p["aside"][side].append(what)
        if p["phase"] == "give" and len(p["aside"][side]) == len(p["terms"][side]):
            p["seat"] = p["partner"]
            if side:
                p["hands"][p["partner"]] += p["aside"][0]
                p["hands"][p["turn"]] += p["aside"][1]
                end_turn(p, outcome)
    elif verb == "wash":
        p["washed"].append(seat)
        hand, p["hands"][seat] = p["hands"][seat], []
        p["pile"] += hand
        draw(p, len(hand), outcome)
    else:
        draw(p, from_pile(p, len(p["aside"][0])), outcome)


def draw(p, count, outcome):
    """Take cards from the pile, put those set aside into it, and end the turn."""
    seat = p["seat"]
    hand, scored = p["hands"][seat], outcome["points"][seat] - p["points"][seat]
    if scored and not outcome["winners"]:
        # A new deal has hidden what was drawn, so ask only whether it could have scored that.
        wanted = [flush - set(hand) for h, flush in FLUSHES if 1 + (h == ROYAL) == scored]
        hand += next(cards for cards in wanted if len(cards) <= count and cards <= set(p["pile"]))
    else:
        drawn = without(outcome["hands"][seat], hand)
        assert len(drawn) == count
        hand += drawn
        p["pile"] = without(p["pile"], drawn) + p["aside"][0]
    end_turn(p, outcome)


def end_turn(p, outcome):
    heights = [height(hand) for hand in p["hands"]]
    p.update(NO_TALK, aside=[[], []], one_away=one_away(p["hands"]))
    for seat, reached in enumerate(heights):
        if reached == max(heights) >= 0:
            p["points"][seat] += 2 if reached == ROYAL else 1
    if max(heights) < 0:
        p["seat"] = p["turn"] = left_of(p, p["turn"])
    elif max(p["points"]) >= p["rules"]["target_points"]:
        p["winners"] = [seat for seat, got in enumerate(p["points"]) if got == max(p["points"])]
    else:
        p["seat"] = p["turn"] = p["opener"] = left_of(p, p["opener"])
        p.update({key: outcome[key] for key in ("hands", "pile", "one_away")}, washed=[])
        check_deal(p)
