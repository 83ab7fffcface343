"""`card-envs train`"""

import argparse
import time
from dataclasses import asdict
from pathlib import Path

from card_envs.cli.arguments import add_json_argument, print_json
from card_envs.cli.running import add_worker_arguments, worker_options
from card_envs.cli.settings_flags import add_settings_arguments, settings_from
from card_envs.engine.registry import find_game
from card_envs.system.files import user_path
from card_envs.text.plain import printable
from card_envs.training.parallel.data_parallel import is_first
from card_envs.training.settings import Settings
from card_envs.training.train import train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=user_path, help="the run's folder (default: runs/GAME-TIME)")
    parser.add_argument("--resume", action="store_true", help="carry on with the run in --out")
    parser.add_argument("--overwrite", action="store_true", help="replace the run in --out")
    add_worker_arguments(parser)
    add_json_argument(parser)
    add_settings_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.resume and not args.out:
        raise ValueError("--resume needs --out, to name the run's folder.")
    settings = settings_from(args, Settings.of_run(args.out).as_dict() if args.resume else None)
    out = args.out or Path(
        "runs", f"{find_game(settings.game).name}-{time.strftime('%Y%m%d-%H%M%S')}"
    )
    result = train(
        settings, out, resume=args.resume, overwrite=args.overwrite, **worker_options(args)
    )
    if not is_first():
        return
    if args.json:
        print_json(asdict(result) | {"folder": str(result.folder)})
        return
    print(printable(f"Trained {result.steps:,} steps in {result.seconds:.0f} s: {result.folder}"))
    for evaluation in result.evaluations:
        print(evaluation)
