"""`card-envs report`"""

import argparse

from card_envs.cli.arguments import add_json_argument, print_json
from card_envs.engine.checks import choice
from card_envs.system.files import user_path
from card_envs.training.report import SUFFIXES, report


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
    results = [each for path in args.results for each in sorted(path.glob("run-*/")) or [path]]
    sources = {each.resolve() for path in results for each in (path, path / "score.json")}
    for file in args.out:
        choice("kind of file", file.suffix.lower(), SUFFIXES)
        if file.resolve() in sources:
            raise ValueError(f"{file} is one of the results. Choose another --out.")
    table = report(results)
    for file in args.out:
        table.save(file)
    if args.json:
        print_json(table.as_dict())
    else:
        print(table)
