"""Making puzzles: a decision from a game, a search to select it, and another to label it."""

import itertools
from collections.abc import Iterator
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from card_envs.agents import Agent, load_agent
from card_envs.agents.expert.agent import ExpertAgent
from card_envs.agents.networks.sb3_model import as_network_agent
from card_envs.core.chance import mix, mix_many
from card_envs.engine.agent_batch import AgentBatch
from card_envs.engine.checks import checked_seed, whole_number
from card_envs.engine.registry import GameRef
from card_envs.engine.table import Table
from card_envs.records.record import Record
from card_envs.system.blas import one_blas_thread
from card_envs.training.puzzles.puzzle import Puzzle, decisions_at, legal_moves
from card_envs.training.suite.entries import suite_game
from card_envs.training.suite.protocol import table_sizes

ROLLOUTS = 32_000
NETWORK, OTHER_STYLE = "ppo-v2", "heuristic-v1"
# Rollouts are split into independent searches, whose spread is the noise. The first few select a
# decision, and later ones label it, so the labels share no luck with the selection.
SEARCH_ROLLOUTS, SELECTING = 500, 8
# A decision matters if the best move leads a random one by so much return, and standard errors.
MIN_LEAD, MIN_Z = 0.02, 5
_MOST = 10**6
_DEALS, _PICK, _SEARCHES = 106, 107, 108  # random streams that nothing else uses

_Values = NDArray[np.float64]


def make_puzzles(
    game: str, count: SupportsIndex, seed: SupportsIndex = 0, *, rollouts: SupportsIndex = ROLLOUTS
) -> list[Puzzle]:
    """New puzzles for training, made as the test's were. No seed gives one of the test's deals.

    `rollouts` is the length of the search that labels a puzzle. Fewer are quicker and noisier.
    """
    count = whole_number("count", count, 1, _MOST)
    rollouts = whole_number("rollouts", rollouts, SELECTING * SEARCH_ROLLOUTS, _MOST)
    deals = deal_seeds(checked_seed(seed), training=True)
    return list(itertools.islice(puzzles_from(suite_game(game), deals, rollouts), count))


def deal_seeds(seed: int, training: bool) -> Iterator[int]:
    """Seeds for deals, without end: odd for training, and even for the test."""
    return (mix(mix(seed, _DEALS), index) & ~1 | training for index in itertools.count())


def puzzles_from(game: str, deals: Iterator[int], rollouts: int) -> Iterator[Puzzle]:
    """At most one puzzle from each deal, at the suite's small and large tables by turns."""
    agents = [load_agent(name, game) for name in (NETWORK, OTHER_STYLE)]
    expert = ExpertAgent(as_network_agent(agents[0]), SEARCH_ROLLOUTS, version=1)
    labelling = range(SELECTING, SELECTING + rollouts // SEARCH_ROLLOUTS)
    for players in itertools.cycle(table_sizes(game)):
        for deal in deals:
            table = _pick_decision(GameRef(game), players, deal, agents)
            if table is None or not matters(search(expert, table, deal, range(SELECTING))):
                continue
            if matters(values := search(expert, table, deal, labelling), least=0):
                yield _labelled(table, deal, values)
                break


@one_blas_thread()
def search(expert: ExpertAgent, table: Table, deal: int, numbers: range) -> _Values:
    """The values that independent searches find, with shape (searches, legal moves)."""
    seeds = mix_many(mix(deal, _SEARCHES), np.array(numbers))
    values = expert.action_values(decisions_at([table] * len(seeds), seeds))
    return values[:, table.legal_actions()].astype(np.float64)


def matters(values: _Values, least: float = MIN_LEAD) -> bool:
    """Whether several searches agree that the best move is clearly better than a random one."""
    lead, noise = _lead(values)
    return lead > max(least, MIN_Z * noise)


def _lead(values: _Values) -> tuple[float, float]:
    """The best move's lead over a random one, and its standard error."""
    leads = values[:, values.mean(axis=0).argmax()] - values.mean(axis=1)
    return float(leads.mean()), float(leads.std(ddof=1) / len(leads) ** 0.5)


def _pick_decision(ref: GameRef, players: int, deal: int, agents: list[Agent]) -> Table | None:
    """Play a deal with either agent in one seat, and draw one of that seat's choices, if any.

    The first agent has the other seats, since the search expects it there.
    """
    batch = AgentBatch(ref, [ref.game.rules({"players": players})], 1, agents)
    seat, style, choice = mix_many(mix(deal, _PICK), np.arange(3)).tolist()
    seat %= players
    batch.lineups[0, seat] = style % len(agents)
    batch.deal(np.array([deal]), np.ones(1, np.bool_))
    batch.run()
    tables = Record.of(batch.table(0)).replay()
    choices = [at.copy() for at in tables if at.seat == seat and len(at.legal_actions()) > 1]
    return choices[choice % len(choices)] if choices else None


def _labelled(table: Table, deal: int, values: _Values) -> Puzzle:
    means = dict(zip(legal_moves(table), values.mean(axis=0).round(4).tolist(), strict=True))
    actions, noise = Record.of(table).actions, round(_lead(values)[1], 5)
    return Puzzle(table.definition.id, table.players, deal, actions, means, noise)
