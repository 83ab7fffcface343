"""The games for OpenSpiel's Python algorithms.

A game opens with a few chance nodes, whose outcomes spell a seed. The deal and every later shuffle
follow from it, so OpenSpiel's caller supplies all the luck, and a history replays exactly.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
import pyspiel

from card_envs.engine.checks import IllegalMove, shown
from card_envs.engine.game import Game
from card_envs.engine.registry import GameRef
from card_envs.engine.table import Table

_SEED_DIGITS, _BASE = 5, 256
_NO_TENSOR = "InformationStateTensor unimplemented: use observation_tensor, or the string."


def load(game: str, rules: Mapping[str, Any]) -> SpielGame:
    """The game under these rules. From then on, `pyspiel.load_game` knows its name too."""
    found = GameRef(game).game
    return _registered(found)(found.rules(rules))


@cache
def _registered(game: Game) -> type[SpielGame]:
    # OpenSpiel lets go of what it is given after Python has shut down, which only a class survives.
    factory = type(SpielGame.__name__, (SpielGame,), {"ref": GameRef(game.id)})
    pyspiel.register_game(_game_type(game), factory)
    return factory


def _restored(ref: GameRef, rules: Mapping[str, Any]) -> SpielGame:
    return load(ref.game.id, rules)


def _parameters(rules: Mapping[str, Any]) -> dict[str, int]:
    """The rules without lists, which OpenSpiel can't take. Those are names, not play."""
    return {name: value for name, value in rules.items() if not isinstance(value, list)}


def _unset(game: Game) -> dict[str, int]:
    """A stand-in for each default that follows other options, since OpenSpiel's are fixed."""
    defaults = game.rules({})
    return {
        option.name: min(-1, option.low - 1)
        for option in game.options
        if callable(option.default) and type(defaults[option.name]) is int
    }


def _game_type(game: Game) -> pyspiel.GameType:
    return pyspiel.GameType(
        short_name=f"card_envs_{game.name}_v{game.version}",
        long_name=game.title,
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        min_num_players=game.player_counts[0],
        max_num_players=game.player_counts[-1],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_parameters(game.rules({})) | _unset(game),
    )


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """A game under certain rules. Make one with `card_envs.openspiel_game`."""

    ref: GameRef

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        game = self.ref.game
        unset = _unset(game).items()
        given = dict(each for each in (params or {}).items() if each not in unset)
        self.checked_rules = rules = game.rules(given)
        info = pyspiel.GameInfo(
            num_distinct_actions=len(game.actions),
            max_chance_outcomes=_BASE,
            num_players=rules["players"],
            min_utility=-1 / (rules["players"] - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=rules["max_steps"],
        )
        super().__init__(_game_type(game), info, _parameters(rules))

    def new_initial_state(self) -> SpielState:
        return SpielState(self)

    def state_from_table(self, table: Table) -> SpielState:
        """A state that goes on from a copy of a table with this game's rules."""
        own = self.ref.game, _parameters(self.checked_rules)
        if (
            not isinstance(table, Table)
            or (table.definition, _parameters(table.checked_rules)) != own
        ):
            raise ValueError(f"{shown(table)} is not a table of {self}.")
        return SpielState(self, table.copy())

    def max_chance_nodes_in_history(self) -> int:
        return _SEED_DIGITS

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> _Observer | None:
        """An observer of all that one seat knows. For other kinds, OpenSpiel expects None."""
        if isinstance(iig_obs_type, dict):  # for its default kind, C++ passes the parameters alone
            iig_obs_type, params = None, iig_obs_type
        if params:
            raise ValueError(f"An observer takes no parameters, not {shown(params)}.")
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        one_seat = kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        return _Observer(self.ref.game, kind.perfect_recall) if one_seat else None

    def __reduce__(self) -> tuple[object, ...]:
        return _restored, (self.ref, self.checked_rules)


class SpielState(pyspiel.State):  # type: ignore[misc]
    """A game in progress. Its `table` is None until the chance nodes have dealt."""

    def __init__(self, game: SpielGame, table: Table | None = None) -> None:
        super().__init__(game)
        self.table = table
        self.ref, self.checked_rules = game.ref, game.checked_rules
        self._digits: list[int] = []

    def _dealt(self) -> Table:
        if self.table is None:
            raise ValueError("The cards are not dealt yet: play out the chance nodes first.")
        return self.table

    def current_player(self) -> Any:
        if self.table is None:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if self.table.done else self.table.seat

    def is_terminal(self) -> bool:
        return self.table is not None and self.table.done

    def returns(self) -> list[float]:
        return [0.0] * self.num_players() if self.table is None else self.table.returns

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(digit, 1 / _BASE) for digit in range(_BASE)] if self.table is None else []

    def _legal_actions(self, player: int) -> list[int]:
        return self._dealt().legal_actions()

    def _apply_action(self, action: int) -> None:
        if self.table is not None:
            self.table.play(action)
            return
        if not 0 <= action < _BASE:
            raise IllegalMove(f"A chance node's outcomes are 0 to {_BASE - 1}, not {action}.")
        self._digits.append(action)
        if len(self._digits) == _SEED_DIGITS:
            self.table = Table.dealt(self.ref, self.checked_rules, int.from_bytes(self._digits))

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"shuffle {action}"
        return self.ref.game.actions[self.ref.game.action_number(action)]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> SpielState:
        """A state that looks the same to the player. Its `history()` is empty, as it would tell."""
        table = self._dealt().resample(player, int(sampler() * 2**53))
        return SpielState(self.get_game(), table)

    def __str__(self) -> str:
        return f"Shuffling: {self._digits}" if self.table is None else self.table.text(reveal=True)


class _Observer:
    """One seat's view. With perfect recall it is a string only: a history has no fixed length."""

    def __init__(self, game: Game, perfect_recall: bool) -> None:
        self._perfect_recall = perfect_recall
        tensor, slices = np.zeros(game.layout.size, np.float32), game.layout.slices
        self.tensor = None if perfect_recall else tensor
        self.dict = {} if perfect_recall else {name: tensor[at] for name, at in slices.items()}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is None:
            raise pyspiel.SpielError(_NO_TENSOR)
        self.tensor[:] = 0 if state.table is None else state.table.observe(player)

    def string_from(self, state: SpielState, player: int) -> str:
        if state.table is None:
            return ""
        return state.table.history_key(player) if self._perfect_recall else state.table.text(player)
