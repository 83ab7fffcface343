"""`card-envs evaluate`"""

import argparse
from dataclasses import asdict

from card_envs.training.commands.common import add_game_arguments, count, print_json, rules_from
from card_envs.training.evaluate import evaluate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_arguments(parser)
    parser.add_argument(
        "--agent",
        default="ppo",
        help="random, heuristic, ppo (the default), a run, a weights file or package.module:name",
    )
    parser.add_argument("--opponent", default="random", help="in the other seats (default: random)")
    parser.add_argument("--games", type=count, default=10_000, help="(default: 10,000)")


def run(args: argparse.Namespace) -> None:
    result = evaluate(
        args.game, args.agent, args.opponent, args.games, args.seed, **rules_from(args)
    )
    if args.json:
        print_json(asdict(result))
    else:
        print(result)
