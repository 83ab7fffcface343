"""The compile cache never runs the wrong code, and its absence is no obstacle.

Each test compiles from nothing, in processes of its own. The games are as small as can be.
"""

import os
import shutil

import pytest

from tests.processes import ROOT, finish, output, start

pytestmark = [pytest.mark.integration, pytest.mark.usefixtures("fifth_game")]

COIN = """
from dataclasses import replace
import numpy as np
from card_envs.authoring import *
from {name}_helper import face

@compiled
def deal(state):
    state["face"] = face(state)

@compiled
def deal_the_other_way(state):
    state["face"] = -face(state)

@compiled
def allow_actions(state):
    allow(state, 0)

@compiled
def nothing(state, number, out=None):
    pass

GAME = Game(
    name="{name}", version=0, title="Coin", summary="", actions=("look",),
    options=(players_option(2, 4), RANDOM_START, STEP_LIMIT),
    state=state_type(1, ("face", np.int64), ("spare", np.int8, (2,)), ("beyond", np.int64)),
    layout=Layout(Segment("nothing", {{}}, 1, "")),
    deal=deal, allow_actions=allow_actions, apply=nothing, observe=nothing, resample=nothing,
    hands=lambda state: [], view=None, describe=None, read_position=None,
    write_position=lambda state: {{"face": int(state["face"])}},
)
NEXT = replace(GAME, version=1, deal=deal_the_other_way)
"""
HELPER = """
from card_envs.authoring import compiled
from constants import SIDES

@compiled
def face(state):
    return {face}
"""
DEAL = """
import logging, card_envs
logging.basicConfig(level=logging.INFO)
for game in {games}:
    name, version = game.split("-v")
    card_envs.register_game(game, name + (":NEXT" if int(version) else ":GAME"))
    try:
        print(card_envs.Table(game, 0).position()["face"], end=" ")
    except IndexError:
        print("IndexError")
"""


@pytest.fixture
def coins(tmp_path):
    return Coins(tmp_path)


class Coins:
    """Games whose deal shows a face, which comes from a file in another folder."""

    def __init__(self, folder):
        self.folder, self.cache, self.elsewhere = folder, folder / "cache", folder / "elsewhere"
        self.elsewhere.mkdir()
        self.change_sides(2)

    def change_sides(self, sides):
        (self.elsewhere / "constants.py").write_text(f"SIDES = {sides}")

    def write(self, name, face):
        (self.folder / f"{name}.py").write_text(COIN.format(name=name))
        self.change_helper(name, face)

    def change_helper(self, name, face):
        (self.elsewhere / f"{name}_helper.py").write_text(HELPER.format(face=face))

    def start(self, *games, first="", **variables):
        usual = {
            "NUMBA_CACHE_DIR": self.cache,
            "NUMBA_BOUNDSCHECK": 0,
            "PYTHONDONTWRITEBYTECODE": 1,
        }
        return start(
            first + DEAL.format(games=games), self.folder, self.elsewhere, **usual | variables
        )

    def deal(self, *games, **variables):
        """The faces, and whether anything was compiled."""
        out, err = finish(self.start(*games, **variables))
        return out, "Compiling" in err


def test_a_change_in_a_helper_or_a_constant_from_another_folder_is_noticed(coins):
    coins.write("coin", 1)
    assert coins.deal("coin-v0") == ("1", True)
    coins.change_helper("coin", "SIDES")
    assert coins.deal("coin-v0") == ("2", True)
    coins.change_sides(3)
    assert coins.deal("coin-v0") == ("3", True)


def test_a_file_that_changes_after_its_import_does_not_spoil_the_cache(coins):
    coins.write("coin", 1)
    helper = str(coins.elsewhere / "coin_helper.py")
    edit = f"import coin, pathlib; pathlib.Path({helper!r}).write_text({HELPER.format(face=2)!r})"
    assert coins.deal("coin-v0", first=edit) == ("1", True)
    assert coins.deal("coin-v0") == ("2", True)


def test_games_and_versions_compiled_apart_keep_their_own_rules_in_one_process(coins):
    coins.write("heads", 1)
    coins.write("tails", 2)
    games = ("heads-v0", "heads-v1", "tails-v0")
    assert [coins.deal(game) for game in games] == [("1", True), ("-1", True), ("2", True)]
    assert coins.deal(*games) == ("1 -1 2", False)
    assert coins.deal(*reversed(games)) == ("2 -1 1", False)


def test_bounds_checks_are_on_even_after_a_run_without_them(coins):
    coins.write("coin", 'state["spare"][state["players"]]')  # still inside the record
    assert coins.deal("coin-v0") == ("0", True)
    assert coins.deal("coin-v0", NUMBA_BOUNDSCHECK=1) == ("IndexError", True)
    assert coins.deal("coin-v0") == ("0", False)


def test_eight_processes_share_a_cold_cache(coins):
    coins.write("heads", 1)
    coins.write("tails", 2)
    processes = [coins.start(game) for game in ("heads-v0", "tails-v0") * 4]
    assert [finish(process)[0] for process in processes] == ["1", "2"] * 4
    assert coins.deal("heads-v0", "tails-v0")[0] == "1 2"


def test_with_no_folder_to_write_to_it_compiles_each_time(coins):
    """A file where each cache folder would be stops even the superuser."""
    package = coins.folder / "card_envs"
    shutil.copytree(ROOT / "card_envs", package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder, _, _ in list(os.walk(package)):
        (package / folder / "__pycache__").touch()
    coins.cache.touch()
    coins.write("coin", 1)
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), coins.cache)
    for _ in range(2):
        assert coins.deal("coin-v0", **nowhere) == ("1", True)
    assert not list(coins.folder.rglob("*.nbi"))


def test_a_first_command_compiles_one_game_and_says_so(tmp_path):
    code = """
import sys
from card_envs.training.cli import main
sys.exit(main(["evaluate", "jack_change_it", "--agent", "random", "--games", "8", "--json"]))
"""
    (first, cold), (second, warm) = (finish(start(code, NUMBA_CACHE_DIR=tmp_path)) for _ in "12")
    assert "Compiling jack_change_it" in cold
    assert "Compiling" not in first + warm
    assert first == second
    cached = " ".join(file.name for file in tmp_path.rglob("*.nbi"))
    assert "jack_change_it" in cached
    assert not any(other in cached for other in ("traffic", "truckin", "trading_poker"))


def test_batches_and_resampling_stay_within_bounds():
    """`card-envs soak` does the same for the kernels that agents play through."""
    code = """
import card_envs
from tests.cases import CASES
card_envs.register_game("high_card-v0", "tests.fifth_game:GAME")
for case in CASES:
    tables = card_envs.Tables(case.game, 32, seed=0, threads=2, **case.within(500))
    for step in range(600):
        tables.step(tables.random_actions())
        tables.table(step % 32).resample(step % case.players, seed=step)
print(tables.state().shape[0])
"""
    assert output(code, NUMBA_BOUNDSCHECK=1) == "32"
