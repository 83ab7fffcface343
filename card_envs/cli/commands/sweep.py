"""`card-envs sweep`"""

import argparse
from typing import Any

from card_envs.cli.arguments import add_json_argument, count
from card_envs.cli.running import add_worker_arguments, report, worker_options
from card_envs.cli.settings_flags import FLAGGED, add_settings_arguments, settings_from
from card_envs.engine.checks import unknown
from card_envs.training.settings import CONVERTERS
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


def _varied(words: list[str]) -> tuple[str, list[Any]]:
    """A setting's values, each read as its own flag reads it. `entropy=0.01,0.05` works too."""
    name, _, first = words[0].partition("=")
    name, texts = name.strip().lower().replace("-", "_"), words[1:]
    if name not in FLAGGED:
        raise ValueError(unknown("setting", name, FLAGGED))
    converter = CONVERTERS[name]
    if first:
        texts = [*([first] if converter.container else first.split(",")), *texts]
    try:
        return name, [converter.parse(text) for text in texts]
    except ValueError as error:
        raise ValueError(f"In --vary {name}: {error}") from None


def run(args: argparse.Namespace) -> None:
    settings, vary = settings_from(args), dict[str, list[Any]]()
    for name, values in map(_varied, args.vary):
        if getattr(args, name) is not None:
            flag = f"--{name.replace('_', '-')}"
            raise ValueError(f"{flag} and --vary {name} both set {name}. Give one of them.")
        vary.setdefault(name, []).extend(values)
    options = {"resume": args.resume, **worker_options(args)}
    report(args, lambda: sweep(settings, args.out, args.seeds, vary, **options))
