import json
import shutil
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest

from card_envs.agents import load_agent
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.text import TextAgent
from card_envs.training.evaluate import Stopped, evaluate
from card_envs.training.score import Score, score
from card_envs.training.suite.entries import default_size, held_out_among
from card_envs.training.suite.protocol import GAMES, HELD_OUT, SIZES, SUITES, table_sizes
from card_envs.training.suite.scoring import Scoring
from tests.players import Counting, Fragile
from tests.training.suite.made_up import made_up

GAME, SAMPLES = "jack_change_it", Path(__file__).parents[2] / "samples"
TINY = f"--only {GAME} --size tiny --tracks main"
PINNED = {"cards-v1": SAMPLES / "score-1.json", "cards-v2": SAMPLES / "score-cards-v2.json"}


def held_out(suite):
    setups = (each for each in SUITES[suite].setups if each.track == HELD_OUT)
    return sorted({(each.game, name) for each in setups for name in each.opponents})


STYLES = held_out("cards-v1")


@pytest.mark.parametrize("suite", SUITES)
def test_each_suite_is_frozen_and_its_stored_result_opens(suite):
    stored, now = Score.load(PINNED[suite]), score("heuristic-v1", "tiny", suite=suite)
    assert (stored.suite, now.suite) == (suite, suite)
    assert tuple(cell.setup for cell in stored.cells) == SUITES[suite].setups
    pairs = list(zip(stored.cells, now.cells, strict=True))
    moved = [(then, cell) for then, cell in pairs if cell.win_rate != pytest.approx(then.win_rate)]
    assert len(moved) <= 1  # another processor's rounding may turn one game among networks
    for then, cell in moved:
        assert any(isinstance(load_agent(name, cell.game), NetworkAgent) for name in cell.opponents)
        assert abs(cell.win_rate - then.win_rate) * cell.games < 1.01
    text = json.loads(PINNED[suite].read_text())
    assert [stored.score, *stored.interval] == pytest.approx([text["score"], *text["interval"]])


@pytest.mark.parametrize(
    ("game", "size", "orders"), [(GAMES[0], "tiny", 6), (GAMES[3], "quick", 30)]
)
def test_a_mixed_table_plays_every_order_of_its_seats_equally_often(game, size, orders):
    def met(suite):
        scoring = Scoring("", {game: load_agent("random", game)}, suite, ["main"], size, 0)
        lineups = scoring.matches[4].seatings(range(scoring.deals[4]))
        return Counter(tuple(np.roll(each, -each.argmin())) for each in np.concatenate(lineups))

    assert list(met("cards-v2").values()) == [SIZES[size] // orders] * orders
    assert len(met("cards-v1")) == 1


@pytest.mark.parametrize("game", GAMES)
def test_the_opponent_to_beat_is_the_games_ppo(game):
    beaten = [each for each in SUITES["cards-v2"].setups if each.game == game][1]
    assert set(beaten.opponents) == {load_agent("ppo", game).name}


@pytest.mark.parametrize(("game", "name"), held_out("cards-v2"))
def test_each_held_out_network_finishes_its_games_and_has_not_met_the_others(game, name):
    for players in table_sizes(game):
        assert evaluate(game, name, name, 24 * players, players=players).truncated_rate < 0.05
    assert not held_out_among([load_agent(name, game)], SUITES["cards-v2"])


@pytest.mark.parametrize(
    ("met", "barred"),
    [
        ("greedy-v1", "cards-v1"),
        ("PPO-Sibling", "cards-v2"),
        ("qv-learning-v1:greedy", "cards-v2"),
        ("expert-v2:9@ppo-exploiter-v1", "cards-v2"),
        ("ppo-v3", None),
    ],
)
def test_each_suite_holds_out_its_own_agents(met, barred):
    agent = Counting()
    agent.provenance = {"met": [met]}
    for name, suite in SUITES.items():
        assert held_out_among([agent], suite) == (met if name == barred else "")


def test_a_score_resumes_in_its_own_suite_and_no_report_mixes_two(cli):
    first = cli(f"score random heuristic {TINY} --suite Cards-V1 --out s")[1]
    assert "cards-v1" in first
    assert cli(f"score random heuristic {TINY} --out s --resume")[1] == first
    assert "suite" in cli(f"score random heuristic {TINY} --suite cards-v2 --out s --resume")[2][-1]
    assert "cards-v2" in cli(f"score random {TINY} --out t")[1]
    status, _, (error,) = cli("report s t")
    assert status == 2
    assert "cards-v1" in error


def test_cells_make_the_score_as_the_manual_says():
    result = score({GAME: "random", "truckin": "heuristic"}, "tiny")
    main = [cell for cell in result.cells if cell.track == "main"]
    assert [cell.score for cell in main] == [cell.win_rate * cell.players for cell in main]
    games = [fmean(cell.score for cell in main[start : start + 5]) for start in (0, 5)]
    assert [each.score for each in result.games.values()] == pytest.approx(games)
    assert result.score == pytest.approx(fmean(games))
    assert list(result.tracks) == ["main", "rules", "held-out"]
    assert main[5].score == 1  # the heuristic among its own kind


def test_a_part_has_the_cells_of_the_whole_and_never_prints_as_it(cli):
    whole = Score.load(PINNED["cards-v2"])
    status, out, _ = cli("score heuristic --only truckin --size tiny --json")
    result = json.loads(out)
    assert (status, result["complete"], whole.complete) == (0, False, True)
    found = result["tracks"]["held-out"]["score"]
    assert found == pytest.approx(whole.by_game("held-out")["truckin-v0"].score)
    verdict = cli("score truckin=heuristic --size tiny --tracks main")[1].splitlines()[-1]
    assert verdict.startswith("Partial score of heuristic-v1")
    assert "1 of its 4 games" in verdict
    assert str(whole).splitlines()[-1].startswith("Score of heuristic-v1")


@pytest.mark.parametrize(("size", "strength"), [("quick", 1.1), ("tiny", 1.0), ("small", 0.3)])
def test_the_interval_covers_in_93_to_97_percent_of_repeats(size, strength):
    rng = np.random.default_rng(0)
    intervals = [made_up("", strength, rng, size).interval for _ in range(1000)]
    assert 0.93 <= fmean(low <= strength <= high for low, high in intervals) <= 0.97


def test_an_agent_that_never_wins_has_an_interval_all_the_same():
    low, high = made_up("", 0, np.random.default_rng(0), "tiny").interval
    assert low == 0 < high < 0.05


@pytest.mark.parametrize(("game", "style"), STYLES)
def test_each_held_out_style_beats_random_play_in_a_way_of_its_own(game, style):
    players = table_sizes(game)[0]
    result = evaluate(game, style, games=2000 if players == 2 else 200, players=players)
    assert result.interval[0] > 1.15 * result.fair_share
    others = ["heuristic-v1", *(name for each, name in STYLES if each == game)]
    lengths = {evaluate(game, name, name, 40, players=players).mean_steps for name in others}
    assert len(lengths) == len(others)


def test_the_loner_never_trades_and_only_trading_poker_has_one():
    counts = evaluate("trading_poker", "loner", "heuristic", 40, statistics=True).statistics
    assert counts["pile_trades"] > counts["cards_traded"] == counts["talks"] == 0
    with pytest.raises(ValueError, match="traffic has no loner agent"):
        load_agent("loner", "traffic")


def test_slow_agents_play_a_smaller_size():
    agents = load_agent("ppo", GAME), load_agent("search", GAME), TextAgent(str)
    assert [default_size(agents[: n + 1]) for n in range(3)] == ["full", "small", "tiny"]


def test_a_failure_keeps_the_finished_games_and_resumes(tmp_path):
    def play(agent, **options):
        return score({GAME: "random", "traffic": agent}, "tiny", tracks="main", **options)

    with pytest.raises(Stopped, match="worn out") as stop:
        play(Fragile(100), out=tmp_path)
    assert list(stop.value.partial.games) == ["jack_change_it-v0"]
    assert not (tmp_path / "score.json").exists()
    with pytest.raises(ValueError, match="already holds a score"):
        play(Fragile(), out=tmp_path)
    with pytest.raises(ValueError, match="is of a score with agents"):
        play("random", out=tmp_path, resume=True)
    resumed = play(Fragile(240), out=tmp_path, resume=True)
    assert resumed == play(Fragile(240)) == Score.load(tmp_path)


@pytest.mark.integration
def test_workers_give_the_same_score():
    assert score(Counting(), "tiny", only=GAME, workers=2) == score(Counting(), "tiny", only=GAME)


def test_several_agents_for_a_game_are_runs_of_one_method(cli):
    for seed in 1, 2:
        shutil.copytree(SAMPLES / f"run-{seed}", f"{GAME}-{seed}")
    line = (
        f"score {{game}}-1 {{game}}-2 --only {GAME} --size tiny --tracks main --name mine --out s"
    )
    result = json.loads(cli(f"{line} --json")[1])
    assert result["score"] == pytest.approx(fmean(run["score"] for run in result["runs"]))
    assert result["iqm"]["interval"][0] <= result["iqm"]["score"] <= result["iqm"]["interval"][1]
    assert cli(f"{line} --resume")[1] == cli("report s")[1]


def test_agents_that_share_no_name_get_a_row_each(cli):
    methods = json.loads(cli(f"score random heuristic {TINY} --json")[1])["methods"]
    assert {each["name"]: each["score"] for each in methods} == {
        name: score(name, "tiny", only=GAME).score for name in ("random", "heuristic-v1")
    }


def test_a_folder_takes_the_place_of_no_opponent_and_of_no_label(cli):
    before = cli(f"score heuristic {TINY}")[1]
    for name in "ppo-v3", "heuristic-v1":
        shutil.copytree(SAMPLES / "run-2", name)
    assert cli(f"score heuristic {TINY}")[1] == before
    methods = json.loads(cli(f"score ppo-v3 ./ppo-v3 {TINY} --json")[1])["methods"]
    assert [each["name"] for each in methods] == ["ppo-v3", "./ppo-v3"]
    assert methods[0]["score"] > methods[1]["score"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("random heuristic greedy", "cautious random"),
        ("random heuristic", "cautious"),
        ("cautious", "random heuristic"),
    ],
)
def test_overwriting_is_asked_for_and_leaves_nothing_of_what_was_there(cli, first, second):
    cli(f"score {first} {TINY} --out s")
    for journal in Path("s").rglob("progress.jsonl"):
        journal.unlink()
    before = cli("report s")[1]
    assert "already holds a score" in cli(f"score {second} {TINY} --out s")[2][0]
    assert cli(f"score {second} nobody {TINY} --out s --overwrite")[0] == 2
    assert cli("report s")[1] == before
    cli(f"score {second} {TINY} --out s --overwrite")
    names = [each["name"] for each in json.loads(cli("report s --json")[1])["methods"]]
    assert [name.removesuffix("-v1") for name in names] == second.split()


def test_a_part_of_the_runs_does_not_resume_beside_the_others(cli):
    cli(f"score random heuristic greedy {TINY} --out s")
    assert "holds 3 runs" in cli(f"score random heuristic {TINY} --out s --resume")[2][0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{SAMPLES}/run-1", "was trained for 'jack_change_it-v0', not 'traffic-v0'"),
        ("trafic=random", "traffic"),
        ("traffic=random --only truckin", "No agent is given for truckin-v0"),
        ("random traffic=ppo traffic=heuristic", "the same number of agents"),
        ("random random", "named twice"),
        ("random --tracks main,other", "track"),
        ("random --quick --size tiny", "not allowed with"),
        ("dmc dmc-v1", "named twice"),
        ("random --resume", "no score to resume"),
        ("random --overwrite", "no score to overwrite"),
        ("random traffic=ppo --only truckin", "'ppo' has no game to play"),
        ("random traffic=ppo --only traffic", "'random' has no game to play"),
        ("high_card=random", "The suite has no game high_card"),
        ("random --suite cards-v9", "cards-v2"),
    ],
)
def test_a_mistake_is_refused_before_any_play(cli, fifth_game, line, cause):
    status, out, (error,) = cli(f"score {line}")
    assert (status, out) == (2, "")
    assert cause in error


def test_every_game_has_a_small_and_a_large_table():
    assert [table_sizes(game) for game in GAMES] == [(2, 4), (2, 4), (2, 4), (4, 6)]
