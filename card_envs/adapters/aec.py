"""The PettingZoo AEC environment.

PettingZoo's stock wrappers cost several times this environment's step, so it makes their checks
itself.
"""

from collections.abc import Iterator
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import DTypeLike, NDArray
from pettingzoo import AECEnv

from card_envs.adapters import shared
from card_envs.core import streams
from card_envs.core.chance import mix
from card_envs.engine.buffers import OwnsArrays
from card_envs.engine.checks import IllegalMove, checked_seed, shown, unknown
from card_envs.engine.kernels import OVER
from card_envs.engine.registry import GameRef
from card_envs.engine.starts import table_at
from card_envs.engine.table import Table

Observation = dict[str, NDArray[Any]]

_INT8 = np.dtype(np.int8)


class CardEnv(OwnsArrays, AECEnv[str, Observation, Any]):
    """A game with an agent for each seat. Make one with `card_envs.env`."""

    def __init__(
        self,
        game: str,
        *,
        render_mode: str | None = None,
        on_illegal: str = "forfeit",
        dtype: DTypeLike = "float32",
        **rules: Any,
    ) -> None:
        self._ref = GameRef(game)
        found = self._ref.game
        self._rules = found.rules(rules)
        self._blank = found.blank(self._rules)
        self._illegal_moves = shared.IllegalMoves(on_illegal)
        self._screen = shared.Screen(render_mode)
        self._dtype = shared.observation_type(dtype)
        self._scratch = np.empty(found.layout.size, _INT8)
        self._action_count = len(found.actions)
        self._table: Table | None = None
        self._next_seed = checked_seed(None)
        self._playing = False

        self.render_mode = self._screen.mode
        self.metadata = {
            "name": f"card_envs/{found.id}",
            "render_modes": shared.RENDER_MODES,
            "render_fps": shared.RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self._rules["players"])]
        self.agents = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.action_spaces = {agent: spaces.Discrete(self._action_count) for agent in self._seats}
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=shared.observation_box(found, self._dtype),
                action_mask=spaces.Box(0, 1, (self._action_count,), np.int8),
            )
            for agent in self._seats
        }
        self.state_space = shared.observation_box(found, self._dtype, len(self._seats))

    @property
    def table(self) -> Table:
        """The game in progress. Look at it or copy it, but play through `step`."""
        if self._table is None:
            raise RuntimeError(shared.NEEDS_RESET)
        return self._table

    def _seat(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            raise ValueError(unknown("agent", agent, self._seats)) from None

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[self.possible_agents[self._seat(agent)]]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[self.possible_agents[self._seat(agent)]]

    def reset(self, seed: SupportsIndex | None = None, options: Any = None) -> None:
        """Deal as `Table` does with this seed. Later resets without one follow from it.

        `options={"position": p}` starts from a position or a `Table` instead.
        """
        number = self._next_seed if seed is None else checked_seed(seed)
        keywords = (*self._rules, "render_mode", "on_illegal", "dtype")
        start = shared.position_in(options, keywords, "options")  # which `api_test` passes
        if start is None:
            self._table = Table.dealt(self._ref, self._rules, number, self._blank)
        else:
            self._table = table_at(start, self._ref.game, self._rules, number)
        self._next_seed = mix(number, streams.NEXT_EPISODE)
        self._playing = self._moved_on = True
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[self._table.mover]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos = {agent: {} for agent in self.agents}
        if self.render_mode == "human":
            self.render()

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:  # type: ignore[override]
        """The agent to step, again and again until all have left."""
        if self._table is None:
            raise RuntimeError(shared.NEEDS_RESET)
        turns = 0
        while self.agents and turns < max_iter:
            self._moved_on = False
            yield self.agent_selection
            if not self._moved_on:
                raise RuntimeError("Call step() or reset() in each round of agent_iter().")
            turns += 1

    def observe(self, agent: str) -> Observation:
        """A seat's observation and action mask, as fresh arrays."""
        observation, mask = self.table.observe_with_mask(self._seat(agent))
        if not self._playing:
            mask[:] = 0
        return {"observation": observation.astype(self._dtype, copy=False), "action_mask": mask}

    def state(self) -> NDArray[Any]:
        """Every seat's observation, side by side from seat 0 up, for centralised critics."""
        return np.concatenate(
            [self.table.observe_with_mask(seat)[0] for seat in self._seats.values()]
        ).astype(self._dtype, copy=False)

    def last(
        self, observe: bool = True
    ) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        """The selected agent's observation, reward, two flags and info."""
        table = self._table
        if table is None or not self.agents:
            raise RuntimeError(shared.NEEDS_RESET)
        agent, seen = self.agent_selection, None
        if observe and self._playing:  # the hot path: `observe`, unchecked
            mask = np.empty(self._action_count, _INT8)
            self._ref.game.kernels.observe(table.states, self._seats[agent], self._scratch, mask)
            seen = {"observation": self._scratch.astype(self._dtype), "action_mask": mask}
        elif observe:
            seen = self.observe(agent)
        return (
            seen,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def step(self, action: Any) -> None:
        """Make the selected agent's decision. Once the game is over, each agent steps with None."""
        table = self._table
        if table is None or not self._playing:
            self._leave(action)
            return
        if type(action) is not int or not 0 <= action < self._action_count:
            action = self._ref.game.action_number(action)
        result = table.try_play(action)
        if result >= 0:
            self.agent_selection = self.possible_agents[result]
        elif result == OVER:
            self._finish(table.returns, table.truncated)
        else:
            self._forfeit(table.refusal(action))
        self._moved_on = True
        if self.render_mode == "human":
            self.render()

    def _forfeit(self, refusal: str) -> None:
        if self._illegal_moves.raises:
            raise IllegalMove(refusal)
        self._illegal_moves.warn()
        offender, others = self.agent_selection, len(self.agents) - 1
        self.infos[offender] = {"illegal_move": True}
        returns = [shared.FORFEIT if agent == offender else 1 / others for agent in self.agents]
        self._finish(returns, truncated=False)

    def _finish(self, returns: list[float], truncated: bool) -> None:
        self._playing = False
        self.rewards = dict(zip(self.agents, returns, strict=True))
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, not truncated)
        self.truncations = dict.fromkeys(self.agents, truncated)

    def _leave(self, action: object) -> None:
        if not self.agents:
            raise RuntimeError(shared.NEEDS_RESET)
        if action is not None:
            raise IllegalMove(f"The game is over, so the only action is None, not {shown(action)}.")
        agent = self.agent_selection
        self.agents.remove(agent)
        del self.terminations[agent], self.truncations[agent], self.infos[agent]
        del self._cumulative_rewards[agent]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self.agent_selection = self.agents[0] if self.agents else agent
        self._moved_on = True

    def render(self) -> Any:
        """Show what the selected agent can see."""
        return self._screen.show(self.table, self._seats[self.agent_selection])

    def _repr_svg_(self) -> str | None:
        return None if self._table is None else self._table.svg(self._seats[self.agent_selection])

    def close(self) -> None:
        self._screen.close()
