"""`card-envs score`"""

import argparse
import os
import re
from typing import Any

from card_envs.agents import load_agent
from card_envs.cli import running
from card_envs.cli.arguments import add_json_argument, add_only_argument, count, names, print_json
from card_envs.engine.checks import checked_seed, choice, shown
from card_envs.system.extras import require_extra
from card_envs.system.files import user_path
from card_envs.training.evaluation.folder import ResultFolder
from card_envs.training.evaluation.journal import JOURNAL_FILE
from card_envs.training.parallel.workers import Workers
from card_envs.training.report import Report, report
from card_envs.training.score import score
from card_envs.training.suite.entries import agents_by_game, default_name, default_size, suite_game
from card_envs.training.suite.protocol import GAMES, SIZES, SUITE, SUITES, TRACKS
from card_envs.training.suite.scores import run_folders
from card_envs.training.suite.scoring import FILES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agents",
        nargs="+",
        metavar="[GAME=]AGENT",
        help=f"{running.AGENTS}. In it, {{game}} stands for each game's name. "
        "Several for one game get a row each, or with --name are runs of one method",
    )
    parser.add_argument(
        "--suite",
        type=str.lower,
        choices=SUITES,
        help=f"(default: {SUITE}, or the one that is resumed)",
    )
    add_only_argument(parser)
    parser.add_argument(
        "--tracks", type=names, action="extend", help=f"(default: {','.join(TRACKS)})"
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
    runs = _runs(args.agents, args.only)
    options = {"suite": args.suite, "seed": args.seed, "tracks": args.tracks or TRACKS}
    options |= {"name": args.name} | running.worker_options(args)
    if len(runs) == 1:
        options |= {"out": args.out, "resume": args.resume, "overwrite": args.overwrite}
        running.report(args, lambda: score(runs[0], args.size, **options))
        return
    table = _score_all(runs, args, options)
    if not args.json:
        print(table)
    elif args.name:
        whole = table.as_dict()
        print_json({"format": whole["format"], "complete": whole["complete"]} | whole["methods"][0])
    else:
        print_json(table.as_dict())


def _score_all(
    runs: list[dict[str, Any]], args: argparse.Namespace, options: dict[str, Any]
) -> Report:
    """Score each run into a folder of its own. Mistakes are refused before anything is replaced."""
    folder = ResultFolder.of("score", args.out, args.resume, args.overwrite)
    if args.name:
        require_extra("report", "Scoring several runs", "scipy")
    loaded = [[load_agent(agent, game) for game, agent in each.items()] for each in runs]
    if len({*map(str, runs)} if args.name else {*map(default_name, loaded)}) < len(runs):
        raise ValueError("An agent is named twice. Give each once, under a name of its own.")
    size = args.size or default_size([agent for each in loaded for agent in each])
    checked_seed(args.seed)
    Workers(args.workers, args.ray)
    for track in options["tracks"]:
        choice("track", track, TRACKS)
    with folder.claimed(FILES):
        if args.resume and (stored := len(run_folders(args.out))) > len(runs):
            raise ValueError(f"{args.out} holds {stored} runs. Resume it with all of its agents.")
        results = []
        for number, agents in enumerate(runs, 1):
            out = args.out and args.out / f"run-{number}"
            resume = args.resume and (number == 1 or (out / JOURNAL_FILE).exists())
            results.append(score(agents, size, out=out, resume=resume, **options))
            options["suite"] = results[0].suite  # a resumed one may be older than the default
    return report(results)


def _runs(arguments: list[str], only: list[str] | None) -> list[dict[str, Any]]:
    """Each run's agents by game. One that names no game plays those for which no other is given."""
    everywhere, own = [], dict[str, list[str]]()
    for text in arguments:
        named = re.fullmatch(r"\s*([\w-]+)\s*=(.+)", text, re.DOTALL)
        if named and not os.path.exists(text):  # noqa: PTH110 (it never raises)
            own.setdefault(suite_game(named[1]), []).append(named[2])
        else:
            everywhere.append(text)
    given: dict[str, Any] = {game: each for game in GAMES if (each := own.get(game, everywhere))}
    agents: dict[str, Any] = agents_by_game(given, only)
    unused = [each[0] for game, each in own.items() if game not in agents]
    unused += everywhere if own.keys() >= agents.keys() else []
    if unused:
        raise ValueError(f"The agent {shown(unused[0])} has no game to play. Leave it out.")
    if len({len(each) for each in agents.values()}) > 1:
        counts = ", ".join(f"{game} has {len(each)}" for game, each in agents.items())
        raise ValueError(f"Give every game the same number of agents: {counts}.")
    runs = zip(*agents.values(), strict=True)
    return [agents_by_game(dict(zip(agents, run, strict=True)), None) for run in runs]
