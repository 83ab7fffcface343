"""The `card-envs` command."""

import argparse
import importlib
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import card_envs
from card_envs.agents import AgentError
from card_envs.cli.output import command_output, complain
from card_envs.engine.checks import unknown
from card_envs.system.extras import MissingExtra
from card_envs.system.signals import Interrupted, raise_on_signals

_COMMANDS = {
    "games": "list the games and their options",
    "train": "train an agent in self-play, with PPO or Deep Monte Carlo",
    "experiment": "train and score several methods, and write the tables of a paper",
    "score": "score an agent on the benchmark suite",
    "puzzles": "score an agent on 400 single decisions, which is cheap for a language model",
    "report": "make one table or plot of several scores",
    "evaluate": "measure one agent among copies of another",
    "compare": "tell which of two agents does better against the same field",
    "tournament": "play a round robin on common deals, and rate the agents",
    "collect": "write games on distinct deals, as records or as Parquet",
    "leaderboard": "regenerate the page of the baselines' results",
    "exploit": "train a best response, to see how exploitable an agent is",
    "export": "write a trained network as an ONNX file",
    "sweep": "train over several seeds and settings",
    "play": "play a game in the terminal",
    "replay": "check, show and export game records",
    "benchmark": "measure speed, beside other card environments",
    "soak": "play at length with every check on",
}
_MISTAKE, _SIGNALLED = 2, 128


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}. See: {self.prog} --help")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A user's mistake gets one line, and status 2."""
    try:
        with raise_on_signals(), command_output():
            _run(list(sys.argv[1:] if argv is None else argv))
    except BrokenPipeError:  # as under `| head`
        pass
    except (ValueError, OSError, MissingExtra, AgentError) as error:
        complain(str(error))
        return _MISTAKE
    except KeyboardInterrupt as stop:
        complain("interrupted")
        return _SIGNALLED + (stop.number if isinstance(stop, Interrupted) else signal.SIGINT)
    return 0


def _run(argv: list[str]) -> None:
    parser = _Parser(prog="card-envs", description=card_envs.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=card_envs.__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parsers = {
        name: commands.add_parser(
            name,
            help=purpose,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            allow_abbrev=False,
        )
        for name, purpose in _COMMANDS.items()
    }
    if not argv or argv[0].startswith("-"):
        parser.parse_args(argv)
        parser.print_help()
        return
    if argv[0] not in parsers:
        raise ValueError(unknown("command", argv[0], parsers))
    command = importlib.import_module(f"card_envs.cli.commands.{argv[0]}")
    command.add_arguments(parsers[argv[0]])
    command.run(parsers[argv[0]].parse_intermixed_args(argv[1:]))
