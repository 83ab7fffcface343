"""`card-envs compare`"""

import argparse

from card_envs.cli.arguments import Once, add_game_arguments, count, rules_from
from card_envs.cli.running import (
    AGENTS,
    OPPONENTS,
    add_worker_arguments,
    opponents,
    report,
    worker_options,
)
from card_envs.training.compare import compare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_arguments(parser)
    parser.add_argument("first", help=AGENTS)
    parser.add_argument("second", help="the agent to compare it with")
    parser.add_argument(
        "--opponent",
        action=Once,
        type=opponents,
        default="heuristic",
        help=f"{OPPONENTS} (default: heuristic)",
    )
    parser.add_argument("--games", type=count, default=10_000, help="for each (default: 10,000)")
    add_worker_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options, sides = worker_options(args) | rules_from(args), (args.first, args.second)
    report(
        args, lambda: compare(args.game, *sides, args.opponent, args.games, args.seed, **options)
    )
