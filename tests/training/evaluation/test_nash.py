import numpy as np
import pytest

from card_envs.training.evaluation import nash, ratings
from card_envs.training.evaluation.matches import Played
from card_envs.training.tournament import tournament

# Rock, paper and scissors, and one that loses to all. Each row's chance of winning a duel.
CHANCES = {(0, 1): 0.3, (0, 2): 0.6, (1, 2): 0.3, (0, 3): 0.9, (1, 3): 0.6, (2, 3): 0.6}
NAMES = ["rock", "paper", "scissors", "weak"]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(ratings, "_RESAMPLES", 100)


def ranked(chances, deals, seed=0):
    rng, cells = np.random.default_rng(seed), {}
    for pair, chance in chances.items():
        winners = np.where(rng.random((deals, 2)) < chance, [1, 2], [2, 1]).astype(np.uint8)
        cells[pair] = Played(winners, winners)
    names = NAMES[: max(map(max, chances)) + 1]
    found, cycles = nash.rank(names, nash.edges_by_block(cells, len(names)), deals, seed)
    return {each.agent: each for each in found}, cycles


def test_a_planted_cycle_is_named_and_shares_the_top():
    found, cycles = ranked(CHANCES, 20_000)
    assert cycles == [NAMES[:3]]
    assert [found[name].weight for name in NAMES] == pytest.approx([0.4, 0.2, 0.4, 0], abs=0.02)
    assert [found[name].average for name in NAMES] == pytest.approx([0, 0, 0, -0.44], abs=0.02)
    low, high = found["weak"].interval
    assert -0.47 < low < -0.44 < high < -0.41


def test_a_cycle_that_luck_could_explain_is_not_named():
    assert ranked({(0, 1): 0.49, (0, 2): 0.51, (1, 2): 0.49}, 200)[1] == []


def test_intervals_cover_the_true_average():
    found = [ranked({(0, 1): 0.7}, 100, seed)[0]["paper"].interval for seed in range(200)]
    assert 0.9 < np.mean([low <= -0.4 <= high for low, high in found]) < 0.99


def test_an_agent_that_never_won_may_yet():
    assert ranked({(0, 1): 1}, 20)[0]["paper"].interval[1] > -0.95


@pytest.mark.parametrize("players", [2, 3])
def test_an_agent_that_is_entered_twice_moves_no_average(players):
    def averages(*agents):
        result = tournament("truckin", agents, games=120, players=players)
        return result, {x.agent: (x.average, x.interval) for x in result.nash_averages}

    once, before = averages("random", "heuristic", "ppo-v2")
    twice, after = averages("random", "heuristic", "ppo-v2", "random")
    assert after.pop("random #1") == after.pop("random #4") == before.pop("random")
    assert after == before
    assert twice.ratings[0].rating > once.ratings[0].rating + 20
    edge = (once.matrix[0][2].mean_return - once.matrix[2][0].mean_return) / 2
    assert (once.nash_averages[0].agent, once.nash_averages[0].weight) == ("ppo-v2", 1)
    assert once.nash_averages[-1].average == pytest.approx(edge)
