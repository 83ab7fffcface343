"""A package that declares a game is installed, and plain `card-envs` knows it."""

import json
import shutil
import sys

import pytest

from tests.ecosystem.running import ROOT, run
from tests.processes import finish, output, start

COMMAND = "import sys; from card_envs.cli.main import main; sys.exit(main({!r}.split()))"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder into which pip has installed the package."""
    folder = tmp_path_factory.mktemp("plugin")
    package = shutil.copytree(ROOT / "tests" / "plugin", folder / "package")
    shutil.copy(ROOT / "tests" / "fifth_game.py", package / "high_card" / "rules.py")
    flags = ("--no-index", "--no-deps", "--no-build-isolation", "--target", folder / "site")
    run(sys.executable, "-m", "pip", "install", *flags, package, cwd=folder)
    return folder / "site"


@pytest.mark.integration
def test_the_command_and_its_workers_know_the_game_and_its_heuristic(site):
    line = "evaluate high_card --agent heuristic --players 2 --games 8000 --workers 2 --json"
    result = json.loads(output(COMMAND.format(line), site))
    assert result["agent"] == "heuristic-v1"
    assert result["interval"][0] > 0.52


@pytest.mark.integration
def test_it_has_an_id_a_picture_and_a_symmetry(site):
    code = """
import gymnasium, numpy as np, card_envs
from card_envs.agents.networks.canonicalizer import Canonicalizer

env = gymnasium.make("card_envs/high_card-v0")
env.reset(seed=0)
assert "This trick" in env.unwrapped.table.svg()

def at(hands, low_wins):
    position = {"game": "high_card", "hands": hands, "rules": {"low_wins": low_wins}}
    return card_envs.Table.from_position(position)

tables = at([[1, 2, 9], [3, 4, 5]], False), at([[16, 15, 8], [14, 13, 12]], True)
frames, seen = Canonicalizer.of(tables[0].definition), np.array([t.observe() for t in tables])
chosen = frames.frames(seen)
np.testing.assert_equal(*frames.dense(seen, chosen))
print(*frames.order(chosen)[:, 0])
"""
    assert output(code, site) == "0 15"


def test_broken_plugins_are_named_and_the_other_games_still_work(tmp_path):
    info = tmp_path / "broken-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: broken\nVersion: 1.0\n")
    entries = ["snap-v0 = snap:GAME", "no_version = snap:GAME", "traffic-v0 = snap:GAME"]
    (info / "entry_points.txt").write_text("\n".join(["[card_envs.games]", *entries]))
    (tmp_path / "snap.py").write_text("1 / 0")
    out, errors = finish(start(COMMAND.format("games --json"), tmp_path))
    assert list(json.loads(out)) == ["jack_change_it", "traffic", "truckin", "trading_poker"]
    assert "Can't load snap-v0 from snap:GAME: ZeroDivisionError" in errors
    assert "Ignoring a game of broken: A game's id looks like" in errors
    assert "Ignoring a game of broken: traffic-v0 is taken" in errors
