"""`card-envs report`"""

import argparse
from pathlib import Path

from card_envs.cli.arguments import add_json_argument, print_json
from card_envs.engine.checks import choice
from card_envs.system.files import user_path
from card_envs.training.report import report
from card_envs.training.suite.reports import SUFFIXES
from card_envs.training.suite.scores import Score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", nargs="+", type=user_path, metavar="result", help="a score's file or folder"
    )
    parser.add_argument(
        "--out",
        type=user_path,
        action="append",
        default=[],
        metavar="FILE",
        help=f"also write a file that ends in one of {' '.join(SUFFIXES)}; may be repeated",
    )
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    for file in args.out:
        choice("kind of file", file.suffix.lower(), SUFFIXES)
        if _is_score(file):
            raise ValueError(f"{file} holds a score, which would be lost. Choose another --out.")
    table = report(args.results)
    for file in args.out:
        table.save(file)
    if args.json:
        print_json(table.as_dict())
    else:
        print(table)


def _is_score(file: Path) -> bool:
    try:
        return bool(Score.load(file))
    except ValueError:
        return False
