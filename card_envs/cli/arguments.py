"""The arguments that several commands take."""

import argparse
import json
import re
from collections.abc import Callable
from typing import Any

from card_envs.engine.checks import shown
from card_envs.engine.registry import find_game
from card_envs.training.settings.converters import parse_count, parse_truth


def argument_type(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """A parser as a `type` for argparse, which would drop the message of a `ValueError`."""

    def convert(text: str) -> Any:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


count = argument_type(parse_count)


def names(text: str) -> list[str]:
    """The names in a list with commas or spaces."""
    return re.findall(r"[^\s,]+", text.lower())


class Once(argparse.Action):
    """Stores a flag that one might expect to add up, and refuses a second value."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        args: argparse.Namespace,
        value: Any,
        flag: Any = None,
    ) -> None:
        given = vars(args).setdefault("given_once", {})
        if given.setdefault(self.dest, value) != value:
            raise argparse.ArgumentError(self, "it is given twice, and takes one value")
        setattr(args, self.dest, value)


def add_game_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the game, `--players`, `--rule`, `--seed` and `--json`."""
    parser.add_argument("game", help="one of those that `card-envs games` lists")
    parser.add_argument("--players", type=count, help="seats at the table (default: 4)")
    add_rule_argument(parser)
    parser.add_argument("--seed", type=count, default=0, help="decides the deals (default: 0)")
    add_json_argument(parser)


def add_rule_argument(parser: argparse.ArgumentParser) -> None:
    """Add `--rule`."""
    parser.add_argument(
        "--rule",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set one of the game's options, such as joker=true; may be repeated",
    )


def add_only_argument(parser: argparse.ArgumentParser) -> None:
    """Add `--only`."""
    parser.add_argument(
        "--only", type=names, action="extend", metavar="GAME,GAME", help="play only these games"
    )


def add_json_argument(parser: argparse.ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def parse_rules(game: str, settings: list[str]) -> dict[str, Any]:
    """`NAME=VALUE` texts as options. What can't be read stays text, for the game to refuse."""
    defaults, rules = find_game(game).rules({}), dict[str, Any]()
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ValueError(f"--rule takes NAME=VALUE, such as players=4, not {shown(setting)}.")
        name = name.lower().replace("-", "_")
        value = _option(text, defaults.get(name))
        if rules.setdefault(name, value) != value:
            raise ValueError(f"--rule gives {shown(name)} two values. Give one of them.")
    return rules


def _option(text: str, default: object) -> Any:
    if isinstance(default, list):
        return [item.strip() for item in text.split(",")]
    try:
        return parse_truth(text) if isinstance(default, bool) else parse_count(text)
    except ValueError:
        return text


def rules_from(args: argparse.Namespace) -> dict[str, Any]:
    """The checked options that `--players` and `--rule` set."""
    rules = parse_rules(args.game, args.rule)
    if args.players is not None and rules.setdefault("players", args.players) != args.players:
        raise ValueError("--players and --rule players= disagree. Give one of them.")
    find_game(args.game).rules(rules)
    return rules


def print_json(value: dict[str, Any]) -> None:
    """Print one JSON object."""
    print(json.dumps(value, indent=2, allow_nan=False))
