"""`card-envs evaluate`"""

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
from card_envs.training.evaluate import evaluate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_arguments(parser)
    parser.add_argument("--agent", action=Once, default="ppo", help=f"{AGENTS} (default: ppo)")
    parser.add_argument(
        "--opponent",
        action=Once,
        type=opponents,
        default="random",
        help=f"{OPPONENTS} (default: random)",
    )
    parser.add_argument("--games", type=count, default=10_000, help="(default: 10,000)")
    parser.add_argument("--record", metavar="FILE", help="write the games to a new file of records")
    parser.add_argument(
        "--statistics", action="store_true", help="also report the game's statistics of play"
    )
    parser.add_argument(
        "--every-order", action="store_true", help="seat a list of opponents in each of its orders"
    )
    add_worker_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options = {
        "record": args.record,
        "statistics": args.statistics,
        "every_order": args.every_order,
        **worker_options(args),
        **rules_from(args),
    }
    sides = args.agent, args.opponent
    report(args, lambda: evaluate(args.game, *sides, args.games, args.seed, **options))
