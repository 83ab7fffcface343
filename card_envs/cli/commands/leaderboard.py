"""`card-envs leaderboard`"""

import argparse

from card_envs.cli.arguments import count
from card_envs.cli.running import add_worker_arguments, worker_options
from card_envs.engine.checks import checked_seed, whole_number
from card_envs.system.extras import require_extra
from card_envs.system.files import claim_file, user_path, write_atomically
from card_envs.text.plain import printable
from card_envs.training.leaderboard.measurements import Measurements
from card_envs.training.leaderboard.page import Leaderboard
from card_envs.training.suite.entries import suite_game
from card_envs.training.suite.protocol import GAMES, SIZES

_DECISIONS_A_GAME = 100
_NUMBERS = {
    "decisions": (2_000_000, "in a cell, at 100 a game; it picks the largest size that fits"),
    "search_decisions": (30_000, "the same for search and expert; 0 leaves them out"),
    "exploit_steps": (0, "if above 0, train a best response to each network for so many steps"),
    "seed": (0, "decides the deals"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("games", nargs="*", metavar="game", help="(default: all four)")
    parser.add_argument(
        "--out", type=user_path, default="docs/leaderboard.md", help="(default: %(default)s)"
    )
    parser.add_argument(
        "--cache",
        type=user_path,
        default=".leaderboard",
        help="finished measurements (default: %(default)s)",
    )
    for name, (default, meaning) in _NUMBERS.items():
        about = f"{meaning} (default: {default:,})"
        parser.add_argument(_flag(name), type=count, default=default, help=about)
    parser.add_argument(
        "--budgets",
        type=count,
        action="extend",
        nargs="+",
        default=[],
        metavar="STEPS",
        help="also train the default learner from several seeds, for each of these",
    )
    add_worker_arguments(parser)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _size(flag: str, decisions: int) -> str:
    games = whole_number(flag, decisions, 1, 10**9) // _DECISIONS_A_GAME
    return next((size for size, needed in SIZES.items() if needed <= games), "tiny")


def run(args: argparse.Namespace) -> None:
    named = {suite_game(game) for game in args.games} or set(GAMES)
    board = Leaderboard(
        Measurements(args.cache, checked_seed(args.seed), worker_options(args)),
        [game for game in GAMES if game in named],
        _size("--decisions", args.decisions),
        _size("--search-decisions", args.search_decisions) if args.search_decisions else None,
        whole_number("--exploit-steps", args.exploit_steps, 0, 10**12),
        sorted({whole_number("--budgets", steps, 1, 10**12) for steps in args.budgets}),
    )
    if args.exploit_steps or args.budgets:
        require_extra("train", "Training", "torch", "sb3_contrib")
    numbers = {name: getattr(args, name) for name in _NUMBERS}
    changed = [f"{_flag(name)} {n}" for name, n in numbers.items() if n != _NUMBERS[name][0]]
    changed += ["--budgets", *map(str, args.budgets)] if args.budgets else []
    args.out.parent.mkdir(parents=True, exist_ok=True)
    with claim_file(args.out):
        args.cache.mkdir(parents=True, exist_ok=True)
        command = " ".join(["card-envs leaderboard", *args.games, *changed])
        write_atomically(args.out, board.page(command))
    print(printable(f"Wrote {args.out}"))
