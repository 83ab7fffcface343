"""`card-envs train`"""

import argparse
import time
from collections.abc import Callable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from card_envs.engine.registry import find_game
from card_envs.engine.text import printable
from card_envs.training.commands import common
from card_envs.training.settings import Settings, read_settings
from card_envs.training.train import train

_PARSERS: dict[type, Callable[[str], Any]] = {
    bool: common.truth,
    int: common.count,
    float: float,
    str: str,
}
_FLAGGED = [each for each in fields(Settings) if each.name not in ("game", "rules")]


def shares(text: str) -> dict[str, float]:
    """`self=0.7,heuristic=0.3`; a name alone has a share of 1."""
    parts = (part.strip().partition("=") for part in text.split(","))
    return {name.strip(): float(share or 1) for name, _, share in parts}


def _parser_for(default: Any) -> Callable[[str], Any]:
    if isinstance(default, dict):
        return shares
    if not isinstance(default, tuple):
        return _PARSERS[type(default)]
    item = _parser_for(default[0] if default else "")
    return lambda text: tuple(map(item, text.replace(",", " ").split()))


def _as_typed(value: Any) -> str:
    if isinstance(value, dict):
        return ",".join(f"{name}={share}" for name, share in value.items())
    return (",".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()) or "none"


def add_settings_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", nargs="?", help="may be left to --config or --resume")
    parser.add_argument("--config", help="a TOML file of settings, or a shipped recipe's name")
    common.add_rule_argument(parser)
    group = parser.add_argument_group("settings, which override those of --config")
    for each in _FLAGGED:
        default = each.default_factory() if callable(each.default_factory) else each.default
        group.add_argument(
            f"--{each.name.replace('_', '-')}",
            type=_parser_for(default),
            metavar="X",
            help=f"{each.metadata['meaning']} (default: {_as_typed(default)})",
        )


def settings_from(args: argparse.Namespace, start: dict[str, Any] | None = None) -> Settings:
    """Flags override the file, which overrides `start`."""
    values = (start or {}) | (read_settings(args.config) if args.config else {})
    flags = {name: getattr(args, name) for name in ("game", *(each.name for each in _FLAGGED))}
    values |= {name: value for name, value in flags.items() if value is not None}
    if start and args.game == find_game(start["game"]).name:
        values["game"] = start["game"]  # the run's own version, which need not be the latest
    if args.rule and "game" in values:
        rules = common.parse_rules(values["game"], args.rule)
        if "players" in rules:
            values["players"] = rules.pop("players")
        values["rules"] = {**Settings.from_dict(values).rules, **rules}
    return Settings.from_dict(values)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, help="the run's folder (default: runs/GAME-TIME)")
    parser.add_argument("--resume", action="store_true", help="carry on with the run in --out")
    parser.add_argument("--overwrite", action="store_true", help="replace the run in --out")
    common.add_json_argument(parser)
    add_settings_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.resume and not args.out:
        raise ValueError("--resume needs --out, to name the run's folder.")
    settings = settings_from(args, Settings.of_run(args.out).as_dict() if args.resume else None)
    out = args.out or Path(
        "runs", f"{find_game(settings.game).name}-{time.strftime('%Y%m%d-%H%M%S')}"
    )
    result = train(settings, out, resume=args.resume, overwrite=args.overwrite)
    if args.json:
        common.print_json(asdict(result) | {"folder": str(result.folder)})
        return
    print(printable(f"Trained {result.steps:,} steps in {result.seconds:.0f} s: {result.folder}"))
    for evaluation in result.evaluations:
        print(evaluation)
