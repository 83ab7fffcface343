"""`card-envs play`"""

import argparse
import io
import sys
from contextlib import ExitStack
from pathlib import Path

from rich.console import Console

from card_envs.agents import load_agent
from card_envs.cli.arguments import (
    add_json_argument,
    add_rule_argument,
    count,
    print_json,
    rules_from,
)
from card_envs.engine.checks import checked_seed, whole_number
from card_envs.engine.registry import find_game
from card_envs.engine.table import Table
from card_envs.records import read_records
from card_envs.showing.session import PlaySession
from card_envs.showing.terminal import Terminal, claim_save_path
from card_envs.system.files import claim_file, user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("game", help="one of those that `card-envs games` lists")
    parser.add_argument("--players", type=count, help="seats at the table (default: 4)")
    add_rule_argument(parser)
    parser.add_argument("--seed", type=count, help="decides the deal (default: a new one)")
    parser.add_argument("--opponent", default="ppo", help="in the other seats (default: ppo)")
    parser.add_argument("--adviser", help="the agent for hints (default: expert)")
    parser.add_argument(
        "--skip-forced", action="store_true", help="make your move for you when you have only one"
    )
    parser.add_argument(
        "--seat",
        type=_seats,
        action="extend",
        help="yours (default: 0); several, as in 0,2, for people who share the keyboard",
    )
    parser.add_argument("--save", type=user_path, metavar="FILE", help="keep the game in a file")
    parser.add_argument("--resume", type=user_path, metavar="FILE", help="go on with a saved game")
    add_json_argument(parser)


def _seats(text: str) -> list[int]:
    return [count(part) for part in text.replace(",", " ").split() or [text]]


def run(args: argparse.Namespace) -> None:
    """Play a game in the terminal."""
    with ExitStack() as claims:
        _play(args, claims)


def _play(args: argparse.Namespace, claims: ExitStack) -> None:
    seed = checked_seed(args.seed)
    if args.resume:
        table, people, file = _resumed(args, claims)
    else:
        table, people, file = Table(args.game, seed, **rules_from(args)), [], None
    people = [whole_number("--seat", n, 0, table.players - 1) for n in args.seat or people or [0]]
    if args.save:
        claims.enter_context(claim_save_path(args.save, file))
    others = [seat for seat in range(table.players) if seat not in people]
    agents = dict.fromkeys(others, load_agent(args.opponent, table.definition.id)) if others else {}
    adviser = "expert" if args.adviser is None else load_agent(args.adviser, table.definition.id)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a handle may be in a script that it lacks
    console = Console(stderr=args.json, highlight=False)
    session = PlaySession(table, agents, adviser, seed, args.skip_forced)
    Terminal(session, console, args.save or file).run()
    if args.json:
        outcome = {"done": table.done, "winners": table.winners, "returns": table.returns}
        print_json({"game": table.definition.id, "steps": table.steps, **outcome})


def _resumed(args: argparse.Namespace, claims: ExitStack) -> tuple[Table, list[int], Path | None]:
    """The last game in a file, its people's seats, and the file if it holds nothing else."""
    if args.players is not None or args.rule:
        raise ValueError("A saved game keeps its rules. Leave out --players and --rule.")
    records = list(read_records(args.resume))
    if len(records) == 1 and not args.save:
        claims.enter_context(claim_file(args.resume))
        records = list(read_records(args.resume))  # its last writer may only just have left
    if not records:
        raise ValueError(f"{args.resume} holds no game.")
    table = records[-1].table()
    if table.game != find_game(args.game).name:
        raise ValueError(f"{args.resume} holds a game of {table.game}, not of {args.game}.")
    people = [seat for seat, name in enumerate(records[-1].agents or ()) if name == "human"]
    return table, people, None if records[1:] else args.resume
