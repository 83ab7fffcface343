"""Lists of opponents, and statistics of play."""

import json
from dataclasses import replace

import pytest

import card_envs
from card_envs.cli.running import opponents
from card_envs.records import read_records
from card_envs.training.compare import compare
from card_envs.training.evaluate import evaluate
from tests.players import Counting, lowest

FIELD = ["random", "random", "heuristic"]


def test_the_list_goes_round_the_table_with_the_agent(tmp_path):
    result = evaluate("traffic", lowest, FIELD, 4, record=tmp_path / "games.jsonl", max_steps=9)
    ring = ("lowest", "random", "random", "heuristic-v1")
    seated = [record.agents for record in read_records(tmp_path / "games.jsonl")]
    assert seated == [ring[-seat:] + ring[:-seat] for seat in range(4)]
    assert result.opponent == "random, random, heuristic-v1"


def test_a_list_of_one_agent_is_that_agent_and_a_mixed_one_lies_between():
    easy, mixed, hard = (
        evaluate("truckin", "heuristic", field, 2000, routes=2)
        for field in (["random"] * 3, FIELD, "heuristic")
    )
    assert easy == evaluate("truckin", "heuristic", "random", 2000, routes=2)
    assert hard.interval[1] < mixed.win_rate < easy.interval[0]


def test_compare_seats_the_list_as_evaluate_does():
    both = compare("traffic", "random", "heuristic", FIELD, 40)
    assert both.first == evaluate("traffic", "random", FIELD, 40)
    assert both.second == evaluate("traffic", "heuristic", FIELD, 40)


def test_the_opponents_counts_are_added_up():
    result = evaluate("traffic", "random", [Counting(), Counting()], 3, players=3, max_steps=40)
    assert result.opponent_counts == {"games": 6}


def test_the_command_line_takes_a_list(cli, tmp_path):
    line = "evaluate traffic --agent random --games 8 --opponent"
    result = json.loads(cli(f"{line} random,random,heuristic --json --statistics")[1])
    assert result["opponent"] == "random, random, heuristic-v1"
    assert result["statistics"]["flips"] > 0
    assert "3 at a table of 4, not 2" in cli(f"{line} random,random")[2][0]
    (tmp_path / "a,b").mkdir()
    assert [opponents(each) for each in ("a,b", "search:2,000")] == ["a,b", "search:2,000"]
    assert opponents("search:2,000, search:9,ppo") == ["search:2,000", "search:9", "ppo"]


def counted(game, action, view):
    """A second opinion, from an action's name and the mover's view."""
    verb, phase = action.split()[0], view.get("phase")
    return {
        "jack_change_it": lambda: {
            "cards_played": (verb == "play") + ("+" in action),
            "suits_called": verb == "call",
            "draws": verb == "draw" and not view["penalty"],
            "penalties_taken": verb == "draw" and view["penalty"] > 0,
        },
        "traffic": lambda: {
            "cards_played": verb == "play",
            "flips": verb == "flip",
            "draws": verb == "draw",
            "flex_revealed": verb == "reveal",
        },
        "truckin": lambda: {
            "swaps": view["swapped"] == 2,
            "melds": verb == "meld",
            "busts": verb == "bust",
            "cards_lost_at_scales": phase == "truck_scales",
        },
        "trading_poker": lambda: {
            "talks": verb == "ask",
            "offers_made": verb == "propose",
            "offers_accepted": verb == "accept",
            "cards_traded": verb == "give" and view["partner"] is not None,
            "pile_trades": verb == "done",
        },
    }[game]()


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_statistics_count_what_the_records_show(game, tmp_path):
    file = tmp_path / "games.jsonl"
    result = evaluate(game, "heuristic", games=8, statistics=True, record=file, max_steps=1000)
    own, theirs = dict.fromkeys(result.statistics, 0), dict.fromkeys(result.statistics, 0)
    for record in read_records(file):
        for action, table in zip(record.actions, record.replay(), strict=False):
            totals, games = (theirs, 24) if record.agents[table.seat] == "random" else (own, 8)
            for name, count in counted(game, action, table.view()).items():
                totals[name] += count / games
    assert all(own[name] + theirs[name] for name in own)
    assert result.statistics == pytest.approx(own)
    assert result.opponent_statistics == pytest.approx(theirs)
    assert len(str(result).splitlines()) == 1 + len(own)
    plain = replace(result, statistics={}, opponent_statistics={})
    assert plain == evaluate(game, "heuristic", games=8, max_steps=1000)


def test_every_order_is_the_mean_of_the_orders_on_the_same_deals():
    field, options = ["random", "random", "heuristic"], {"statistics": True, "seed": 2}
    result = evaluate("truckin", "heuristic", field, 120, every_order=True, **options)
    parts = [evaluate("truckin", "heuristic", x.opponents, 40, **options) for x in result.orders]
    assert len({each.opponent for each in parts}) == 3
    assert [(x.win_rate, x.interval) for x in result.orders] == [
        (pytest.approx(x.win_rate), pytest.approx(x.interval)) for x in parts
    ]
    assert result.games == 120
    assert result.win_rate == pytest.approx(sum(x.win_rate for x in parts) / 3)
    assert result.statistics["melds"] == pytest.approx(
        sum(x.statistics["melds"] for x in parts) / 3
    )
    assert "over 3 orders, from" in str(result)
    with pytest.raises(ValueError, match="not all the same"):
        evaluate("truckin", "heuristic", "random", every_order=True)
