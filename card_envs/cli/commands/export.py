"""`card-envs export`"""

import argparse

from card_envs.text.plain import printable
from card_envs.training.export import export


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", help="one of those that `card-envs games` lists")
    parser.add_argument("--agent", required=True, help="a run, weights, a SelfPlayPPO .zip or ppo")
    parser.add_argument("--out", required=True, metavar="FILE.onnx", help="the file to write")


def run(args: argparse.Namespace) -> None:
    export(args.game, args.agent, args.out)
    print(printable(f"Wrote {args.out}"))
