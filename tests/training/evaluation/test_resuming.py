"""A score and a tournament resume only with the agents that began them, to the same result."""

import importlib
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from card_envs import Table
from card_envs.agents import load_agent
from card_envs.training.evaluation import ratings, standings
from card_envs.training.evaluation.identity import signature
from card_envs.training.score import score
from card_envs.training.tournament import tournament
from tests import players

GAME, SAMPLES = "jack_change_it", Path(__file__).parents[2] / "samples"
MINE = """
from pathlib import Path

def policy(observation):
    legal = observation["action_mask"].nonzero()[0]
    if len(legal) > 50:
        return "never"
    return legal[int(Path("weights").read_text())]
"""


@pytest.fixture(params=["score", "tournament"])
def play(request, tmp_path, monkeypatch):
    monkeypatch.setattr(ratings, "_RESAMPLES", 5)
    monkeypatch.delitem(standings.RESULT_FILES, "results.png")
    out = {"out": tmp_path / "out"}
    if request.param == "score":
        return lambda agent, **more: score(agent, "tiny", only=GAME, tracks="main", **out, **more)
    return lambda agent, **more: tournament(GAME, ["random", agent], 40, players=2, **out, **more)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes the module `mine` and its weights, for a new process as it were."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(source=MINE, weights="0"):
        Path("mine.py").write_text(source)
        Path("weights").write_text(weights)
        sys.modules.pop("mine", None)
        importlib.invalidate_caches()

    write()
    yield write
    sys.modules.pop("mine", None)


def stop_early(folder, batches=3):
    journal = folder / "out" / "progress.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[: 1 + batches]))
    return journal


@pytest.mark.parametrize("change", [{"source": MINE.replace("50", "40")}, {"weights": "-1"}])
def test_a_changed_agent_is_refused_and_nothing_is_lost(play, write, tmp_path, change):
    whole = play("mine:policy")
    before = stop_early(tmp_path).read_bytes()
    write(**change)
    with pytest.raises(ValueError, match="'mine:policy' has changed since"):
        play("mine:policy", resume=True)
    assert (tmp_path / "out" / "progress.jsonl").read_bytes() == before
    write(f"# a remark changes nothing\n{MINE}")
    assert play("mine:policy", resume=True) == whole


def test_a_signature_follows_the_source_and_the_play(write):
    def now():
        return signature(load_agent("mine:policy", GAME), GAME, Table(GAME).rules)

    signatures = [now()]
    for change in {}, {"source": MINE.replace("50", "40")}, {"weights": "-1"}:
        write(**change)
        signatures.append(now())
    assert [signatures.index(each) for each in signatures] == [0, 0, 2, 3]


@pytest.mark.parametrize("kind", [players.Lucky, players.Restless])
def test_an_agent_with_luck_or_state_of_its_own_resumes_to_the_same_result(play, tmp_path, kind):
    whole = play(kind())
    stop_early(tmp_path)
    assert play(kind(), resume=True) == whole


def test_an_agent_that_never_plays_alike_still_resumes(play, tmp_path, caplog):
    def erratic(observation):
        legal = np.flatnonzero(observation["action_mask"])
        return legal[os.urandom(1)[0] % len(legal)]

    play(erratic)
    before = stop_early(tmp_path).read_text()
    play(erratic, resume=True)
    after = (tmp_path / "out" / "progress.jsonl").read_text()
    assert after.startswith(before)
    assert after != before
    assert "never plays alike twice" in caplog.text


def stored(sample, folder):
    (folder / "progress.jsonl").write_bytes((SAMPLES / "progress-1" / sample).read_bytes())
    return {"size": "small", "only": GAME, "tracks": "main", "out": folder, "resume": True}


def test_a_score_of_format_1_resumes_in_other_batches_but_not_with_another_agent(tmp_path):
    def lowest(observation):
        return np.flatnonzero(observation["action_mask"])[-1]

    options = stored("lowest.jsonl", tmp_path)
    with pytest.raises(ValueError, match="plays the same deals differently"):
        score(lowest, **options)
    whole = score(players.lowest, "small", suite="cards-v1", only=GAME, tracks="main")
    assert score(players.lowest, **options) == whole


def test_a_score_of_format_1_resumes_though_its_agents_luck_was_not_seeded(tmp_path):
    assert score(players.Lucky(), **stored("lucky.jsonl", tmp_path)).cells[0].games == 240
    kept = (SAMPLES / "progress-1" / "lucky.jsonl").read_text()
    assert (tmp_path / "progress.jsonl").read_text().startswith(kept)
