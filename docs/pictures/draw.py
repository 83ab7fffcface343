"""Draw the pictures in this folder afresh: `python docs/pictures/draw.py`."""

from pathlib import Path

from card_envs import Table

_PILES = ("discards", "flow", "direction_pile", "flex")

# For each game: a position, and the moves from it to the moment that is shown to seat 0.
MOMENTS = {
    "jack_change_it": (
        {
            "hands": ["5C JC 2D 10D KD QH 2S AS", "3C 9C 6D 4H", "8D", "7C 2H 9H 6S 10S"],
            "discards": "4C 4S 7S 7H KH",
            "seat": 3,
        },
        ["play 2H"],
    ),
    "traffic": (
        {
            "rules": {"joker": True},
            "hands": ["AD 9D JD 10H JS QS", "2D 5H 7S KS", "3H 6S 8H", "8D 4D 4H KH 2S"],
            "flow": "6D 5S 6H 7D",
            "direction_pile": "3 7 4",
            "flex": "jack queen",
            "seat": 3,
        },
        ["play 8", "pass"],
    ),
    "truckin": (
        {
            "hands": [
                "R1 R3 C5a H4b S2a S6b",
                "R2 C1b H6a S1a",
                "R4 R5 C3a H1a S3a",
                "R6 C4a H2a S5a",
            ],
            "discards": "H5a C2b C6b",
            "routes": [3, 2, 1, 4],
            "phase": "truckin",
            "seat": 3,
        },
        ["meld R6 C4 H2"],
    ),
    "trading_poker": (
        {
            "hands": [
                "4C JC 8D KD 9H 10H JH KH AS 6S",
                "2C 7C QC 3D 9D AH 5H 4S 9S KS",
                "AC 5C 9C 4D 5D 6D 7D 2H QH 10S",
                "3C 8C KC 2D JD 3H 7H 2S 7S JS",
            ],
            "washed": [1],
            "seat": 2,
        },
        ["ask +2", "offer H", "offer C", "want D", "want D", "propose"],
    ),
}


def picture(game: str) -> str:
    keys, moves = MOMENTS[game]
    piles = {key: keys[key].split() for key in _PILES if key in keys}
    hands = [hand.split() for hand in keys["hands"]]
    table = Table.from_position(keys | piles | {"game": game, "hands": hands})
    for move in moves:
        table.play(move)
    return table.svg(0)


if __name__ == "__main__":
    for name in MOMENTS:
        Path(__file__).with_name(f"{name}.svg").write_text(picture(name), encoding="utf-8")
