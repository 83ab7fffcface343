import csv
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from card_envs.agents import loading
from card_envs.agents.heuristics.agent import HeuristicAgent
from card_envs.training.evaluate import Stopped, evaluate
from card_envs.training.evaluation import ratings
from card_envs.training.evaluation.matches import Played
from card_envs.training.tournament import tournament
from tests import players

GAME = "jack_change_it"
SAMPLES = Path(__file__).parents[1] / "samples" / "tournament"


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(ratings, "_RESAMPLES", 60)


@pytest.mark.parametrize("seats", [2, 3])
def test_each_cell_is_an_evaluation_on_the_common_deals(seats):
    agents = ["random", "heuristic", players.lowest]
    result = tournament(GAME, agents, games=600, seed=3, players=seats)
    for row, column in np.ndindex(3, 3):
        expected = evaluate(GAME, agents[row], agents[column], 600, 3, players=seats)
        assert result.matrix[row][column] == (None if row == column else expected)
    best, second, _ = result.ratings
    assert best.agent == "heuristic-v1"
    assert best.interval[0] > second.rating
    assert sum(each.rating for each in result.ratings) == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(("agents", "seats"), [(2, 3), (3, 4), (6, 4)])
def test_ratings_recover_known_strengths(agents, seats):
    truth, rng = np.linspace(200, -200, agents), np.random.default_rng(0)
    seatings = np.tile(ratings.mixed_lineups(agents, seats, 0), (8, 1, 1))
    winner = (truth[seatings] * np.log(10) / 400 + rng.gumbel(size=seatings.shape)).argmax(axis=2)
    wins = ratings.wins_by_block(seatings, Played((1 << winner).astype(np.uint8), winner), agents)
    found = ratings.rate(list("abcdef"[:agents]), wins, 0)
    assert [each.rating for each in found] == pytest.approx(truth, abs=12)
    assert all(2 < each.interval[1] - each.interval[0] < 30 for each in found)


@pytest.mark.parametrize("won", [0, 10**6])
def test_ratings_stay_finite_when_one_or_nobody_wins(won):
    first, second = ratings.rate(["a", "b"], np.array([[[0.0, won], [0, 0]]]), 0)
    assert first.rating == -second.rating == pytest.approx(200 * np.log10(2 * won + 1), abs=0.1)


@pytest.mark.parametrize("error", [KeyboardInterrupt, KeyError])
def test_a_stopped_tournament_resumes_to_the_same_result(tmp_path, error):
    def play(agent, **more):
        return tournament(GAME, ["heuristic", agent], games=200, players=2, **more)

    with pytest.raises((KeyboardInterrupt, Stopped)) as caught:
        play(players.Fragile(130, error), out=tmp_path)
    if error is KeyError:
        assert caught.value.partial.matrix[0][1].games == 120
    journal = tmp_path / "progress.jsonl"
    journal.write_bytes(journal.read_bytes()[:-9])  # as a power cut leaves it
    with pytest.raises(ValueError, match="--resume"):
        play(players.Fragile(), out=tmp_path)
    with pytest.raises(ValueError, match="seed = 0, not 1"):
        play(players.Fragile(), out=tmp_path, resume=True, seed=1)
    mended = players.Fragile(1000)
    assert play(mended, out=tmp_path, resume=True) == play(players.Fragile(1000))
    assert mended.started == 100 + 80  # the rest, and the first batches again


def test_the_sample_of_format_1_resumes(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tests.bench.players", players)  # as the sample names it
    shutil.copy(SAMPLES / "progress.jsonl", tmp_path)
    line = f"tournament {GAME} random tests.bench.players:lowest --players 3 --games 30"
    status, out, _ = cli(f"{line} --out . --resume --json")
    stored = json.loads((SAMPLES / "results.json").read_text())
    assert status == 0
    assert json.loads(out).keys() >= stored.keys()
    assert json.loads(out)["matrix"][0][1]["win_rate"] == stored["matrix"][0][1]["win_rate"]


def test_the_sample_of_format_2_resumes(tmp_path):
    sample = shutil.copytree(SAMPLES.with_name("tournament-2"), tmp_path / "cup")
    stored = json.loads((sample / "results.json").read_text())
    result = tournament(GAME, stored["agents"], 30, players=2, out=sample, resume=True)
    assert [x.average for x in result.nash_averages] == [
        x["average"] for x in stored["nash_averages"]
    ]


def test_a_stored_tournament_keeps_its_baselines_when_newer_ones_take_their_names(
    cli, tmp_path, monkeypatch
):
    sample = SAMPLES.with_name("tournament-baselines")
    *lines, _ = (sample / "progress.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "progress.jsonl").write_text("".join(lines))
    newer = players.Counting()
    newer.name = "heuristic-v99"
    names, usual = {"heuristic": newer, "heuristic-v1": HeuristicAgent(GAME)}, loading._from_name
    monkeypatch.setattr(loading, "_from_name", lambda *args: names.get(args[0]) or usual(*args))
    line = f"tournament {GAME} random heuristic ppo --players 2 --games 30 --out . --resume --json"
    resumed, stored = json.loads(cli(line)[1]), json.loads((sample / "results.json").read_text())
    assert resumed["agents"] == stored["agents"] == ["random", "heuristic-v1", "ppo-v1"]
    assert [each["rating"] for each in resumed["ratings"]] == [
        pytest.approx(each["rating"], abs=0.01) for each in stored["ratings"]
    ]


def test_an_agent_that_changed_under_its_name_is_refused(tmp_path, caplog):
    def play(fingerprint, **more):
        agent = players.Counting()
        agent.fingerprint = fingerprint
        return tournament(GAME, ["random", agent], 2, players=2, out=tmp_path, **more)

    result, journal = play("old"), tmp_path / "progress.jsonl"
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(ValueError, match="'Counting' has changed since"):
        play("new", resume=True)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    journal.write_text(journal.read_text().replace('"fingerprints": [null, "old"], ', ""))
    assert play("old", resume=True) == result
    assert "does not tell whether 'Counting' has changed" in caplog.text


def test_the_command_writes_every_form(cli, tmp_path):
    status, out, _ = cli(f"tournament {GAME} random heuristic random --games 200 --out cup")
    stored = json.loads((tmp_path / "cup" / "results.json").read_text())
    assert status == 0
    assert stored["agents"] == ["random #1", "heuristic-v1", "random #3"]
    assert (stored["game"], stored["seed"], stored["rules"]["players"]) == (f"{GAME}-v0", 0, 4)
    assert f"{stored['matrix'][1][0]['win_rate']:.1%}" in out
    assert (tmp_path / "cup" / "results.png").read_bytes().startswith(b"\x89PNG")
    rows = list(csv.DictReader((tmp_path / "cup" / "results.csv").read_text().splitlines()))
    assert [row["measure"] for row in rows] == ["win_rate"] * 6 + ["rating"] * 3 + [
        "nash_average",
        "nash_weight",
    ] * 3
    assert float(rows[0]["value"]) == stored["matrix"][0][1]["win_rate"]


def test_results_without_their_progress_are_not_replaced_unasked(cli, tmp_path):
    (tmp_path / "results.json").write_text("{}")
    line = f"tournament {GAME} random heuristic --games 4"
    assert "already holds a tournament" in cli(f"{line} --out .")[2][0]
    assert "no tournament to overwrite" in cli(f"{line} --overwrite")[2][0]
    assert (tmp_path / "results.json").read_text() == "{}"


def test_names_stay_text(tmp_path):
    agents = [players.Counting() for _ in range(4)]
    for agent, name in zip(agents, ["=1+1", " @A1", "-[/b]$\\x$", "\t+\x1b[2J"], strict=True):
        agent.name = name
    result = tournament(GAME, agents, games=2, players=2, max_steps=20, out=tmp_path)
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))
    assert {row["agent"] for row in rows} == {"'=1+1", "' @A1", "'-[/b]$\\x$", "\\t+\\x1b[2J"}
    assert "-[/b]$" in str(result)
    assert "\x1b" not in str(result)
