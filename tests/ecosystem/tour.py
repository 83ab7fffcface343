"""Tries an installed card-envs: `python tour.py GAME PART...`, for the functions below."""

import importlib.util
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo

import card_envs
from card_envs.selfplay import Collector
from card_envs.system.extras import MissingExtra


def base(game):
    env, returns = pettingzoo.make("aec", f"card_envs/{game}-v0", render_mode="ansi"), []
    env.reset(seed=0)
    print(env.render())
    for _ in env.agent_iter():
        seen, reward, terminated, _, _ = env.last()
        returns += [reward] * terminated
        env.step(None if terminated else seen["action_mask"].argmax())
    assert max(returns) == 1
    assert env.unwrapped.table.svg().startswith("<svg")

    _, info = (one := gymnasium.make(f"card_envs/{game}-v0", on_illegal="raise")).reset(seed=0)
    assert one.step(info["action_mask"].argmax())[0] in one.observation_space

    envs = gymnasium.make_vec(f"card_envs/{game}-v0", 8, opponents="heuristic", on_illegal="raise")
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    _, infos = envs.reset(seed=0)
    for _ in range(100):
        infos = envs.step(infos["action_mask"].argmax(axis=1))[-1]
    assert max(envs.return_queue) == 1

    collector = Collector(card_envs.Tables(game, 8, seed=0))
    rollout = collector.collect(lambda _, masks: (masks.argmax(axis=1), *np.zeros((2, 8))), 300)
    assert rollout.returns.max() == 1


def no_extras(game):
    assert importlib.util.find_spec("torch") is None
    for extra, feature in {"train": train, "render": render, "openspiel": openspiel}.items():
        refusal = ""
        try:
            feature(game)
        except MissingExtra as error:
            refusal = str(error)
        assert f".[{extra}]" in refusal


def train(game):
    assert card_envs.vec_env(game, 2).reset().any()


def render(game):
    assert card_envs.Table(game, seed=0).pixels().std() > 10
    env = card_envs.env(game, render_mode="human")
    env.reset(seed=0)
    env.close()


def openspiel(game):
    state = card_envs.openspiel_game(game).new_initial_state()
    while not state.is_terminal():
        state = state.child(state.legal_actions()[0])
    assert max(state.returns()) == 1
    assert state.information_state_string(0) != state.information_state_string(1)


def tournament(game):
    from card_envs.training.tournament import tournament

    tournament(game, ["random", "heuristic"], 200, out="tournament", players=2)
    assert list(Path("tournament").glob("*.png"))


def data(game):
    from card_envs.cli.main import main
    from card_envs.records import to_frame

    for out in "games.jsonl", "games.parquet":
        assert not main(f"collect {game} --agent random --games 2 --out {out}".split())
    assert len(to_frame("games.jsonl")) > 2


def report(game):
    from card_envs.cli.main import main

    for run in (runs := ["random", "heuristic", "ppo"]):
        line = f"score {run} --only {game} --size tiny --tracks main --name one --out scores/{run}"
        assert not main(line.split())
    assert not main(["report", *(f"scores/{run}" for run in runs), "--out", "report.png"])
    assert Path("report.png").exists()


def onnx(game):
    from card_envs.cli.main import main
    from card_envs.training.evaluate import evaluate

    assert not main(f"export {game} --agent ppo --out ppo.onnx".split())
    assert evaluate(game, "ppo.onnx", "random", 400, players=2).interval[0] > 0.5


def notebook(game):
    from card_envs.showing import ReplayWidget

    assert ReplayWidget(card_envs.Table(game, seed=0)).get_state()["_esm"]


if __name__ == "__main__":
    assert Path(card_envs.__file__).is_relative_to(sys.prefix), card_envs.__file__
    for part in sys.argv[2:]:
        globals()[part](sys.argv[1])
