"""`card-envs sweep`"""

import argparse
from typing import Any

from card_envs.engine.checks import unknown
from card_envs.training.commands.common import add_json_argument, count
from card_envs.training.commands.running import add_worker_arguments, report, worker_options
from card_envs.training.commands.train import add_settings_arguments, settings_from
from card_envs.training.settings import Settings
from card_envs.training.sweep import sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, help="a folder for the runs, the result and a plot")
    parser.add_argument("--seeds", type=count, default=3, help="counted from --seed (default: 3)")
    parser.add_argument(
        "--vary",
        action="append",
        nargs="+",
        default=[],
        metavar=("NAME", "VALUE"),
        help="a setting and its values, as in: --vary layers 64,64 128,128; may be repeated",
    )
    parser.add_argument("--resume", action="store_true", help="carry on with the sweep in --out")
    add_worker_arguments(parser)
    add_json_argument(parser)
    add_settings_arguments(parser)


def _varied(words: list[str], settings: Settings) -> tuple[str, list[Any]]:
    """A setting's values, each read as its own flag reads it. `entropy=0.01,0.05` works too."""
    known = {k: value for k, value in settings.as_dict().items() if k not in ("game", "rules")}
    name, _, first = words[0].partition("=")
    name, texts = name.strip().lower().replace("-", "_"), words[1:]
    if name not in known:
        raise ValueError(unknown("setting", name, known))
    if first:
        listed = isinstance(known[name], tuple | dict)
        texts = [*([first] if listed else first.split(",")), *texts]
    parser = argparse.ArgumentParser(exit_on_error=False)
    add_settings_arguments(parser)
    flag = f"--{name.replace('_', '-')}"
    try:
        return name, [getattr(parser.parse_args([f"{flag}={text}"]), name) for text in texts]
    except argparse.ArgumentError as error:
        raise ValueError(f"In --vary {name}: {error.message}") from None


def run(args: argparse.Namespace) -> None:
    settings, vary = settings_from(args), dict[str, list[Any]]()
    for name, values in (_varied(words, settings) for words in args.vary):
        vary.setdefault(name, []).extend(values)
    options = {"resume": args.resume, **worker_options(args)}
    report(args, lambda: sweep(settings, args.out, args.seeds, vary, **options))
