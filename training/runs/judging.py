"""A run's evaluations: its curve, its best weights and its final test."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from card_envs.agents import Agent
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.networks.numpy_network import Network
from card_envs.core.chance import mix
from card_envs.engine.options import Rules
from card_envs.training.evaluate import Evaluation
from card_envs.training.evaluation.matches import Match, one_against_rest, whole_deals
from card_envs.training.evaluation.playing import play_together
from card_envs.training.evaluation.results import summary
from card_envs.training.parallel.ranks import Ranks
from card_envs.training.runs.cast import Cast
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.runs.curve import curve_row
from card_envs.training.settings import SELF, Settings

_VALIDATION, _TEST, _STALLING = 101, 102, 109  # random streams of a run's seed
_STALL_GAMES = 96


class Judge:
    """Plays a run's evaluations, on all its workers. `name` is that of the run's agent."""

    def __init__(self, settings: Settings, name: str, cast: Cast, ranks: Ranks) -> None:
        self._settings, self._name, self._ranks = settings, name, ranks
        self._ref, self._judge, self._rivals = cast.ref, cast.judge, cast.rivals
        self._variants = list({repr(rules): rules for rules in settings.variants()}.values())
        self.judges_a_response = self._judge != SELF and [*settings.opponents] == [settings.judge]
        """Whether the run trains against its judge alone, and so never meets its own copies."""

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
        """What is judged: a policy as it learns, but action values and a response sharpened."""
        sharp = self._settings.algorithm == "dmc" or self.judges_a_response
        return network.at_temperature(self._settings.temperature if sharp else 1)

    def _clearly_loses(self, network: Network, champion: Network) -> bool:
        """Whether it is surely weaker. Near an equilibrium they tie, and the newer is sounder."""
        variants = self._settings.limited_variants()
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

    def unfinished(self, network: Network) -> float:
        """The largest share of its copies' rounds that outlast `step_limit`, under any rules."""
        copy, seed = NetworkAgent(network, SELF), self._seed(_STALLING)
        one_round = dict(self._ref.game.single_round)
        return max(
            self._play(network, copy, _STALL_GAMES, seed, rules | one_round).truncated_rate
            for rules in self._settings.limited_variants()
        )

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
        agents, players = [NetworkAgent(network, self._name), rival], rules["players"]
        match = Match(self._ref, rules, agents, one_against_rest(players), seed)
        deals = range(whole_deals(games, players))
        return summary(match, play_together(match, deals, self._ranks))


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
