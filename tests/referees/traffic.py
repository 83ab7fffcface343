from tests.referees.cards import (
    FRENCH,
    RANKS,
    in_hands,
    left_of,
    one_that_left,
    rank,
    shuffled,
    suit,
    without,
)

DIRECTIONS = RANKS[:10]
TURN_FLAGS = ("flipped", "drew", "played", "asking_flex")


def check_deal(p):
    clubs = p["rules"]["decks"] == 2 and len(p["hands"]) >= 4
    deck = [card for card in FRENCH if clubs or suit(card) != "C"]
    assert {len(hand) for hand in p["hands"]} == {5}
    assert sorted(in_hands(p) + p["stock"] + p["flow"]) == sorted(deck)
    assert sorted(p["directions"] + p["direction_pile"]) == sorted(DIRECTIONS)
    assert len(p["flow"]) == len(p["direction_pile"]) == 1
    assert len(p["flex"]) == p["rules"]["opening_flex"]
    assert not any(p[key] for key in (*TURN_FLAGS, "sitting_out"))


def face_down(p):
    joker = ["joker"] if p["rules"]["joker"] else []
    return without(["jack", "queen", "king", *joker], p["flex"])


def fits(p, card):
    up = (RANKS.index(p["direction_pile"][-1]) + 1) % 2 == 0
    climb = RANKS.index(rank(card)) - RANKS.index(rank(p["flow"][-1]))
    steps = (climb if up else -climb) % 13
    if p["played"]:
        needs = {0: {"jack"}, 1: {"queen"}, 2: {"queen", "joker"}}
    else:
        needs = {0: {"king"}, 1: set(), 2: {"joker"}}
    return steps in needs and needs[steps] <= set(p["flex"])


def legal(p):
    if p["asking_flex"]:
        reveals = [f"reveal {name}" for name in face_down(p)] if p["rules"]["peek"] else ["reveal"]
        return {"decline", *reveals}
    hand, limited = p["hands"][p["seat"]], p["rules"]["hand_limit"]
    plays = {f"play {rank(card)}" for card in hand if fits(p, card)}
    if p["played"]:
        return plays | {"pass"}
    stuck = not plays and not p["drew"]
    draw = stuck and (len(hand) < 7 or not limited) and len(p["stock"] + p["flow"]) > 1
    others = {
        "flip": not p["flipped"],
        "draw": draw,
        "turn flow": stuck and limited and len(hand) == 7,
        "pass": not plays and not draw,
    }
    return plays | {action for action, allowed in others.items() if allowed}


def misplays(p):
    """The actions outside the mask that are taken all the same."""
    if not p["rules"]["misplay_penalty"] or p["asking_flex"]:
        return set()
    return {f"play {name}" for name in RANKS} - legal(p)


def apply(p, action, outcome):
    verb, _, what = action.partition(" ")
    hand = p["hands"][p["seat"]]
    if action in misplays(p):
        p["sitting_out"] = sorted({*p["sitting_out"], p["seat"]})
        end_turn(p)
    elif verb == "play":
        card = one_that_left(hand, outcome["hands"][p["seat"]])
        assert rank(card) == what
        hand.remove(card)
        p["flow"].append(card)
        if not hand:
            p["winners"] = [p["seat"]]
        elif "jack" in p["flex"] or "queen" in p["flex"]:
            p["played"] = True
        else:
            end_turn(p)
    elif action == "flip":
        if not p["directions"]:
            p["directions"], p["direction_pile"] = shuffled(DIRECTIONS, outcome["directions"]), []
        p["direction_pile"].append(p["directions"].pop())
        p["flipped"] = True
    elif action in ("draw", "turn flow"):
        if not p["stock"]:
            p["stock"], p["flow"] = shuffled(p["flow"][:-1], outcome["stock"]), p["flow"][-1:]
        (hand if action == "draw" else p["flow"]).append(p["stock"].pop())
        p["drew"], p["asking_flex"] = True, not p["stock"] and bool(face_down(p))
    elif action == "pass":
        end_turn(p)
    else:
        p["asking_flex"] = False
        if verb == "reveal":
            name = what or one_that_left(outcome["flex"], p["flex"])
            assert name in face_down(p)
            p["flex"].append(name)


def end_turn(p):
    p.update(dict.fromkeys(TURN_FLAGS, False), seat=left_of(p, p["seat"]))
    if p["seat"] in p["sitting_out"]:
        p["sitting_out"].remove(p["seat"])
        end_turn(p)
