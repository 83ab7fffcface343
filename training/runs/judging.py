"""A run's evaluations: its curve, its best weights and its final test."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from card_envs.agents import Agent, load_agent
from card_envs.agents.heuristics.agent import find_heuristic
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.networks.numpy_network import Network
from card_envs.core.chance import mix
from card_envs.engine.options import Rules
from card_envs.training.evaluate import Evaluation, evaluate
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.runs.curve import curve_row
from card_envs.training.settings import SELF, Settings

_VALIDATION, _TEST = 101, 102  # random streams of a run's seed


class Judge:
    """Plays a run's evaluations. `known` has the agents that were given as objects, by name."""

    def __init__(self, settings: Settings, name: str, known: Mapping[str, Agent]) -> None:
        self._settings, self._name = settings, name
        strong = ["heuristic"] if find_heuristic(settings.game) else []
        self._judge = settings.judge or (strong or [SELF])[0]
        names = [self._judge] if self._judge in known else ["random", *strong, self._judge]
        self._rivals = {
            name: load_agent(known.get(name, name), settings.game) for name in names if name != SELF
        }
        self.chooser = {name: each for name, each in self._rivals.items() if name == self._judge}
        """The agent that picks the best weights, by its name, unless they pick themselves."""
        self._variants = list({repr(rules): rules for rules in settings.variants()}.values())

    def validate(self, state: Checkpoint) -> list[tuple[str, Evaluation]]:
        """Add to the curve, and keep the current weights if they are the best so far."""
        results = [
            (name, result)
            for name, rival in self._rivals.items()
            for result in self._by_size(self._as_judged(state.current), rival, self._variants)
        ]
        if self._judge == SELF and (self._settings.reward or self._settings.lineup):
            better = True  # it is not learning to beat its own copies
        elif self._judge == SELF:
            better = not self._clearly_loses(*map(self._as_judged, (state.current, state.best)))
        else:
            judged = [result for name, result in results if name == self._judge]
            score = fmean(result.win_rate / result.fair_share for result in judged)
            better, state.best_score = score >= state.best_score, max(score, state.best_score)
        if better:
            state.best, state.best_steps = state.current, state.steps
        state.curve += [curve_row(state.steps, state.seconds, *each) for each in results]
        return results

    def _as_judged(self, network: Network) -> Network:
        """What is judged: PPO's policy as it learns, or action values at their temperature."""
        settings = self._settings
        return network.at_temperature(settings.temperature if settings.algorithm == "dmc" else 1)

    def _clearly_loses(self, network: Network, champion: Network) -> bool:
        """Whether it is surely weaker. Near an equilibrium they tie, and the newer is sounder."""
        limit = self._settings.step_limit  # two poor policies may never finish a game
        variants = [each | {"max_steps": min(each["max_steps"], limit)} for each in self._variants]
        results = self._by_size(network, NetworkAgent(champion, "best"), variants)
        margins = [(each.interval[1] - each.win_rate) / (1 - each.fair_share) for each in results]
        return sum(each.mean_return for each in results) + math.hypot(*margins) < 0

    def _by_size(
        self, network: Network, rival: Agent, variants: Sequence[Rules]
    ) -> list[Evaluation]:
        """For each table size, one result over all its sets of rules."""
        results = []
        for players in dict.fromkeys(self._settings.players):
            sets = [rules for rules in variants if rules["players"] == players]
            games, seed = -(-self._settings.evaluation_games // len(sets)), self._seed(_VALIDATION)
            parts = [
                self._play(network, rival, games, mix(seed, index) if index else seed, rules)
                for index, rules in enumerate(sets)
            ]
            results.append(_pooled(parts))
        return results

    def test(self, network: Network) -> list[Evaluation]:
        """Play each rival under each set of rules, on deals that chose nothing."""
        return [
            self._play(network, rival, self._settings.test_games, self._seed(_TEST), rules)
            for rival in self._rivals.values()
            for rules in self._variants
        ]

    def _seed(self, stream: int) -> int:
        return mix(self._settings.seed, stream)

    def _play(
        self, network: Network, rival: Agent, games: int, seed: int, rules: Rules
    ) -> Evaluation:
        return evaluate(
            network.game, NetworkAgent(network, self._name), rival, games, seed, **rules
        )


def _pooled(parts: Sequence[Evaluation]) -> Evaluation:
    """The mean rates of independent evaluations of one size. Their margins add in quadrature."""
    rate = fmean(part.win_rate for part in parts)
    below, above = (
        math.hypot(*(part.interval[end] - part.win_rate for part in parts)) / len(parts)
        for end in (0, 1)
    )
    return replace(
        parts[0],
        win_rate=rate,
        interval=(rate - below, rate + above),
        mean_return=fmean(part.mean_return for part in parts),
        truncated_rate=fmean(part.truncated_rate for part in parts),
        others=(),
    )
