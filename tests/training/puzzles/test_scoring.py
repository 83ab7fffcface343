"""Scoring an agent on the puzzles."""

import json
from itertools import pairwise
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import pytest

from card_envs.agents import AgentError
from card_envs.agents.text import TextAgent, prompt
from card_envs.training.puzzles import Puzzle, load_puzzles, score_puzzles
from card_envs.training.puzzles.results import estimate

GAME = "jack_change_it-v0"


def first_move(text):
    return "Move: " + text.split("Legal moves:\n- ")[1].splitlines()[0]


def test_a_move_scores_one_less_its_regret_in_units_of_a_random_moves():
    values = {"play 5D": -0.4, "play 7D": 0.2, "play QH": 0.5}
    puzzle = Puzzle(GAME, 2, 1, (), values, 0.01)
    assert [puzzle.score(move) for move in (*values, None)] == pytest.approx(
        [-1.25, 0.25, 1, -1.25]
    )
    assert puzzle.read("Move: Q♥") == "play QH"
    assert puzzle.read("I won't play 5D yet.") is None
    with pytest.raises(ValueError, match="Choose from: play 5D"):
        puzzle.score("play 9S")


def test_it_ranks_the_baselines_as_the_suite_does():
    results = [
        score_puzzles(name) for name in ("random", "dmc-v1", "heuristic-v1", "ppo-v1", "ppo-v2")
    ]
    assert all(worse.score < better.score for worse, better in pairwise(results))
    assert results[0].interval[0] < 0 < results[0].interval[1] < results[1].interval[0]


def test_a_model_that_knows_the_best_moves_scores_one_in_400_calls():
    best = {
        prompt(each.table(), moves=20): max(each.values, key=each.values.get)
        for each in load_puzzles()
    }
    result = score_puzzles(TextAgent(lambda text: f"Move: {best[text]}", moves=20))
    assert (result.score, result.unusable_rate, result.counts["replies"]) == (1, 0, 400)
    assert result.complete
    assert result.interval[0] < 1 == result.interval[1]


def test_a_refusal_counts_as_the_worst_move_and_the_result_gives_the_rate():
    agent = TextAgent(lambda _: "I can't help with that")
    score_puzzles(agent, only=GAME)  # its counts are not the next result's
    result = score_puzzles(agent, only=GAME)
    assert result.scores[GAME] == [min(map(each.score, each.values)) for each in load_puzzles(GAME)]
    assert result.interval[1] < 0
    assert result.as_dict()["unusable_rate"] == 1
    assert "unusable replies 200 (100.0%), forfeits 100" in str(result)


def test_the_interval_covers_the_true_score_of_a_random_and_of_a_good_agent():
    rng, puzzles = np.random.default_rng(0), load_puzzles(GAME)
    at_random = [[each.score(move) for move in each.values] for each in puzzles]
    for skill in 0, 0.97:
        draws = [
            [1 if rng.random() < skill else each[rng.integers(len(each))] for each in at_random]
            for _ in range(300)
        ]
        intervals = [estimate(scores).interval for scores in draws]
        assert fmean(low <= skill <= high for low, high in intervals) > 0.92
        assert fmean(high - low for low, high in intervals) < 0.45


def test_the_seed_decides_the_agents_luck_whichever_games_are_played():
    def agent(observation):
        return np.random.choice(np.flatnonzero(observation["action_mask"]))

    both = score_puzzles(agent, only=["traffic", "truckin"]).moves["truckin-v0"]
    assert both == score_puzzles(agent, only="truckin").moves["truckin-v0"]
    assert both != score_puzzles(agent, 1, only="truckin").moves["truckin-v0"]
    assert score_puzzles("random", only=GAME).moves != score_puzzles("random", 1, only=GAME).moves


def test_a_run_that_stopped_pays_for_no_reply_twice(tmp_path):
    paid, budget = [], 70

    def model(text):
        if len(paid) == budget:
            raise ValueError("Out of credit.")
        paid.append(text)
        return first_move(text)

    options = {"only": GAME, "cache": tmp_path / "replies.sqlite"}
    with pytest.raises(AgentError, match="Out of credit"):
        score_puzzles(TextAgent(model), **options)
    budget = 100
    result = score_puzzles(TextAgent(model), **options)
    assert result.moves == score_puzzles(TextAgent(first_move), only=GAME).moves


@pytest.mark.parametrize("action", [0, -1, 10**6])
def test_an_illegal_action_is_the_agents_error(action):
    agent = SimpleNamespace(act=lambda decisions: [action] * len(decisions))
    with pytest.raises(AgentError, match="illegal action"):
        score_puzzles(agent, only=GAME)


def test_unusable_replies_may_not_move_at_random():
    with pytest.raises(ValueError, match="no credit for random moves"):
        score_puzzles(TextAgent(str, on_unusable="random"))


def test_the_command(cli):
    result = score_puzzles("ppo", 3, only="traffic")
    assert cli("puzzles ppo --only traffic --seed 3")[:2] == (0, f"{result}\n")
    assert "Partial score of ppo-v" in str(result)
    printed = json.loads(cli("puzzles ppo --only traffic --seed 3 --json")[1])
    assert (printed["score"], printed["moves"]) == (result.score, result.moves)
    for mistake, cause in ("--only chess", "Unknown game"), ("--cache replies", "for a TextAgent"):
        status, _, (error,) = cli(f"puzzles ppo {mistake}")
        assert (status, cause in error) == (2, True)
