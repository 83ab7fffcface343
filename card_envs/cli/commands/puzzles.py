"""`card-envs puzzles`"""

import argparse

from card_envs.cli.arguments import Once, add_json_argument, add_only_argument, count
from card_envs.cli.running import AGENTS, report
from card_envs.training.puzzles import score_puzzles


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", help=f"{AGENTS}. In it, {{game}} stands for each game's name")
    add_only_argument(parser)
    parser.add_argument("--seed", type=count, default=0, help="the agent's luck (default: 0)")
    parser.add_argument(
        "--cache",
        action=Once,
        metavar="FILE",
        help="keep a language model's replies here, and ask for none of them again",
    )
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    report(args, lambda: score_puzzles(args.agent, args.seed, only=args.only, cache=args.cache))
