"""Tables at which one policy plays many seats."""

from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from card_envs.adapters.learners import Learners
from card_envs.adapters.sb3 import LearnerVecEnv
from card_envs.agents import AgentLike
from card_envs.agents.expert.determinization import roll_out, take_states
from card_envs.agents.networks.history import MAX_HISTORY, layout_with, with_events
from card_envs.agents.networks.runtime import Runtime
from card_envs.core.chance import mix_many
from card_envs.engine.agent_batch import ask
from card_envs.engine.checks import checked_seed, real_number, shown, whole_number
from card_envs.engine.decisions import Agent
from card_envs.engine.game import Game
from card_envs.engine.game_batch import Numbers
from card_envs.engine.interrupts import uninterrupted
from card_envs.engine.kernels import OUTSIDE
from card_envs.engine.options import MAX_STEPS
from card_envs.engine.registry import GameRef
from card_envs.engine.rewards import Floats, Reward
from card_envs.selfplay.collector import load_opponent
from card_envs.training.ppo.exploration import drop_kinds, kinds_of
from card_envs.training.settings import SELF

_ADEPTS_URGENCY = 0.25


class SelfPlayEnv(LearnerVecEnv):
    """Tables for `SelfPlayPPO`: `SelfPlayEnv("traffic", 1024, seed=0, players=2)`.

    `step` plays for whichever seat is to move, so other algorithms can't learn from it.
    Decisions with one legal action are made without asking, unless `skip_forced` is false.

    `opponents` shares the tables out, as in `{"self": 3, "heuristic": 1}`. At a table of `self`
    the learner plays every seat, and at any other it plays one. A list, such as `["self", "ppo",
    "ppo"]`, names who sits in each seat to the learner's left; as a tuple it can have a share too.
    `rule_sets` shares the tables among several sets of options, each of which overrides `rules`.

    A seat is paid its share of a win, and 0 otherwise: under a discount, a negative reward would
    pay for putting a loss off. A game that reaches `step_limit` is lost by all. `shaping` and
    `reward` change that as for `gym_env`. With `history`, so many events follow each observation.
    """

    def __init__(
        self,
        game: str,
        count: SupportsIndex = 1024,
        seed: SupportsIndex | None = None,
        *,
        opponents: Mapping[Any, float] | Sequence[AgentLike] | None = None,
        rule_sets: Sequence[Mapping[str, Any]] = (),
        step_limit: SupportsIndex = 2_000,
        skip_forced: bool = True,
        history: SupportsIndex = 0,
        shaping: float = 0.0,
        reward: Reward | None = None,
        **rules: Any,
    ) -> None:
        ref, limit = GameRef(game), whole_number("step_limit", step_limit, 1, MAX_STEPS)
        if not all(isinstance(each, Mapping) for each in rule_sets):
            raise ValueError(f"rule_sets must be a list of dicts, not {shown(rule_sets)}.")
        variants = [ref.game.rules({**rules, **each}) for each in rule_sets or [{}]]
        variants = [each | {"max_steps": min(each["max_steps"], limit)} for each in variants]
        self.last_seed = checked_seed(seed)
        """The seed that the deals last started from."""
        learners = _Sharers(
            ref,
            variants,
            count,
            [],
            seed=self.last_seed,
            skip_forced=skip_forced,
            on_illegal="raise",
            load=load_opponent,
            shaping=shaping,
            reward=reward,
        )
        if learners.count < len(variants):
            raise ValueError(f"{len(variants)} sets of rules need as many tables, not {count}.")
        super().__init__(learners)
        self._history = whole_number("history", history, 0, MAX_HISTORY)
        self._keywords |= {"rule_sets": rule_sets, "step_limit": limit, "history": self._history}
        self._set_opponents({SELF: 1} if opponents is None else opponents, np.arange(self.num_envs))
        self.observation_space = marked_space(ref.game, self._history)
        self.variants = variants
        self.shares = np.zeros(learners.batch.lineups.shape, np.float32)
        """What the last step paid each seat of each table."""
        self._latest: NDArray[np.int8] | None = None
        self._batch, self._kinds, self._dropout = learners.batch, kinds_of(ref.game.actions), 0.0

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Start the deals anew, from the next one on."""
        self.last_seed = checked_seed(seed)
        return super().seed(self.last_seed)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        """Refuse to be scored in self-play. `evaluate_policy` and `VecMonitor` ask this first."""
        if (self._learners.opponents == OUTSIDE).any() or not self.agents():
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

    def fade_shaping(self, share: float) -> None:
        """Pay this share of `shaping` from now on. Games without progress go on being cut off."""
        self._learners.rewarder.shaping = share * self._keywords["shaping"]

    def mature(self, share: float, dropout: float) -> None:
        """Go this share of the way to an adept's games, which may last longer and have `dropout`.

        That is the chance that a seat does without a kind of action for a game, where it can.
        """
        shaping, self._dropout = self._keywords["shaping"], share * dropout
        self._learners.rewarder.urgency = shaping - share * max(shaping - _ADEPTS_URGENCY, 0)

    def agents(self) -> list[Agent]:
        """The fixed opponents."""
        return self._batch.agents

    def hands_from_mover(self) -> NDArray[np.int8]:
        """`hands`, with the seats counted from the one that decides."""
        hands, players = self.hands(), self._batch.states["players"][:, None]
        places = np.arange(hands.shape[1])
        seats = np.where(places < players, (self.seats[:, None] + places) % players, places)
        return hands[np.arange(len(hands))[:, None], seats]

    def stands_at(self, observations: NDArray[np.int8]) -> bool:
        """Whether these are the tables' present observations."""
        return self._latest is not None and np.array_equal(observations, self._latest)

    def ask(self, agent: Agent) -> Numbers:
        """What an agent would do in the learner's place."""
        return ask(agent, self._batch.decisions(np.arange(self.num_envs)))

    def rolled_out(self, network: Runtime, tables: Numbers, actions: Numbers) -> NDArray[Any]:
        """The mover's share of the win after each action, with the network in every seat."""
        games = self._batch.games
        return roll_out(network, network, games, take_states(games.states, tables), actions.copy())

    @uninterrupted
    def reset(self) -> NDArray[np.int8]:
        """Deal at every table."""
        self._latest = None
        self._start()
        self._game_seeds = self._batch.states["seed"].copy()
        return self._look()

    @uninterrupted
    def step_wait(self) -> VecEnvStepReturn:
        """Play the actions. A finished game's info has its length and the learner's mean pay."""
        learners, batch, self._latest = self._learners, self._batch, None
        outcome = learners.step(self._actions, learners.everywhere)
        done = outcome.terminated | outcome.truncated
        results = learners.results()
        self.shares = learners.paid if learners.rewarder else results
        rewards = self.shares[np.arange(self.num_envs), learners.seats]
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(rows := np.flatnonzero(done)):
            pay = results[rows].mean(axis=1, where=learners.own_seats()[rows])
            lengths = batch.states["steps"][rows]
            for row, paid, length in zip(
                rows.tolist(), pay.tolist(), lengths.tolist(), strict=True
            ):
                infos[row] = {"episode": {"r": paid, "l": length}}
            learners.reset(done)
            self._game_seeds[rows] = batch.states["seed"][rows]
        return self._look(), rewards, done, infos

    def _look(self) -> NDArray[np.int8]:
        self._learners.seats[:] = self._batch.states["seat"]
        observations, self._masks = self._learners.observe()
        if self._dropout:
            players = mix_many(self._game_seeds, self.seats)
            self._masks = drop_kinds(self._masks, self._kinds, players, self._dropout)
        if self._history:
            observations = with_events(self._batch.game, observations, self.events(self._history))
        self._latest = observations
        return observations


class _Sharers(Learners):
    """Learners whose games pay each seat its share of the win."""

    def results(self) -> Floats:
        winners, shares = (
            self.batch.states["winners"],
            np.zeros(self.batch.lineups.shape, np.float32),
        )
        rows = np.flatnonzero(winners)
        won = winners[rows, None] >> np.arange(shares.shape[1]) & 1
        shares[rows] = won / np.bitwise_count(winners[rows, None])
        return shares


def marked_space(game: Game, history: int) -> spaces.Box:
    """The space of the observations, which names its game: a policy is built from its spaces."""
    space = spaces.Box(0, layout_with(game, history).high, dtype=np.int8)
    vars(space).update(game=game.id, history=history)
    return space


def _line_up(opponents: Any) -> tuple[list[Any], Numbers, NDArray[np.float64]]:
    """The agents; each opponent's index among them; and where its share of the tables ends."""
    if isinstance(opponents, list | tuple):
        return [opponents], np.zeros(1, np.int64), np.ones(1)
    if not isinstance(opponents, Mapping):
        raise ValueError(
            f"opponents is a dict such as {{'self': 1}}, or a list, not {shown(opponents)}."
        )
    shares = [real_number(f"The share of {k}", share, 0, 1e6) for k, share in opponents.items()]
    if not sum(shares):
        raise ValueError("opponents must give a share above 0 to at least one agent.")
    others = [name for name in opponents if name != SELF]
    seated = [OUTSIDE if name == SELF else others.index(name) for name in opponents]
    return others, np.array(seated), np.cumsum(shares) / sum(shares)
