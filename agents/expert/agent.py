"""The expert: a network with search on top, for any game.

It samples worlds that look the same to its seat, by how likely the others' play makes them. In each
it rolls out every action that the policy considers, with common random numbers. It leaves the
policy's likeliest action only for one whose lead is large beside its standard error.
"""

from functools import lru_cache
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.expert.belief import Belief, learn_belief
from card_envs.agents.expert.determinization import joined, resampled, roll_out, take_states
from card_envs.agents.expert.importance import all_at_once, seat_by_seat
from card_envs.agents.networks.agent import NetworkAgent, as_returns
from card_envs.agents.networks.numpy_network import Floats
from card_envs.agents.networks.runtime import Runtime
from card_envs.agents.networks.sampling import probabilities, sample
from card_envs.core.chance import SEEDS, mix_many
from card_envs.engine.checks import whole_number
from card_envs.engine.decisions import Decisions
from card_envs.engine.game import States
from card_envs.engine.game_batch import Flags, Numbers
from card_envs.engine.options import Rules
from card_envs.engine.registry import find_game

VERSION = 2
"""Any change to how it plays raises this, and keeps the earlier versions."""

DEFAULT_ROLLOUTS, MAX_ROLLOUTS = 500, 100_000
# From version 2 on, it also tries actions that the policy all but rules out. It does so only
# against one other seat: in Trading Poker that cost eight points of win rate.
PRIOR_TEMPERATURE = 4
MIN_PRIOR = 0.002  # actions up to this probability are not tried
# A finer search deserves a finer belief, so its training steps grow with the rollouts, in bounds.
BELIEF_STEPS_PER_ROLLOUT, MIN_BELIEF_STEPS, MAX_BELIEF_STEPS = 3, 300, 6000
ROUNDS = 1 / 8, 1 / 8, 1 / 4, 1 / 2  # shares of the rollouts
# After a round an action is eliminated unless, ELIMINATION_Z standard errors up, it would lead by
# TOLERANCE / sqrt(rollouts). A smaller lead is not worth the rollouts that it takes to find.
ELIMINATION_Z, TOLERANCE = 1.0, 0.1
# The normal prior of an action's lead, as a share of the win: its mean is PRIOR_SLOPE times the
# lead in log-probability.
PRIOR_SLOPE, PRIOR_STD = 0.005, 0.02
CYCLE_WINDOW = 64  # moves that may repeat one cycle before it stops searching
_ROLLOUTS_AT_ONCE = 8192  # more would not fit in the processor's caches

_Doubles = NDArray[np.float64]


class ExpertAgent:
    """Searches with a network, for `rollouts` a decision. Without `infers`, it has no belief.

    It expects the other seats to play as itself, or as an `opponent` that takes no history.
    """

    def __init__(
        self,
        policy: NetworkAgent,
        rollouts: SupportsIndex = DEFAULT_ROLLOUTS,
        infers: bool = True,
        opponent: NetworkAgent | None = None,
        version: int = VERSION,
    ) -> None:
        if policy.greedy:
            raise ValueError(f"An expert's rollouts sample from {policy.name}. Leave out :greedy.")
        self._rollouts = whole_number("The rollouts of an expert", rollouts, 1, MAX_ROLLOUTS)
        self._policy, self._infers = policy, infers
        self._prior_temperature = PRIOR_TEMPERATURE if version > 1 else 1
        self._by_seat = version > 1 and find_game(policy.network.game).resample_from is not None
        self.fingerprint = policy.digest() + (opponent.digest() if opponent else "")
        self.provenance = policy.provenance
        self._network = Runtime(policy.network, deduplicate=True)
        self._others = Runtime(opponent.network, deduplicate=True) if opponent else self._network
        name = f"expert-v{version}:{self._rollouts}@{policy.name}"
        self.name = name if infers else f"{name} without inference"
        # Short jobs share out evenly among workers, and a stop loses little.
        self.batch_games = min(64, max(1, 32_000 // self._rollouts))

    def act(self, decisions: Decisions) -> Numbers:
        """A legal action for each row."""
        observations, masks, seeds = self._policy.arrays(decisions)
        logits, order = self._policy.network.logits(observations)
        logits = logits * self._policy.network.temperature  # as it was trained
        players = decisions.games.states["players"][decisions.tables]
        temperatures = np.where(players == 2, self._prior_temperature, 1).astype(np.float32)
        prior = probabilities(logits / temperatures[:, None], order, masks)
        stuck = _in_cycle(decisions)
        searched = self._search(decisions, prior, (prior > MIN_PRIOR) & ~stuck[:, None])
        return np.where(stuck, sample(logits, order, masks, seeds)[0], searched)

    def action_values(self, decisions: Decisions) -> Floats:
        """The return that it expects after each legal action, and NaN for the others.

        Each is the mean over the same worlds, with the network playing on.
        """
        return self._values(decisions, self._policy.arrays(decisions)[1] != 0, self._rollouts)

    def assess(self, decisions: Decisions) -> tuple[Floats, Floats]:
        """Probability 1 for the action that it takes with these seeds, and that action's value."""
        taken = np.eye(len(decisions.action_names), dtype=np.bool_)[self.act(decisions)]
        return taken.astype(np.float32), self._values(decisions, taken, self._rollouts // 4)[taken]

    def _values(self, decisions: Decisions, tried: Flags, rollouts: int) -> Floats:
        shares = np.full(tried.shape, np.nan, np.float32)
        for rows in _in_chunks(np.arange(len(tried)), rollouts):
            found = self._roll_out(decisions, rows, tried[rows], rollouts, 0)
            shares[rows] = [each.mean(axis=0) for each in found]
        return as_returns(shares, decisions)

    def _search(self, decisions: Decisions, prior: Floats, tried: Flags) -> Numbers:
        """The best of the `tried` actions for each row, by successive elimination."""
        actions: Numbers = prior.argmax(axis=1)
        results: dict[int, _Doubles] = {}
        tolerance = TOLERANCE / self._rollouts**0.5
        for round_number, part in enumerate(ROUNDS):
            rollouts = int(self._rollouts * part)
            for rows in _in_chunks(np.flatnonzero(tried.sum(axis=1) > 1), rollouts):
                found = self._roll_out(decisions, rows, tried[rows], rollouts, round_number)
                for row, shares in zip(rows.tolist(), found, strict=True):
                    shares = np.concatenate([results[row], shares]) if round_number else shares
                    active, results[row] = np.flatnonzero(tried[row]), shares
                    log_prior = np.log(prior[row, active])
                    best, eliminated = _best_and_eliminated(shares[:, active], log_prior, tolerance)
                    actions[row], tried[row, active[eliminated]] = active[best], False
        return actions

    def _roll_out(
        self, decisions: Decisions, rows: Numbers, tried: Flags, rollouts: int, round_number: int
    ) -> list[_Doubles]:
        """For each row, the shares in an array of (worlds, actions), with NaN where not tried."""
        counts = np.maximum(2, rollouts // tried.sum(axis=1))
        worlds = self._worlds(decisions, rows, counts, round_number)
        which, actions = np.nonzero(tried.repeat(counts, axis=0))
        shares = np.full((len(worlds), tried.shape[1]), np.nan)
        history = self._policy.network.history
        past = decisions.events(history)[rows.repeat(counts)[which]] if history else None
        begun = decisions.games, take_states(worlds, which), actions.copy(), past
        shares[which, actions] = roll_out(self._network, self._others, *begun)
        return np.split(shares, counts.cumsum()[:-1])

    def _worlds(
        self, decisions: Decisions, rows: Numbers, counts: Numbers, round_number: int
    ) -> States:
        """So many worlds for each row, as likely as the belief makes them."""
        keys = mix_many(np.asarray(decisions.seeds, np.int64)[rows] & (SEEDS - 1), round_number)
        places = np.concatenate([np.arange(count) for count in counts])
        if not self._infers:
            return resampled(decisions, rows.repeat(counts), mix_many(keys.repeat(counts), places))
        variants, draw = decisions.games.variants, seat_by_seat if self._by_seat else all_at_once
        worlds = joined(
            draw(self._belief(variants[table % len(variants)]), decisions, *each)
            for table, *each in zip(decisions.tables[rows], rows, keys, counts, strict=True)
        )
        # A world that is picked twice gets new random numbers.
        worlds["seed"] = mix_many(worlds["seed"], places)
        return worlds

    def _belief(self, rules: Rules) -> Belief:
        options = tuple(
            (k, v) for k, v in rules.items() if k != "max_steps" and type(v) is not list
        )
        steps = BELIEF_STEPS_PER_ROLLOUT * self._rollouts
        steps = min(max(steps, MIN_BELIEF_STEPS), MAX_BELIEF_STEPS)
        cached = _belief_cache(self.fingerprint, options, steps, self._by_seat)
        if not cached:
            rules = find_game(self._policy.network.game).rules(dict(options))
            cached.append(learn_belief(self._others, rules, steps, self._by_seat))
        return cached[0]


def _in_chunks(rows: Numbers, rollouts: int) -> list[Numbers]:
    size = max(1, _ROLLOUTS_AT_ONCE // max(1, rollouts))
    return [rows[start : start + size] for start in range(0, len(rows), size)]


@lru_cache(64)
def _belief_cache(*key: object) -> list[Belief]:
    """A slot for a belief that outlives the agent, which a worker unpickles anew for each job."""
    return []


def _in_cycle(decisions: Decisions) -> Flags:
    """Where the last moves repeat one short cycle, as when every seat passes.

    Search would make the same choice each time round, up to the step limit. Sampling gets out.
    """
    moves = decisions.events(CYCLE_WINDOW)
    periods = range(1, CYCLE_WINDOW // 4 + 1)
    repeats = np.any([(moves[:, n:] == moves[:, :-n]).all(axis=(1, 2)) for n in periods], axis=0)
    return np.asarray(repeats & (moves[:, 0, 0] >= 0))


def _best_and_eliminated(
    shares: _Doubles, log_prior: Floats, tolerance: float
) -> tuple[int, Flags]:
    """The action with the best posterior lead, and those to drop, from (worlds, actions) shares."""
    likeliest = log_prior.argmax()
    leads = shares - shares[:, likeliest, None]
    # The variance is padded, or two worlds that happen to agree would count as certainty.
    variances = (leads.var(axis=0, ddof=1) + PRIOR_STD / len(leads)) / len(leads)
    gain = PRIOR_STD**2 / (PRIOR_STD**2 + variances)
    expected = PRIOR_SLOPE * (log_prior - log_prior[likeliest])
    scores = expected + gain * (leads.mean(axis=0) - expected)
    best = int(scores.argmax())
    errors = np.sqrt(gain * variances + gain[best] * variances[best])
    eliminated = scores + ELIMINATION_Z * errors < scores[best] + tolerance
    eliminated[best] = False
    return best, eliminated
