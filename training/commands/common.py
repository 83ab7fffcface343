"""The arguments that several commands take."""

import argparse
import json
import re
from decimal import Decimal
from typing import Any

from card_envs.engine.checks import shown
from card_envs.engine.registry import find_game

_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def count(text: str) -> int:
    """A whole number as people type it: 20000, 20,000, 20_000 or 2e4."""
    plain = text.strip()
    if re.fullmatch(r"\d{1,3}(,\d{3})+", plain):
        plain = plain.replace(",", "")
    if re.fullmatch(r"[+-]?\d(_?\d){0,99}(\.\d{1,20})?([eE]\+?\d{1,2})?", plain):
        number = Decimal(plain)
        if number == int(number):
            return int(number)
    raise argparse.ArgumentTypeError(f"{shown(text)} is not a whole number")


def truth(text: str) -> bool:
    word = text.strip().lower()
    if word not in (*_WORDS, "0", "1"):
        raise argparse.ArgumentTypeError(f"{shown(text)} is neither true nor false")
    return _WORDS.get(word, word == "1")


def add_game_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", help="one of those that `card-envs games` lists")
    parser.add_argument("--players", type=count, help="seats at the table (default: 4)")
    add_rule_argument(parser)
    parser.add_argument("--seed", type=count, default=0, help="decides the deals (default: 0)")
    add_json_argument(parser)


def add_rule_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rule",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set one of the game's options, such as joker=true; may be repeated",
    )


def add_json_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def parse_rules(game: str, settings: list[str]) -> dict[str, Any]:
    """`NAME=VALUE` texts as options. What can't be read stays text, for the game to refuse."""
    defaults, rules = find_game(game).rules({}), dict[str, Any]()
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ValueError(f"--rule takes NAME=VALUE, such as players=4, not {shown(setting)}.")
        name = name.lower().replace("-", "_")
        default = defaults.get(name)
        try:
            if isinstance(default, list):
                rules[name] = [item.strip() for item in text.split(",")]
            else:
                rules[name] = truth(text) if isinstance(default, bool) else count(text)
        except argparse.ArgumentTypeError:
            rules[name] = text
    return rules


def rules_from(args: argparse.Namespace) -> dict[str, Any]:
    """The checked options that `--players` and `--rule` set."""
    rules = parse_rules(args.game, args.rule)
    if args.players is not None and rules.setdefault("players", args.players) != args.players:
        raise ValueError("--players and --rule players= disagree. Give one of them.")
    find_game(args.game).rules(rules)
    return rules


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))
