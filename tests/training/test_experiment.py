"""From a file of methods to the tables."""

import json
from pathlib import Path

import pytest

from card_envs.training.experiment import experiment
from card_envs.training.score import score
from card_envs.training.train import Settings

GAME = "jack_change_it"
SHARED = """\
tables = 32
rollout = 8
layers = [8]
opponents = { self = 1, random = 1 }
evaluations = 1
evaluation_games = 2
"""
METHODS = SHARED + '[baseline]\n["long memory, $1"]\nhistory = 2\n'
BRIEF = {"only": GAME, "size": "tiny", "tracks": "main"}


@pytest.fixture
def methods(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("methods.toml").write_text(METHODS)
    return Path("methods.toml")


def test_one_command_trains_scores_and_writes_and_then_resumes(methods, cli):
    line = f"experiment {methods} --out out --seeds 2 --only {GAME} --size tiny --tracks main"
    status, out, _ = cli(f"{line} --budgets 512 1k --json")
    assert status == 0
    run = Path("out/long-memory-1/1k/seed-1", GAME)
    stored = Settings.of_run(run)
    assert (stored.history, stored.steps, stored.seed, stored.players) == (2, 1000, 1, (2, 4))
    table = json.loads(Path("out/table-1k.json").read_text())
    assert table == json.loads(out)["1000"]
    assert [each["name"] for each in table["methods"]] == ["baseline", "long memory, $1"]
    alone = score(run, "tiny", only=GAME, tracks="main")
    assert table["methods"][1]["runs"][1]["score"] == alone.score
    assert {"scores.png", "table-512.tex", "table-1k.md"} <= {f.name for f in Path("out").iterdir()}

    assert "--resume" in cli(f"{line} --budgets 512")[2][0]
    written = (run / "weights.safetensors").stat().st_mtime_ns
    methods.write_text(METHODS + "[third]\nentropy = 0.5\n")
    more = experiment(methods, "out", 2, [1000], resume=True, **BRIEF).reports[1000]
    assert more.as_dict()["methods"][1]["score"] == table["methods"][1]["score"]
    assert (len(more.methods), (run / "weights.safetensors").stat().st_mtime_ns) == (3, written)

    for change in "history = 3", "history = 2\ntemperature = 2":
        methods.write_text(METHODS.replace("history = 2", change))
        with pytest.raises(ValueError, match="long memory"):
            experiment(methods, "out", 2, [1000], resume=True, **BRIEF)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[a]\n[b]\nentorpy = 1", "method 'b'.*'entropy'"),
        ("[a]\n[b]\nsteps = 1", "sets steps"),
        ("[a]\n[b]\nepsilon = 0.5", "no effect"),
        ("[a]\n[b]\nalgorithm = 'tests.training.test_own_method:Averaged'", "Leave out the mean"),
        ("[a]\n[b]\nopponents = {nobody = 1}", "nobody"),
        ("[a]\n[A]", "capitals"),
        ("['..']", "letters"),
        ("", "Each method is a table"),
    ],
)
def test_every_method_is_checked_before_any_work(text, message, methods):
    methods.write_text(SHARED + text)
    with pytest.raises(ValueError, match=message):
        experiment(methods, "out", **BRIEF)
    assert not Path("out").exists()
