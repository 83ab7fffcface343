import json
import pickle
from collections import Counter

import numpy as np
import pytest

from card_envs import Table
from card_envs.agents import AgentError
from card_envs.records import read_records
from card_envs.training.compare import compare
from card_envs.training.evaluate import Stopped, evaluate
from tests import players
from tests.cases import best_agent, every_size

GAME = "jack_change_it"


@every_size
def test_an_agent_against_itself_has_a_mean_return_of_0(case, fifth_game):
    for agent in {"random", best_agent(case.game)}:
        result = evaluate(case.game, agent, agent, games=24, **case.within(200))
        assert result.mean_return == 0
        assert result.win_rate == pytest.approx((1 - result.truncated_rate) / case.players)


def test_the_records_show_rotated_seats_on_the_same_deals_and_give_the_result(tmp_path):
    file, rules = tmp_path / "games.jsonl", {"players": 3, "max_steps": 60}
    result = evaluate(GAME, "heuristic", "random", games=299, record=file, **rules)
    records = list(read_records(file))
    seats = [record.agents.index(result.agent) for record in records]
    assert seats == [0, 1, 2] * 100
    assert set(Counter(record.seed for record in records).values()) == {3}
    returns = [record.result["returns"][seat] for record, seat in zip(records, seats, strict=True)]
    assert result.mean_return == pytest.approx(np.mean(returns))
    assert result.win_rate == pytest.approx(np.mean(np.equal(returns, 1)))
    assert 0 < result.truncated_rate == np.mean([record.result["truncated"] for record in records])
    assert result == evaluate(GAME, "heuristic", "random", games=300, **rules)
    with pytest.raises(ValueError, match="already exists"):
        evaluate(GAME, "random", record=file)
    assert list(read_records(file)) == records


def test_the_interval_covers_the_true_rate_of_real_games():
    def result(games, seed):
        return evaluate(GAME, "heuristic", games=games, seed=seed, players=2, max_steps=40)

    truth = result(100_000, 10**6).win_rate
    intervals = [result(200, seed).interval for seed in range(1000)]
    assert 0.93 <= np.mean([low <= truth <= high for low, high in intervals]) <= 0.97


def test_an_agent_keeps_its_state_apart_for_each_game(tmp_path):
    file, name = tmp_path / "games.jsonl", "tests.players:Counting"
    result = evaluate(GAME, name, name, games=300, players=2, max_steps=30, record=file)
    assert result.agent_counts == {"games": 300}
    for record in read_records(file):
        table, made = Table(GAME, record.seed, **record.rules), Counter()
        for action in record.actions:
            legal = table.legal_actions()
            assert action == table.action_names[legal[made[table.seat] % len(legal)]]
            made[table.seat] += 1
            table.play(action)


def test_a_function_enters_as_itself_or_by_name():
    one, two = (evaluate(GAME, f, games=20) for f in (players.lowest, "tests.players:lowest"))
    assert (one.win_rate, one.mean_steps) == (two.win_rate, two.mean_steps)


def test_an_agent_that_raises_leaves_the_results_so_far(tmp_path):
    with pytest.raises(Stopped, match="'fragile' failed with KeyError") as caught:
        evaluate(GAME, players.Fragile(50), games=200, players=2, record=tmp_path / "games.jsonl")
    stop = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(caught.value.__cause__, KeyError)
    assert stop.partial == evaluate(GAME, players.Fragile(), games=40, players=2)
    assert len(list(read_records(tmp_path / "games.jsonl"))) == 40
    assert not Table.from_position(stop.position).done


@pytest.mark.parametrize("kind", ["function", "object"])
@pytest.mark.parametrize("decisions", [200, 5000])
def test_a_slow_agent_that_is_stopped_keeps_most_of_its_work(tmp_path, kind, decisions):
    left = [decisions]

    def function(observation):
        left[0] -= 1
        if not left[0]:
            raise KeyboardInterrupt
        return players.lowest(observation)

    class Object:
        def act(self, decisions):
            return [function({"action_mask": mask}) for mask in decisions.masks]

    agent, file = function if kind == "function" else Object(), tmp_path / "games.jsonl"
    with pytest.raises(KeyboardInterrupt):
        evaluate(GAME, agent, agent, players=2, max_steps=20, record=file)
    assert sum(len(record.actions) for record in read_records(file)) >= 0.6 * decisions


def test_an_illegal_action_is_reported_with_its_position():
    with pytest.raises(AgentError, match="'illegal' chose an illegal action") as caught:
        evaluate(GAME, players.illegal, games=8)
    assert caught.value.action not in Table.from_position(caught.value.position).legal_actions()
    assert caught.value.partial is None


def test_a_comparison_is_two_evaluations_paired():
    result = compare(GAME, "heuristic", "random", "random", games=900, players=3)
    assert result.first == evaluate(GAME, "heuristic", "random", games=900, players=3)
    assert result.second == evaluate(GAME, "random", "random", games=900, players=3)
    assert result.difference == pytest.approx(result.first.win_rate - result.second.win_rate)
    assert 0 < result.interval[0] < result.difference < result.interval[1]
    assert "heuristic-v1 does better" in str(result)
    same = compare(GAME, "random", "random", games=900, players=3)
    assert same.difference == 0
    assert "too close to tell" in str(same)
    assert (same.first.agent, same.second.agent) == ("random #1", "random #2")


def test_the_commands_print_one_json_object(cli):
    status, out, _ = cli(f"evaluate {GAME} --players 2 --agent heuristic --games 1e2 --json")
    assert (status, json.loads(out)["games"]) == (0, 100)
    assert json.loads(out)["win_rate"] == evaluate(GAME, "heuristic", games=100, players=2).win_rate
    status, out, _ = cli(f"compare {GAME} random heuristic --games 400 --json")
    assert (status, json.loads(out)["second"]["mean_return"]) == (0, 0)


def test_the_command_prints_the_results_so_far(cli):
    status, out, (error,) = cli(f"evaluate {GAME} --agent tests.players:Fragile --json")
    assert (status, json.loads(out)["games"], json.loads(out)["stopped"]) == (2, 40, True)
    assert "'fragile' failed" in error


def test_replay_checks_and_shows_what_evaluate_recorded(cli, tmp_path):
    cli(f"evaluate {GAME} --agent heuristic --players 2 --games 6 --record games.jsonl")
    file = tmp_path / "games.jsonl"
    start = next(list(read_records(file))[2].tables())
    assert json.loads(cli("replay games.jsonl --json")[1])["records"] == 6
    shown = cli("replay games.jsonl --game 3 --seat 1")[1]
    assert start.text(1) in shown
    assert " ".join(start.view(0)["hand"]) not in shown
    assert start.text(0, reveal=True) in cli("replay games.jsonl --game 3 --reveal")[1]
    assert cli("replay games.jsonl --html game.html")[0] == 0
    assert "<svg" in (tmp_path / "game.html").read_text()
    for wrong in ("--game 7", "--game 0", "--seat 2", "--html games.jsonl"):
        assert cli(f"replay games.jsonl {wrong}")[0] == 2
    file.write_bytes(file.read_bytes()[:-40])
    status, out, (warning,) = cli("replay games.jsonl --json")
    assert (status, json.loads(out)["records"]) == (0, 5)
    assert "line 6: It is cut off" in warning


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"evaluate {GAME} --agent heuristc", "Did you mean 'heuristic'"),
        (f"evaluate {GAME} --agent random --games 0", "games must be"),
        (f"evaluate {GAME} --agent random --workers 0", "workers must be"),
        (f"evaluate {GAME} --agent random --record .", "directory"),
        (f"evaluate {GAME} --agent no.such:agent", "Can't load"),
        (f"evaluate {GAME} --opponent ppo --opponent random", "given twice"),
        (f"evaluate {GAME} --rule max_steps=9 --rule max-steps=8", "two values"),
        (f"compare {GAME} random", "required: second"),
        (f"tournament {GAME} random", "2 to 32 agents"),
        ("replay missing.jsonl", "No such file"),
    ],
)
def test_a_mistake_gets_one_line(cli, line, cause):
    status, out, (error,) = cli(line)
    assert (status, out) == (2, "")
    assert cause in error
