"""The expert: a network with search on top, for any game.

It draws worlds that look the same to its seat, by how likely the others' play makes them. In each
it tries every action that the policy considers, and lets the network play on with the same luck.
It leaves the policy's favourite only for an action whose lead is large beside its standard error.
"""

from functools import lru_cache
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.expert.belief import Belief, learn_belief
from card_envs.agents.expert.determinization import picked, resampled, roll_out
from card_envs.agents.expert.evaluator import Evaluator
from card_envs.agents.networks.agent import NetworkAgent, as_returns
from card_envs.agents.networks.numpy_network import Floats
from card_envs.agents.networks.sampling import probabilities, sample
from card_envs.core.chance import SEEDS, mix_many
from card_envs.engine.checks import whole_number
from card_envs.engine.decisions import Decisions
from card_envs.engine.game import States
from card_envs.engine.options import Rules
from card_envs.engine.registry import find_game
from card_envs.engine.tables import Flags, Numbers

VERSION = 1
"""Any change to how it plays raises this."""

DEFAULT_ROLLOUTS, MAX_ROLLOUTS = 500, 100_000
UNLIKELY = 0.002  # the policy's actions up to this probability are not tried
# A finer search deserves a finer belief. It learns from so many looks for each rollout, in bounds.
LOOKS_A_ROLLOUT, FEWEST_LOOKS, MOST_LOOKS = 3, 300, 6000
CANDIDATES = 5  # worlds drawn evenly, for each other seat and each world that is then picked
EFFECTIVE = 1 / 3  # weights are flattened until they are worth this share of the picked worlds
ROUNDS = 1 / 8, 1 / 8, 1 / 4, 1 / 2  # shares of the rollouts
# After a round an action stays in the race if, CLEAR standard errors up, it would lead by more than
# SLACK / sqrt(rollouts). A smaller lead is not worth the rollouts that it takes to find.
CLEAR, SLACK = 1.0, 0.1
# Before any rollout, an action's lead is taken to be TEMPERATURE times its lead in log-probability,
# give or take DOUBT. Both are shares of the win.
TEMPERATURE, DOUBT = 0.005, 0.02
PATIENCE = 64  # moves that may go round in a circle before it stops searching
_ROLLOUTS_AT_ONCE = 8192  # more would not fit in the processor's caches

_Doubles = NDArray[np.float64]


class ExpertAgent:
    """Has `rollouts` to spend on a decision. Without `infers`, all worlds are as likely."""

    batch_games = 64  # small jobs share out evenly among workers

    def __init__(
        self, policy: NetworkAgent, rollouts: SupportsIndex = DEFAULT_ROLLOUTS, infers: bool = True
    ) -> None:
        if policy.greedy:
            raise ValueError(f"An expert's rollouts sample from {policy.name}. Leave out :greedy.")
        self._rollouts = whole_number("The rollouts of an expert", rollouts, 1, MAX_ROLLOUTS)
        self._policy, self._infers, self.fingerprint = policy, infers, policy.digest()
        self._network = Evaluator(policy.network)
        self.name = f"expert-v{VERSION}:{self._rollouts}@{policy.name}"

    def act(self, decisions: Decisions) -> Numbers:
        observations, masks, seeds = self._policy.arrays(decisions)
        logits, order = self._policy.network.logits(observations)
        logits = logits * self._policy.network.temperature  # as it was trained
        prior, stuck = probabilities(logits, order, masks), _going_in_circles(decisions)
        searched = self._search(decisions, prior, (prior > UNLIKELY) & ~stuck[:, None])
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
            found = self._try(decisions, rows, tried[rows], rollouts, 0)
            shares[rows] = [each.mean(axis=0) for each in found]
        return as_returns(shares, decisions)

    def _search(self, decisions: Decisions, prior: Floats, tried: Flags) -> Numbers:
        actions: Numbers = prior.argmax(axis=1)
        results: dict[int, _Doubles] = {}
        slack = SLACK / self._rollouts**0.5
        for turn, part in enumerate(ROUNDS):
            rollouts = int(self._rollouts * part)
            for rows in _in_chunks(np.flatnonzero(tried.sum(axis=1) > 1), rollouts):
                found = self._try(decisions, rows, tried[rows], rollouts, turn)
                for row, shares in zip(rows.tolist(), found, strict=True):
                    shares = np.concatenate([results[row], shares]) if turn else shares
                    racing, results[row] = np.flatnonzero(tried[row]), shares
                    best, behind = _weigh(shares[:, racing], np.log(prior[row, racing]), slack)
                    actions[row], tried[row, racing[behind]] = racing[best], False
        return actions

    def _try(
        self, decisions: Decisions, rows: Numbers, tried: Flags, rollouts: int, turn: int
    ) -> list[_Doubles]:
        """For each row, the shares in an array of (worlds, actions), with NaN where not tried."""
        counts = np.maximum(2, rollouts // tried.sum(axis=1))
        worlds = self._worlds(decisions, rows, counts, turn)
        which, actions = np.nonzero(tried.repeat(counts, axis=0))
        shares = np.full((len(worlds), tried.shape[1]), np.nan)
        shares[which, actions] = roll_out(
            self._network, decisions.games, picked(worlds, which), actions.copy()
        )
        return np.split(shares, counts.cumsum()[:-1])

    def _worlds(self, decisions: Decisions, rows: Numbers, counts: Numbers, turn: int) -> States:
        """So many worlds for each row, by sampling importance resampling."""
        players = decisions.games.states["players"][decisions.tables[rows]].astype(np.int64)
        sizes = counts * CANDIDATES * (players - 1) if self._infers else counts
        keys = mix_many(np.asarray(decisions.seeds, np.int64)[rows] & (SEEDS - 1), turn)
        seeds = np.concatenate(
            [mix_many(*each) for each in zip(keys, map(np.arange, sizes), strict=True)]
        )
        worlds = resampled(decisions, rows.repeat(sizes), seeds)
        if not self._infers:
            return worlds
        variants, chosen, start = decisions.games.variants, [], 0
        for table, count, size in zip(decisions.tables[rows], counts, sizes, strict=True):
            belief = self._belief(variants[table % len(variants)])
            logs = belief.log_weights(worlds[start : start + size])
            ends = _tempered(logs, EFFECTIVE * count).cumsum()
            chosen.append(start + ends.searchsorted((np.arange(count) + 0.5) * ends[-1] / count))
            start += size
        worlds = picked(worlds, np.concatenate(chosen))
        # A world that is picked twice gets new luck.
        places = np.concatenate([np.arange(count) for count in counts])
        worlds["seed"] = mix_many(worlds["seed"], places)
        return worlds

    def _belief(self, rules: Rules) -> Belief:
        options = tuple(
            (k, v) for k, v in rules.items() if k != "max_steps" and type(v) is not list
        )
        looks = min(max(LOOKS_A_ROLLOUT * self._rollouts, FEWEST_LOOKS), MOST_LOOKS)
        kept = _kept(self.fingerprint, options, looks)
        if not kept:
            game = find_game(self._policy.network.game)
            kept.append(learn_belief(self._network, game.rules(dict(options)), looks))
        return kept[0]


def _in_chunks(rows: Numbers, rollouts: int) -> list[Numbers]:
    size = max(1, _ROLLOUTS_AT_ONCE // max(1, rollouts))
    return [rows[start : start + size] for start in range(0, len(rows), size)]


@lru_cache(64)
def _kept(weights: str, options: tuple[tuple[str, int], ...], looks: int) -> list[Belief]:
    """A place for a belief that outlives the agent, which a worker unpickles anew for each job."""
    return []


def _going_in_circles(decisions: Decisions) -> Flags:
    """Where the last moves repeat one short cycle, as when every seat passes.

    Search would make the same choice each time round, up to the step limit. Sampling gets out.
    """
    moves = decisions.events(PATIENCE)
    periods = range(1, PATIENCE // 4 + 1)
    repeats = np.any([(moves[:, n:] == moves[:, :-n]).all(axis=(1, 2)) for n in periods], axis=0)
    return np.asarray(repeats & (moves[:, 0, 0] >= 0))


def _tempered(logs: Floats, least: float) -> _Doubles:
    """Weights from their logarithms, flattened up to an effective sample size of `least`."""
    weights: _Doubles = np.exp(logs - logs.max(), dtype=np.float64)
    while weights.sum() ** 2 < least * np.square(weights).sum():
        logs = 0.7 * logs
        weights = np.exp(logs - logs.max(), dtype=np.float64)
    return weights


def _weigh(shares: _Doubles, log_prior: Floats, slack: float) -> tuple[int, Flags]:
    """From shares of (worlds, actions): the action to take, and those that are out of the race."""
    favourite = log_prior.argmax()
    leads = shares - shares[:, favourite, None]
    # One world's worth of doubt is added, or two that happen to agree would count as certainty.
    variances = (leads.var(axis=0, ddof=1) + DOUBT / len(leads)) / len(leads)
    trust = DOUBT**2 / (DOUBT**2 + variances)
    expected = TEMPERATURE * (log_prior - log_prior[favourite])
    scores = expected + trust * (leads.mean(axis=0) - expected)
    best = int(scores.argmax())
    errors = np.sqrt(trust * variances + trust[best] * variances[best])
    behind = scores + CLEAR * errors < scores[best] + slack
    behind[best] = False
    return best, behind
