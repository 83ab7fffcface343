"""The flags that set a training run's `Settings`."""

import argparse
from dataclasses import fields
from typing import Any

from card_envs.cli.arguments import add_rule_argument, argument_type, parse_rules
from card_envs.engine.registry import find_game
from card_envs.training.settings import COMMON, CONVERTERS, DEFAULTS, Settings
from card_envs.training.settings.files import read_settings
from card_envs.training.settings.implied import exceptions_to

FLAGGED = {each.name: each for each in fields(Settings) if each.name not in ("game", "rules")}


def add_settings_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the game, `--config`, `--rule`, and a flag for each other setting."""
    parser.add_argument("game", nargs="?", help="may be left to --config or --resume")
    parser.add_argument("--config", help="a TOML file of settings, or a shipped recipe's name")
    add_rule_argument(parser)
    common = parser.add_argument_group("the usual settings, which override those of --config")
    others = parser.add_argument_group("further settings")
    for name, each in FLAGGED.items():
        converter, group = CONVERTERS[name], common if name in COMMON else others
        default = "the game's own" if DEFAULTS[name] is None else converter.as_text(DEFAULTS[name])
        default += "".join(
            f", or {converter.as_text(value)} {when}" for when, value in exceptions_to(name).items()
        )
        meaning = each.metadata["meaning"] + "; may be repeated" * converter.repeated
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=argument_type(converter.parse),
            action="extend" if converter.repeated else "store",
            metavar="X",
            help=f"{meaning} (default: {default or 'none'})".replace("%", "%%"),
        )


def settings_from(args: argparse.Namespace, start: dict[str, Any] | None = None) -> Settings:
    """The settings that a command line gives. Flags override the file, and that `start`."""
    values = (start or {}) | (read_settings(args.config) if args.config else {})
    flags = {name: getattr(args, name) for name in ("game", *FLAGGED)}
    values |= {name: value for name, value in flags.items() if value is not None}
    if start and (args.game or "").lower() == find_game(start["game"]).name:
        values["game"] = start["game"]  # the run's own version, which need not be the latest
    if args.rule and "game" in values:
        rules = parse_rules(values["game"], args.rule)
        if "players" in rules:
            values["players"] = rules.pop("players")
        values["rules"] = {**Settings.from_dict(values).rules, **rules}
    return Settings.from_dict(values)
