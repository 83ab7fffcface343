"""What the commands that play many games share: workers, and reporting a run that stops."""

import argparse
import os
import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from card_envs.cli.arguments import count, print_json
from card_envs.training.evaluation.matches import Stopped

AGENTS = "random, heuristic, search[:N], ppo, dmc, expert[:N], a run, a file or package.module:name"
OPPONENTS = "one agent for the other seats, or one for each, as in ppo,ppo,heuristic"


def opponents(text: str) -> str | list[str]:
    """One opponent, or a list split at commas, but not those of a path or of search:2,000."""
    if os.path.exists(os.path.expanduser(text.removesuffix(":greedy"))):  # noqa: PTH110, PTH111
        return text
    names = re.split(r"(?<!\d),|,(?!\d{3}(?:,|\s*$))", text)
    return [name.strip() for name in names] if names[1:] else text


def add_worker_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `--workers` and `--ray`."""
    parser.add_argument(
        "--workers", type=count, help="processes to work on (default: 1, or on Ray every core)"
    )
    parser.add_argument(
        "--ray",
        nargs="?",
        const=True,
        default=False,
        metavar="ADDRESS",
        help="work on the Ray cluster at HOST:PORT, or without an address on a Ray started here",
    )


def worker_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords that say where jobs run."""
    return {"workers": args.workers, "ray": args.ray}


def report(args: argparse.Namespace, measure: Callable[[], Any]) -> None:
    """Print a result. If an agent fails, print the result so far, and let the error follow."""

    def show(result: Any, **more: bool) -> None:
        if args.json:
            print_json((result.as_dict() if hasattr(result, "as_dict") else asdict(result)) | more)
        else:
            print(f"Stopped early. So far:\n{result}" if more else result)

    try:
        show(measure())
    except Stopped as stop:
        if stop.partial:
            show(stop.partial, stopped=True)
        raise
