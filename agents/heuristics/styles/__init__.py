"""Opponents with a character, which `cards-v1` holds out from training.

One file for each game has `STYLES`, its compiled scores by name. Each is the game's heuristic with
one habit taken too far. Published scores rest on them, so none of them may change.
"""

NAMES = ("cautious", "greedy", "loner")
VERSION = 1
