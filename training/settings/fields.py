"""The settings of a training run: their meanings, defaults and checks."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, get_type_hints

from card_envs.agents.loading import load_network
from card_envs.agents.networks.history import MAX_HISTORY
from card_envs.agents.networks.numpy_network import TEMPERATURES
from card_envs.engine.checks import choice, shown, unknown
from card_envs.engine.options import MAX_STEPS, Rules
from card_envs.engine.registry import find_game
from card_envs.system.files import user_path
from card_envs.training.settings.converters import Converter
from card_envs.training.settings.files import SETTINGS_FILE, read_settings
from card_envs.training.settings.implied import DECISIVE, PPO, STEP_LIMIT, implied_for
from card_envs.training.settings.schedules import MATURING, SCHEDULES, Floor, with_floors

_MAX_ROLLOUT = 2**23
SELF, PAST = "self", "past"
PRECISIONS = ("auto", "float32", "bfloat16")

_ARCHITECTURE = {
    "layers": (128, 128),
    "value_layers": (64, 64),
    "symmetric": True,
    "ignore": (),
    "network": "",
    "history": 0,
}
"""Where these are not set, they are those of `init`, or else as here."""

_USED_ONLY_BY = {
    "ppo": (
        *("entropy", "final_entropy", "gamma", "final_gamma", "gamma_rise", "gae_lambda", "clip"),
        *("kl_penalty", "kl_target", "average_steps", "exploration"),
    ),
    "dmc": ("epsilon", "final_epsilon"),
}

COMMON = (
    *("players", "rules", "steps", "seed", "opponents"),
    *("init", "layers", "history", "network", "algorithm"),
)
"""The ten settings that most runs need, which the manual and `--help` put first."""


def _setting(default: Any, meaning: str, low: float = 0, high: float = 0) -> Any:
    about = {"meaning": meaning, "low": low, "high": high}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=about)
    return field(default=default, metadata=about)


@dataclass(frozen=True)
class Settings:
    """What decides a training run. Each field is also a key of a file, and a flag of `train`.

    A *timestep* is one decision of the learner that has more than one legal action.
    """

    game: str
    """The game's name or id."""
    players: tuple[int, ...] = _setting(None, "table sizes, which take turns at the tables", 2, 64)
    rules: Mapping[str, Any] = _setting({}, "the game's other options")
    steps: int = _setting(10_000_000, "timesteps to train for, rounded up to rollouts", 1, 10**12)
    seed: int = _setting(0, "decides the first weights, the deals and all sampling", 0, 2**62 - 1)
    _: KW_ONLY
    algorithm: str = _setting(
        "ppo", "`ppo`, `dmc`, or your own subclass of `SelfPlayPPO` as `module:Class`"
    )
    algorithm_kwargs: Mapping[str, Any] = _setting({}, "further arguments of your own algorithm")
    rule_sets: tuple[Mapping[str, Any], ...] = _setting(
        (), "sets of options, which override `rules` and share the tables of each size"
    )
    step_limit: int = _setting(
        STEP_LIMIT,
        "training games count as lost after this many decisions, or `max_steps`",
        1,
        MAX_STEPS,
    )

    # Who plays and who teaches
    opponents: Mapping[str, float] = _setting(
        {SELF: 1.0},
        "shares of the tables: `self` is the current policy, `past` a snapshot, or name any agent",
        0,
        1e6,
    )
    lineup: tuple[str, ...] = _setting(
        (), "in place of `opponents`: `self` or an agent for each seat to the learner's left"
    )
    snapshots: int = _setting(10, "snapshots for the opponent `past`, at even intervals", 1, 100)
    imitation: float = _setting(
        0.0, "share of the run, at its start, that imitates `teacher`", 0, 1
    )
    teacher: str = _setting("heuristic", "the agent to imitate")
    anchor: bool = _setting(False, "the entropy bonus pulls towards the imitation, not to chance")

    # Rewards
    reward: str = _setting("", "your own reward function, as `module:function`")
    shaping: float = _setting(
        None, "weight of the reward for progress; it fades over half the run", 0, 100
    )

    # The network
    init: str = _setting("", "a run, weights, a `.zip` or `ppo` to start from, with its layers")
    network: str = _setting(None, "your own features extractor, as `package.module:Class`")
    history: int = _setting(None, "how many of the last moves the network is given", 0, MAX_HISTORY)
    layers: tuple[int, ...] = _setting(None, "the policy's hidden layers", 1, 4096)
    value_layers: tuple[int, ...] = _setting(None, "the value's hidden layers", 1, 4096)
    symmetric: bool = _setting(None, "share weights across suits or ranks that play alike")
    ignore: tuple[str, ...] = _setting(None, "segments of the observation that the network skips")

    # Updates
    tables: int = _setting(None, "games played side by side", 1, 2**16)
    rollout: int = _setting(None, "timesteps at each table between two updates", 2, 2**14)
    batch: int = _setting(None, "timesteps in one minibatch", 2, _MAX_ROLLOUT)
    epochs: int = _setting(1, "passes over each rollout", 1, 100)
    sample_share: float = _setting(
        None, "share of a rollout that each pass draws, large advantages first", 0.01, 1
    )
    optimiser: str = _setting("muon", "`muon` for the hidden layers and Adam elsewhere, or `adam`")
    learning_rate: float = _setting(None, "the learning rate at the start; it falls linearly", 0, 1)
    final_learning_rate: float = _setting(Floor(0), "the learning rate at the end", 0, 1)

    # PPO
    entropy: float = _setting(None, "the entropy bonus at the start; it falls linearly", 0, 10)
    final_entropy: float = _setting(
        None, "the entropy bonus at the end; by default no more than at the start", 0, 10
    )
    exploration: float = _setting(
        None,
        "least use of each kind of action, as a share of even use; it fades over half the run",
        0,
        1,
    )
    action_dropout: float = _setting(
        None, "chance that a seat does without a kind of action for a game, in a long run", 0, 1
    )
    gamma: float = _setting(None, "discount from one of a seat's timesteps to its next", 0, 1)
    final_gamma: float = _setting(0.997, "what a lower `gamma` rises to", 0, 1)
    gamma_rise: float = _setting(0.5, "share of the run over which `gamma` rises; 0 fixes it", 0, 1)
    gae_lambda: float = _setting(None, "how far advantages look ahead", 0, 1)
    clip: float = _setting(0.2, "PPO's clipping range", 0.001, 10)
    kl_penalty: float = _setting(
        None, "weight of the KL divergence from the average policy", 0, 100
    )
    kl_target: float = _setting(
        None, "`kl_penalty` falls until the divergence first reaches this; 0 fixes it", 0, 100
    )
    average_steps: int = _setting(
        700_000, "timesteps that the average policy spans; fewer in a short run", 1, 10**12
    )

    # Deep Monte Carlo
    epsilon: float = _setting(
        0.2, "the share of `dmc`'s moves that are random, at the start; it falls linearly", 0, 1
    )
    final_epsilon: float = _setting(
        Floor(0.02), "`epsilon` at the end; by default no more than at the start", 0, 1
    )

    # Evaluations, and the final weights
    evaluations: int = _setting(10, "evaluations and checkpoints, at even intervals", 1, 10_000)
    evaluation_games: int = _setting(None, "games of an evaluation at each table size", 1, 10**7)
    judge: str = _setting(
        SELF, "opponent that picks the best weights: `self`, any agent, or if empty the heuristic"
    )
    temperature: float = _setting(
        None, "divides the trained policy's logits; below 1 it samples less", *TEMPERATURES
    )
    calibration: float = _setting(
        0.03, "further training, as a share of `steps`, that fits the value to all decisions", 0, 1
    )
    test_games: int = _setting(None, "games of the final test, on other deals", 1, 10**7)

    # The machine
    device: str = _setting("cpu", "the device that PyTorch learns on")
    threads: int = _setting(1, "PyTorch's threads in each worker; the weights depend on it", 1, 256)
    precision: str = _setting("auto", "`float32`, `bfloat16`, or `auto` to go by the processor")

    def __post_init__(self) -> None:
        game, values = find_game(self.game), self.as_dict()
        implied = _ARCHITECTURE | {"players": game.rules({})["players"]}
        given = values | {"players": implied["players"]} if self.players is None else values
        decisive = {name: CONVERTERS[name].checked(name, given[name]) for name in DECISIVE}
        algorithm, init = decisive["algorithm"], decisive["init"]
        if not re.fullmatch(r"ppo|dmc|\w[\w.]*:\w[\w.]*", algorithm):
            raise ValueError(f"algorithm must be ppo, dmc or module:Class, not {shown(algorithm)}.")
        if any(values[name] is None for name in PPO):
            implied |= implied_for(game.id, decisive)
        if init and any(values[name] is None for name in _ARCHITECTURE):
            implied |= load_network(init, game.id).architecture()
        values = {name: implied.get(name) if v is None else v for name, v in values.items()}
        checked = {name: each.checked(name, values[name]) for name, each in CONVERTERS.items()}
        for start, end in SCHEDULES.items():
            if isinstance(values[end], Floor):
                checked[end] = min(checked[end], checked[start])
        vars(self).update(with_floors(checked))
        self._check_together()

    def _check_together(self) -> None:
        game = find_game(self.game)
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
        if self.lineup and self.opponents != DEFAULTS["opponents"]:
            raise ValueError("lineup takes the place of opponents. Give one of the two.")
        if self.lineup and {*self.players} != {len(self.lineup) + 1}:
            raise ValueError(
                f"A lineup of {len(self.lineup)} needs players = {len(self.lineup) + 1}."
            )
        if PAST in self.lineup:
            raise ValueError("A lineup names self and fixed agents, and can't have past.")
        if self.algorithm_kwargs and ":" not in self.algorithm:
            raise ValueError("algorithm_kwargs are for an algorithm of your own, as module:Class.")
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

    def limited_variants(self) -> list[Rules]:
        """The distinct `variants`, cut off at `step_limit`: poor policies may never end a game."""
        variants = {repr(rules): rules for rules in self.variants()}.values()
        return [each | {"max_steps": min(each["max_steps"], self.step_limit)} for each in variants]

    def idle(self) -> dict[str, str]:
        """The settings that can have no effect in this run, each with what it would need."""
        needs = {
            name: f"algorithm = {algorithm}"
            for algorithm, names in _USED_ONLY_BY.items()
            for name in names
            if (algorithm == "dmc") != (self.algorithm == "dmc")
        }
        if self.steps <= MATURING[0]:
            needs["action_dropout"] = f"steps above {MATURING[0]:,}"
        return needs if self.imitation else needs | {"teacher": "imitation above 0"}

    def unused(self) -> dict[str, str]:
        """Those of the `idle` settings that are not at their defaults."""
        defaults = DEFAULTS | self.implied()
        return {
            name: need
            for name, need in self.idle().items()
            if getattr(self, name) != defaults[name]
        }

    def implied(self) -> dict[str, Any]:
        """The defaults that depend on the game, the algorithm and the start."""
        return implied_for(self.game, self.as_dict())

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
} | (_ARCHITECTURE | PPO)
"""Each setting's default under PPO, unless the game implies another. That of `players` is None."""
