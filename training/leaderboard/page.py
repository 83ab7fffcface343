"""The page of the baselines' results on the suite."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import card_envs
from card_envs.engine.registry import find_game
from card_envs.training.leaderboard.measurements import Measurements
from card_envs.training.report import Report, report
from card_envs.training.score import Score
from card_envs.training.suite.protocol import MAIN, SIZES, TRACKS
from card_envs.training.suite.tables import markdown

NETWORKS = ("dmc-v1", "ppo-v1", "ppo-v2", "ppo-v3")
FAST = ("random", "heuristic-v1", *NETWORKS)
BEST = "ppo"
SLOW = ("search-v1:1000", "expert-v2:500@ppo")

_TOP = """\
# Leaderboard

The baselines on [the suite](suite.md). A score is the win rate over the fair share, so 1 is as good
as the opponents, and its 95% interval is in brackets. This writes the page, with card-envs
{version}:

```text
{command}
```

## Scores

Each row is the result of `card-envs score AGENT`.
`ppo` is [each game's best](models.md) of its versions.
"""
_SLOW = """\
## Agents that search

They play the main track at a smaller size, beside two of the others on the same deals. A game's
figure rests on {games:,} games.
"""
_COSTS = """\
## Cost of a decision

Processor time on one core, for a decision with more than one legal action, at each game's small
table among heuristics. Games are played side by side, so a network answers many at a call.
"""
_EXPLOITS = """\
## Exploitability

What a [best response](exploitability.md) gains a game at the small table, on a scale where a win
is 1, with `--steps {steps}`. That is a lower bound: a better response may gain more.
"""
_LEARNERS = """\
## The default learner

`card-envs train` with its defaults, from nothing and in self-play, at both of a game's table sizes.
The intervals are [over the seeds](suite.md#several-runs).
"""


@dataclass(frozen=True)
class Leaderboard:
    """What the page shows, and where its figures come from."""

    measured: Measurements
    games: Sequence[str]
    size: str
    slow_size: str | None
    exploit_steps: int
    budgets: Sequence[int]

    def page(self, command: str) -> str:
        """The page as Markdown, quoting the command that writes it."""
        top = _TOP.format(command=command, version=card_envs.__version__)
        return "\n".join([top, *self._sections()])

    def _sections(self) -> Iterator[str]:
        yield report([self._score(name, self.size, TRACKS) for name in (*FAST, BEST)]).markdown()
        if size := self.slow_size:
            yield _SLOW.format(games=5 * SIZES[size])
            names = FAST[1], SLOW[0], BEST, *SLOW[1:]
            yield report([self._score(name, size, [MAIN]) for name in names]).markdown()
        yield _COSTS
        yield self._by_game(FAST + SLOW * bool(self.slow_size), self._cost)
        if steps := self.exploit_steps:
            yield _EXPLOITS.format(steps=steps)
            yield self._by_game(NETWORKS, partial(self.measured.exploitability, steps=steps))
        if self.budgets:
            yield _LEARNERS
            size = min(self.size, "quick", key=SIZES.__getitem__)  # seeds differ by more than deals
            found = [self.measured.learner(self.games, steps, size) for steps in self.budgets]
            yield Report([each.methods[0] for each in found], {}).markdown()

    def _score(self, name: str, size: str, tracks: Sequence[str]) -> Score:
        return self.measured.score(dict.fromkeys(self.games, name), name, size, tracks)

    def _cost(self, name: str, game: str) -> str:
        seconds = self.measured.cost(name, game, 16 if name in SLOW else 2_000)
        unit, factor = ("ms", 1e3) if seconds >= 1e-4 else ("μs", 1e6)
        return f"{float(f'{seconds * factor:.2g}'):g} {unit}"

    def _by_game(self, names: Sequence[str], figure: Callable[[str, str], object]) -> str:
        rows = [(name, *(str(figure(name, game)) for game in self.games)) for name in names]
        return markdown([("agent", *(find_game(game).title for game in self.games)), *rows])
