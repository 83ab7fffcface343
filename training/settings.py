"""Everything that decides a training run, as one dataclass, and its TOML file."""

from __future__ import annotations

import io
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, get_type_hints

from bs4 import UnicodeDammit

from card_envs.agents.loading import load_network
from card_envs.agents.networks.numpy_network import TEMPERATURES
from card_envs.engine.checks import choice, unknown, whole_number
from card_envs.engine.options import MAX_STEPS, Rules
from card_envs.engine.registry import find_game
from card_envs.system.files import user_path
from card_envs.training.converters import Converter

__all__ = ["Settings"]

FORMAT = 2
SETTINGS_FILE = "settings.toml"
RECIPES = Path(__file__).with_name("recipes")
_MAX_FILE = 2**20
_ENCODINGS = ["utf-8", "windows-1252"]  # of a file that has no byte-order mark
_MAX_ROLLOUT = 2**23
SELF, PAST = "self", "past"
PRECISIONS = ("auto", "float32", "bfloat16")

_ARCHITECTURE = {
    "layers": (128, 128),
    "value_layers": (64, 64),
    "symmetric": True,
    "ignore": (),
    "network": "",
}
"""Where these are not set, they are those of `init`, or else as here."""

BY_ALGORITHM: dict[str, dict[str, Any]] = {
    "ppo": {
        "tables": 2048,
        "rollout": 16,
        "batch": 2560,
        "learning_rate": 4e-3,
        "sample_share": 0.3,
        "temperature": 1.0,
    },
    "dmc": {
        "tables": 512,
        "rollout": 32,
        "batch": 1024,
        "learning_rate": 2e-3,
        "sample_share": 1.0,
        "temperature": 1 / 16,
    },
}
"""The defaults that were tuned for each algorithm apart."""

NOT_IN_FORMAT_1 = {
    "algorithm": "ppo",
    "epsilon": 0.2,
    "final_epsilon": 0.02,
    "rule_sets": (),
    "init": "",
    "network": "",
    "kl_penalty": 0.0,
    "kl_target": 0.0,
    "average_steps": 1_000_000,
    "sample_share": 1.0,
    "gamma_rise": 0.0,
    "optimiser": "adam",
    "precision": "float32",
    "temperature": 1.0,
    "calibration": 0.0,
}
FORMAT_1_DEFAULTS: dict[str, Any] = NOT_IN_FORMAT_1 | {
    "players": (4,),
    "steps": 2_000_000,
    "opponents": {"self": 0.6, "past": 0.3, "random": 0.1},
    "tables": 1024,
    "batch": 1024,
    "epochs": 2,
    "learning_rate": 1.5e-3,
    "final_learning_rate": 5e-5,
    "entropy": 0.05,
    "final_entropy": 0.005,
    "gamma": 0.998,
    "gae_lambda": 0.85,
    "judge": "",
}
"""What a file with `format = 1` means by the settings that it leaves out."""


def _setting(default: Any, meaning: str, low: float = 0, high: float = 0) -> Any:
    about = {"meaning": meaning, "low": low, "high": high}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=about)
    return field(default=default, metadata=about)


@dataclass(frozen=True)
class Settings:
    """Each field is also a key of a settings file, and a flag of `card-envs train`.

    A *step* is one decision of the learner that has more than one legal action.
    """

    game: str

    players: tuple[int, ...] = _setting(None, "table sizes, which take turns at the tables", 2, 64)
    rules: Mapping[str, Any] = _setting({}, "the game's other options")
    steps: int = _setting(10_000_000, "steps to train for, rounded up to whole rollouts", 1, 10**12)
    seed: int = _setting(0, "decides the first weights, the deals and all sampling", 0, 2**62 - 1)

    opponents: Mapping[str, float] = _setting(
        {SELF: 1.0},
        "shares of the tables: `self` is the current policy, `past` a snapshot, or name any agent",
        0,
        1e6,
    )
    snapshots: int = _setting(10, "snapshots for `past`, taken at even intervals", 1, 100)
    imitation: float = _setting(
        0.0, "share of the steps, at the start, that imitate `teacher`", 0, 1
    )
    teacher: str = _setting("heuristic", "the agent to imitate")
    anchor: bool = _setting(False, "the entropy bonus pulls towards the imitation, not to chance")
    step_limit: int = _setting(
        2_000,
        "training games count as lost after this many decisions, or `max_steps`",
        1,
        MAX_STEPS,
    )

    layers: tuple[int, ...] = _setting(None, "the policy's hidden layers", 1, 4096)
    value_layers: tuple[int, ...] = _setting(None, "the value's hidden layers", 1, 4096)
    symmetric: bool = _setting(
        None, "share weights across suits or ranks that the game treats alike"
    )
    ignore: tuple[str, ...] = _setting(None, "segments of the observation that the network skips")

    tables: int = _setting(None, "games played side by side", 1, 2**16)
    rollout: int = _setting(None, "steps at each table between two updates", 2, 2**14)
    batch: int = _setting(None, "steps in one gradient step", 2, _MAX_ROLLOUT)
    epochs: int = _setting(1, "passes over each rollout", 1, 100)
    learning_rate: float = _setting(None, "at the start; it falls linearly", 0, 1)
    final_learning_rate: float = _setting(0.0, "at the end", 0, 1)
    entropy: float = _setting(
        0.12, "weight of the entropy bonus at the start; it falls linearly", 0, 10
    )
    final_entropy: float = _setting(0.02, "at the end", 0, 10)
    gamma: float = _setting(0.998, "discount for each step", 0, 1)
    gae_lambda: float = _setting(0.7, "how far advantages look ahead", 0, 1)
    clip: float = _setting(0.2, "PPO's clipping range", 0.001, 10)

    evaluations: int = _setting(10, "evaluations and checkpoints, at even intervals", 1, 10_000)
    evaluation_games: int = _setting(4_000, "games of each, for each table size", 1, 10**7)
    judge: str = _setting(
        SELF, "opponent that picks the best weights: `self`, any agent, or if empty the heuristic"
    )
    test_games: int = _setting(20_000, "games of the final test, on other deals", 1, 10**7)

    device: str = _setting("cpu", "passed to PyTorch")
    threads: int = _setting(1, "threads to compute on; the weights depend on it", 1, 256)

    rule_sets: tuple[Mapping[str, Any], ...] = _setting(
        (), "sets of options, which override `rules` and share the tables of each size"
    )
    init: str = _setting("", "a run, a weights file or `ppo` to start from, with its layers")
    network: str = _setting(None, "your own features extractor, as `package.module:Class`")
    kl_penalty: float = _setting(0.8, "weight of the KL divergence from the average policy", 0, 100)
    kl_target: float = _setting(
        0.025, "that weight falls until the divergence first reaches this; 0 fixes it", 0, 100
    )
    average_steps: int = _setting(
        700_000, "steps that this moving average spans; a tenth of the run at most", 1, 10**12
    )
    sample_share: float = _setting(
        None, "share of a rollout that each pass draws, large advantages first", 0.01, 1
    )
    gamma_rise: float = _setting(
        0.0, "if above 0, the share of the steps over which `gamma` rises to 1", 0, 1
    )
    optimiser: str = _setting(
        "muon", "`muon`, which leaves all but hidden layers to Adam, or `adam`"
    )
    precision: str = _setting("auto", "`float32`, `bfloat16`, or `auto` to go by the processor")
    temperature: float = _setting(
        None, "divides the trained policy's logits; below 1 it samples less", *TEMPERATURES
    )
    calibration: float = _setting(
        0.03,
        "further steps, as a share of `steps`, that fit the value to forced decisions too",
        0,
        1,
    )
    algorithm: str = _setting("ppo", "`ppo`, or `dmc` for Deep Monte Carlo")
    epsilon: float = _setting(
        0.2, "the share of `dmc`'s moves that are random, at the start; it falls linearly", 0, 1
    )
    final_epsilon: float = _setting(0.02, "at the end", 0, 1)

    def __post_init__(self) -> None:
        game, values = find_game(self.game), self.as_dict()
        implied = _ARCHITECTURE | {"players": game.rules({})["players"]}
        algorithm = CONVERTERS["algorithm"].checked("algorithm", self.algorithm)
        implied |= BY_ALGORITHM[choice("algorithm", algorithm, tuple(BY_ALGORITHM))]
        init = CONVERTERS["init"].checked("init", self.init)
        if init and any(values[name] is None for name in _ARCHITECTURE):
            implied |= load_network(init, game.id).architecture()
        for name, converter in CONVERTERS.items():
            value = implied.get(name) if values[name] is None else values[name]
            object.__setattr__(self, name, converter.checked(name, value))
        choice("optimiser", self.optimiser, ("muon", "adam"))
        choice("precision", self.precision, PRECISIONS)
        if self.algorithm == "dmc" and (self.imitation or self.anchor):
            raise ValueError("Deep Monte Carlo learns from results alone: it can't use imitation.")
        if any("players" in rules for rules in (self.rules, *self.rule_sets)):
            raise ValueError("Set players as a setting of its own, not among the rules.")
        if not self.variants():
            raise ValueError("players must name at least one table size.")
        if not sum(self.opponents.values()):
            raise ValueError("opponents must give a share above 0 to at least one agent.")
        for name in self.ignore:
            if name not in game.layout.slices:
                raise ValueError(unknown("segment", name, game.layout.slices))
        if set(self.ignore) == set(game.layout.slices):
            raise ValueError("ignore must leave the network at least one segment.")
        if self.tables < len(self.variants()):
            raise ValueError(
                f"tables must be at least {len(self.variants())}: one for each of players, "
                "under each of rule_sets."
            )
        if self.tables * self.rollout > _MAX_ROLLOUT:
            raise ValueError(f"tables times rollout must be at most {_MAX_ROLLOUT:,}.")

    def variants(self) -> list[Rules]:
        """The game's options at each table size, under each set of rules."""
        game = find_game(self.game)
        return [
            game.rules({**self.rules, **rules, "players": players})
            for rules in self.rule_sets or [{}]
            for players in self.players
        ]

    def as_dict(self) -> dict[str, Any]:
        """Every setting by name, as `from_dict` takes them."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Settings:
        """Settings from their names and values. An unknown name is refused."""
        names = [each.name for each in fields(cls)]
        for key in values:
            if key not in names:
                raise ValueError(unknown("setting", key, names))
        if "game" not in values:
            raise ValueError("No game is named. Give one, such as jack_change_it.")
        return cls(**values)

    @classmethod
    def load(cls, path: str | os.PathLike[str], **changes: Any) -> Settings:
        """The settings in a TOML file, or in the recipe of that name, with some changed."""
        return cls.from_dict(read_settings(path) | changes)

    @classmethod
    def of_run(cls, folder: str | os.PathLike[str]) -> Settings:
        """The settings that a run was trained with."""
        file = user_path(folder) / SETTINGS_FILE
        if not file.is_file():
            raise ValueError(
                f"There is no run in {folder}: it has no {SETTINGS_FILE}. Check the path."
            )
        return cls.load(file)


_ANNOTATIONS = get_type_hints(Settings)
CONVERTERS = {
    each.name: Converter(_ANNOTATIONS[each.name], each.metadata["low"], each.metadata["high"])
    for each in fields(Settings)
    if each.metadata
}
"""What checks each setting but `game`, and reads its flag."""
DEFAULTS: dict[str, Any] = {
    each.name: each.default_factory() if callable(each.default_factory) else each.default
    for each in fields(Settings)[1:]
} | (_ARCHITECTURE | BY_ALGORITHM["ppo"])
"""`players` is None, since it depends on the game."""


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The keys of a settings file, as yet unchecked."""
    version, values = read_with_format(path)
    return FORMAT_1_DEFAULTS | values if version == 1 else values


def read_with_format(path: str | os.PathLike[str]) -> tuple[int, dict[str, Any]]:
    """A settings file's format, and the keys that it really has."""
    file, recipes = user_path(path), {each.stem: each for each in sorted(RECIPES.glob("*.toml"))}
    if not file.is_file():
        if str(path).lower() not in recipes:
            raise ValueError(
                f"There is no such settings file. {unknown('recipe', str(path), recipes)}"
            )
        file = recipes[str(path).lower()]
    if file.stat().st_size > _MAX_FILE:
        raise ValueError(f"{file} is larger than 1 MiB, which is the limit for a settings file.")
    text = _read_text(file)
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{file} is not valid TOML: {error}") from None
    values = {key.replace("-", "_"): value for key, value in values.items()}
    if (version := whole_number("format", values.pop("format", FORMAT), 1, 2**31)) > FORMAT:
        raise ValueError(f"{file} is in a newer format. Upgrade card-envs to open it.")
    return version, values


def _read_text(file: Path) -> str:
    read = UnicodeDammit(file.read_bytes() or b"\n", user_encodings=_ENCODINGS)
    mark = read.detector.sniffed_encoding
    guessed = read.original_encoding not in ([mark] if mark else _ENCODINGS)
    if read.unicode_markup and (guessed or read.contains_replacement_characters):
        raise ValueError(f"{file} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    return io.StringIO(read.unicode_markup, newline=None).read()
