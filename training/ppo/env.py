"""Tables at which one policy plays many seats."""

from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from card_envs.adapters.learners import Learners
from card_envs.adapters.sb3 import LearnerVecEnv
from card_envs.agents import AgentLike, load_agent
from card_envs.engine.agent_batch import ask
from card_envs.engine.checks import checked_seed, real_number, shown, whole_number
from card_envs.engine.decisions import Agent
from card_envs.engine.game_batch import Numbers
from card_envs.engine.interrupts import uninterrupted
from card_envs.engine.kernels import OUTSIDE
from card_envs.engine.options import MAX_STEPS
from card_envs.engine.registry import GameRef
from card_envs.training.settings import SELF


class SelfPlayEnv(LearnerVecEnv):
    """Tables for `SelfPlayPPO`: `SelfPlayEnv("traffic", 1024, seed=0, players=2)`.

    `step` plays for whichever seat is to move, so other algorithms can't learn from it.
    Decisions with one legal action are made without asking, unless `skip_forced` is false.

    `opponents` shares the tables out, as in `{"self": 3, "heuristic": 1}`. At a table of `self`
    the learner plays every seat, and at any other it plays one. `rule_sets` shares them among
    several sets of options, each of which overrides `rules`.

    A seat is paid its share of a win, and 0 otherwise: under a discount, a negative reward would
    pay for putting a loss off. A game that reaches `step_limit` is lost by all.
    """

    def __init__(
        self,
        game: str,
        count: SupportsIndex = 1024,
        seed: SupportsIndex | None = None,
        *,
        opponents: Mapping[AgentLike, float] | None = None,
        rule_sets: Sequence[Mapping[str, Any]] = (),
        step_limit: SupportsIndex = 2_000,
        skip_forced: bool = True,
        **rules: Any,
    ) -> None:
        ref, limit = GameRef(game), whole_number("step_limit", step_limit, 1, MAX_STEPS)
        if not all(isinstance(each, Mapping) for each in rule_sets):
            raise ValueError(f"rule_sets must be a list of dicts, not {shown(rule_sets)}.")
        variants = [ref.game.rules({**rules, **each}) for each in rule_sets or [{}]]
        variants = [each | {"max_steps": min(each["max_steps"], limit)} for each in variants]
        self.last_seed = checked_seed(seed)
        """The seed that the deals last started from."""
        learners = Learners(
            ref,
            variants,
            count,
            [],
            seed=self.last_seed,
            skip_forced=skip_forced,
            on_illegal="raise",
            load=load_agent,
        )
        if learners.count < len(variants):
            raise ValueError(f"{len(variants)} sets of rules need as many tables, not {count}.")
        super().__init__(learners)
        self._keywords |= {"rule_sets": rule_sets, "step_limit": limit}
        self._set_opponents({SELF: 1} if opponents is None else opponents, np.arange(self.num_envs))
        # A policy is built from its spaces alone.
        vars(self.observation_space)["game"] = ref.game.id
        self.variants = variants
        self.shares = np.zeros(learners.batch.lineups.shape, np.float32)
        """What the last step paid each seat of each table."""
        self._latest: NDArray[np.int8] | None = None
        self._batch = learners.batch

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Start the deals anew, from the next one on."""
        self.last_seed = checked_seed(seed)
        return super().seed(self.last_seed)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        """Refuse to be scored in self-play. `evaluate_policy` and `VecMonitor` ask this first."""
        if (self._learners.opponents == OUTSIDE).any():
            raise ValueError(
                "In self-play the model wins every game that it loses, so a SelfPlayEnv can't "
                "score it. Evaluate it on card_envs.vec_env(...), or with "
                "card_envs.training.evaluate.evaluate(game, model)."
            )
        return super().env_is_wrapped(wrapper_class, indices)

    def _get_opponents(self, rows: Numbers) -> list[Any]:
        return [SELF if each is None else each for each in super()._get_opponents(rows)]

    def _set_opponents(self, opponents: Any, rows: Numbers) -> None:
        others, seated, ends = _line_up(opponents)
        places = (np.arange(len(rows)) + 0.5) / len(rows)
        self._learners.set_opponents(others, rows, seated[np.searchsorted(ends, places)])

    def stands_at(self, observations: NDArray[np.int8]) -> bool:
        """Whether these are the tables' present observations."""
        return self._latest is not None and np.array_equal(observations, self._latest)

    def ask(self, agent: Agent) -> Numbers:
        """What an agent would do in the learner's place."""
        return ask(agent, self._batch.decisions(np.arange(self.num_envs)))

    @uninterrupted
    def reset(self) -> NDArray[np.int8]:
        """Deal at every table."""
        self._latest = None
        self._start()
        return self._look()

    @uninterrupted
    def step_wait(self) -> VecEnvStepReturn:
        """Play the actions. A finished game's info has its length and the learner's mean pay."""
        learners, batch, self._latest = self._learners, self._batch, None
        outcome = learners.step(self._actions, learners.everywhere)
        done = outcome.terminated | outcome.truncated
        self.shares = np.zeros_like(self.shares)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        rows, seats = np.flatnonzero(done), np.arange(batch.lineups.shape[1])
        won = batch.states["winners"][rows, None] >> seats & 1
        self.shares[rows] = won / np.maximum(won.sum(axis=1, keepdims=True), 1)
        rewards = self.shares[np.arange(self.num_envs), learners.seats]
        if len(rows):
            ours = (batch.lineups[rows] == OUTSIDE) & (seats < batch.states["players"][rows, None])
            pay, lengths = self.shares[rows].mean(axis=1, where=ours), batch.states["steps"][rows]
            for row, paid, length in zip(
                rows.tolist(), pay.tolist(), lengths.tolist(), strict=True
            ):
                infos[row] = {"episode": {"r": paid, "l": length}}
            learners.reset(done)
        return self._look(), rewards, done, infos

    def _look(self) -> NDArray[np.int8]:
        self._learners.seats[:] = self._batch.states["seat"]
        observations, self._masks = self._learners.observe()
        self._latest = observations
        return observations


def _line_up(
    opponents: Mapping[AgentLike, float],
) -> tuple[list[AgentLike], Numbers, NDArray[np.float64]]:
    """The agents; each opponent's index among them; and where its share of the tables ends."""
    if not isinstance(opponents, Mapping):
        raise ValueError(f"opponents is a dict such as {{'self': 1}}, not {shown(opponents)}.")
    shares = [real_number(f"The share of {k}", share, 0, 1e6) for k, share in opponents.items()]
    if not sum(shares):
        raise ValueError("opponents must give a share above 0 to at least one agent.")
    others = [name for name in opponents if name != SELF]
    seated = [OUTSIDE if name == SELF else others.index(name) for name in opponents]
    return others, np.array(seated), np.cumsum(shares) / sum(shares)
