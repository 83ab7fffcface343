"""`card-envs score`"""

import argparse
import os
import re
from typing import Any

from card_envs.agents import load_agent
from card_envs.cli import running
from card_envs.cli.arguments import add_json_argument, count, print_json
from card_envs.system.extras import require_extra
from card_envs.system.files import user_path
from card_envs.training.evaluation.journal import JOURNAL_FILE
from card_envs.training.report import report
from card_envs.training.score import agents_by_game, score, suite_game
from card_envs.training.suite.protocol import GAMES, SIZES, TRACKS


def _names(text: str) -> list[str]:
    return re.findall(r"[^\s,]+", text.lower())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agents",
        nargs="+",
        metavar="[GAME=]AGENT",
        help=f"{running.AGENTS}. In it, {{game}} stands for each game's name. "
        "Several for one game are runs of one method",
    )
    parser.add_argument("--only", type=_names, action="extend", metavar="GAME,GAME")
    parser.add_argument(
        "--tracks", type=_names, default=TRACKS, help=f"(default: {','.join(TRACKS)})"
    )
    sizes = parser.add_mutually_exclusive_group()
    sizes.add_argument(
        "--size",
        type=str.lower,
        choices=SIZES,
        help=f"{', '.join(f'{games:,}' for games in SIZES.values())} games a cell "
        "(default: full, but small for search and expert, and tiny for a language model)",
    )
    sizes.add_argument(
        "--quick", dest="size", action="store_const", const="quick", help="the same as --size quick"
    )
    parser.add_argument("--seed", type=count, default=0, help="publish 0, and tune on others")
    parser.add_argument("--name", help="the method's name in tables (default: the agent's)")
    parser.add_argument("--out", type=user_path, help="a folder for the progress and score.json")
    parser.add_argument("--resume", action="store_true", help="carry on with the one in --out")
    parser.add_argument("--overwrite", action="store_true", help="replace the one in --out")
    add_json_argument(parser)
    running.add_worker_arguments(parser)


def run(args: argparse.Namespace) -> None:
    runs = [agents_by_game(each, args.only) for each in _runs(args.agents)]
    options = {name: getattr(args, name) for name in ("size", "seed", "tracks", "overwrite")}
    options |= running.worker_options(args)
    if len(runs) == 1:
        options |= {"name": args.name, "out": args.out, "resume": args.resume}
        running.report(args, lambda: score(runs[0], **options))
        return
    require_extra("report", "Scoring several runs", "scipy")
    if any(runs.count(each) > 1 for each in runs):
        raise ValueError("An agent is named twice. The runs of a method must be trained apart.")
    for game, agent in (each for agents in runs for each in agents.items()):
        load_agent(agent, game)  # so that a wrong one is refused before the first is played
    results = []
    for number, agents in enumerate(runs, 1):
        out = args.out and args.out / f"run-{number}"
        resume = args.resume and (number == 1 or (out / JOURNAL_FILE).exists())
        name = args.name or args.agents[0]
        results.append(score(agents, name=name, out=out, resume=resume, **options))
    table = report(results)
    if args.json:
        whole = table.as_dict()
        print_json({"format": whole["format"], "complete": whole["complete"]} | whole["methods"][0])
    else:
        print(table)


def _runs(arguments: list[str]) -> list[dict[str, Any]]:
    """An agent that names no game plays those for which no other is given."""
    everywhere, own = [], dict[str, list[str]]()
    for text in arguments:
        named = re.fullmatch(r"\s*([\w-]+)\s*=(.+)", text, re.DOTALL)
        if named and not os.path.exists(text):  # noqa: PTH110 (it never raises)
            own.setdefault(suite_game(named[1]), []).append(named[2])
        else:
            everywhere.append(text)
    agents = {game: each for game in GAMES if (each := own.get(game, everywhere))}
    if len({len(each) for each in agents.values()}) > 1:
        counts = ", ".join(f"{game} has {len(each)}" for game, each in agents.items())
        raise ValueError(f"Give every game the same number of agents: {counts}.")
    return [dict(zip(agents, run, strict=True)) for run in zip(*agents.values(), strict=True)]
