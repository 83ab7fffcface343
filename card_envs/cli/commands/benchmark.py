"""`card-envs benchmark`"""

import argparse
import logging
from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.table import Column, Table

import card_envs
from card_envs.cli.arguments import add_json_argument, count, print_json
from card_envs.diagnostics.benchmark import benchmark
from card_envs.diagnostics.speed.ours import MEASURES
from card_envs.diagnostics.stalls import self_play_after
from card_envs.engine.checks import whole_number
from card_envs.engine.registry import find_game
from card_envs.system.extras import require_extra
from card_envs.training.evaluation.results import changed_rules, listed
from card_envs.training.parallel.workers import MAX_WORKERS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("games", nargs="*", metavar="game", help="(default: all four)")
    parser.add_argument(
        "--only", default="", metavar="A,B", help=f"some of the measures: {', '.join(MEASURES)}"
    )
    parser.add_argument("--rounds", type=count, default=5, help="(default: 5)")
    parser.add_argument("--seconds", type=float, default=0.3, help="a round (default: 0.3)")
    parser.add_argument("--no-peers", action="store_true", help="time only our own games")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--scaling",
        type=count,
        metavar="STEPS",
        help="instead, time runs of this length on one worker and on several, and score them",
    )
    parser.add_argument("--workers", type=count, help="for --scaling (default: 2)")
    instead.add_argument(
        "--stalls",
        type=count,
        metavar="STEPS",
        help="instead, train for so long under each size and option, and see whether games end",
    )
    add_json_argument(parser)


def _figure(rate: float) -> str:
    return f"{float(f'{rate:.3g}'):,.{0 if rate >= 100 else 2}f}" if rate else ""


def _report_stalls(args: argparse.Namespace) -> None:
    results: list[dict[str, Any]] = []
    for game in [find_game(game).name for game in args.games or card_envs.GAMES]:
        for each in self_play_after(game, args.stalls):
            row = {"game": game, "rules": changed_rules(each) | {"players": each.rules["players"]}}
            results.append(row | {"truncated_rate": each.truncated_rate, "steps": each.mean_steps})
            if not args.json:
                figures = f"truncated {each.truncated_rate:.1%}, {each.mean_steps:,.0f} decisions"
                print(f"{game}{listed(results[-1]['rules'])}: {figures} a game", flush=True)
    if args.json:
        print_json({"stalls": results})


def _report_scaling(args: argparse.Namespace) -> None:
    require_extra("train", "--scaling", "torch", "psutil")
    from card_envs.diagnostics.scaling import all_reduce_seconds, scaling_of

    workers = whole_number("workers", 2 if args.workers is None else args.workers, 2, MAX_WORKERS)
    games, results = [find_game(game).id for game in args.games or card_envs.GAMES], []
    seconds = all_reduce_seconds(workers)
    for game in games:
        results.append(scaling_of(game, args.scaling, workers))
        if not args.json:
            print(results[-1], flush=True)
    if args.json:
        runs = [asdict(each) for each in results]
        print_json({"workers": workers, "all_reduce_seconds": seconds, "scaling": runs})
    else:
        print(f"{workers} workers sum a gradient in {1000 * seconds:.2f} ms.")


def run(args: argparse.Namespace) -> None:
    if args.scaling is not None:
        _report_scaling(args)
        return
    if args.workers is not None:
        raise ValueError("--workers has an effect only with --scaling.")
    if args.stalls is not None:
        _report_stalls(args)
        return
    measures, peers = args.only.replace(",", " ").split(), not args.no_peers
    report = benchmark(args.games or card_envs.GAMES, measures, args.rounds, args.seconds, peers)
    if peers and "open_spiel" not in report["machine"]:
        logging.getLogger("card_envs").info('To time the peers too: pip install ".[bench]"')
    if args.json:
        print_json(report)
        return
    figures = ("steps/s", "slowest", "fastest", "games/s", "ratio")
    columns = (Column(name, justify="right") for name in figures)
    table = Table("measure", "subject", *columns, "to", box=None)
    for timing in report["timings"]:
        rates = (timing["rate"], *timing["spread"], timing["games_a_second"])
        ratio = f"{timing['ratio']:.3g}" if timing["ratio"] else ""
        table.add_row(
            timing["measure"], timing["subject"], *map(_figure, rates), ratio, timing["against"]
        )
    print(", ".join(f"{name} {value}" for name, value in report["machine"].items()))
    Console(width=170).print(table)
    for game, sizes in report["sizes"].items():
        print(
            f"{game}: observations of {sizes['observation']}, {sizes['actions']} actions, "
            f"{sizes['bytes_a_table']:,} bytes a table"
        )
