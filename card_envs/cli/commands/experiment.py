"""`card-envs experiment`"""

import argparse

from card_envs.cli.arguments import add_json_argument, add_only_argument, count, names
from card_envs.cli.running import add_worker_arguments, report, worker_options
from card_envs.training.experiment import experiment
from card_envs.training.suite.protocol import SIZES, SUITE, SUITES, TRACKS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("methods", help="a TOML file, with a table of settings for each method")
    parser.add_argument("--out", required=True, help="a folder for the runs, tables and plot")
    parser.add_argument("--seeds", type=count, default=5, help="runs of each (default: 5)")
    parser.add_argument(
        "--budgets",
        type=count,
        action="extend",
        nargs="+",
        metavar="STEPS",
        help="steps in each game (default: 1M 10M)",
    )
    parser.add_argument(
        "--suite", type=str.lower, choices=SUITES, default=SUITE, help="(default: %(default)s)"
    )
    add_only_argument(parser)
    parser.add_argument("--tracks", type=names, action="extend", help="(default: all)")
    parser.add_argument("--seed", type=count, default=0, help="of the deals: tune on others than 0")
    parser.add_argument(
        "--size", type=str.lower, choices=SIZES, default="quick", help="(default: %(default)s)"
    )
    parser.add_argument("--resume", action="store_true", help="carry on with the one in --out")
    add_worker_arguments(parser)
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in ("seeds", "only", "size", "seed", "resume")}
    options |= {"suite": args.suite, "tracks": args.tracks or TRACKS} | worker_options(args)
    options |= {"budgets": args.budgets} if args.budgets else {}
    report(args, lambda: experiment(args.methods, args.out, **options))
