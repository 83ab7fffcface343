"""A researcher's own algorithm, memory, reward and seating, through the trainer."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import card_envs
from card_envs.agents import Decisions, choose, load_agent
from card_envs.agents.expert.determinization import continued
from card_envs.agents.loading import load_network
from card_envs.agents.networks.canonicalizer import Canonicalizer, card_orders
from card_envs.agents.networks.history import with_events
from card_envs.engine.agent_batch import AgentBatch
from card_envs.engine.registry import GameRef, find_game
from card_envs.records import Record, to_frame
from card_envs.training.evaluate import evaluate
from card_envs.training.export import export
from card_envs.training.ppo import SelfPlayEnv, SelfPlayPPO
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.score import score
from card_envs.training.sweep import sweep
from card_envs.training.train import Settings, train
from examples.guess_hands import GuessHands
from tests.training import conftest

GAME, GUESS = "truckin", "examples.guess_hands:GuessHands"
GRU = "examples.history_gru:HistoryGRU"
SMALL = conftest.SMALL | {"evaluations": 1, "evaluation_games": 2, "test_games": 2}


def run(folder, game=GAME, resume=False, **changes):
    settings = Settings(game, **SMALL | changes)
    return train(settings, folder, resume=resume, progress=False).folder


def first_layer(folder, game=GAME):
    return load_network(folder, game).policy[0][0]


def for_melds(step):
    melds = np.char.startswith(step.action_names, "meld")[step.actions]
    step.rewards[np.arange(len(melds)), step.seats] += 100 * melds
    return step.rewards


class Averaged(SelfPlayPPO):
    def auxiliary_loss(self, batch, features):
        return features.mean()


def test_an_algorithm_differs_from_ppo_in_its_loss_alone(tmp_path):
    def own(weight):
        return run(tmp_path / str(weight), algorithm=GUESS, algorithm_kwargs={"weight": weight})

    plain = first_layer(run(tmp_path / "plain"))
    assert np.allclose(first_layer(own(0)), plain, atol=1e-5)
    assert not np.allclose(first_layer(own(5)), plain, atol=1e-3)


def test_its_layers_and_their_moments_are_resumed_and_its_run_is_an_ordinary_one(tmp_path):
    def stored():
        return Checkpoint.load(tmp_path / "run" / "checkpoint.safetensors", GAME)

    folder, before = run(tmp_path / "run", algorithm=GUESS), stored()
    run(folder, resume=True, algorithm=GUESS, steps=2560)
    after, steps = stored(), "auxiliary.weight.step"
    assert after.optimiser[steps] > before.optimiser[steps] > 0
    assert 0 < np.abs(after.auxiliary["weight"] - before.auxiliary["weight"]).max() < 0.02

    export(GAME, folder, tmp_path / "it.onnx")
    run(tmp_path / "next", init=str(folder), algorithm=GUESS)
    table = card_envs.Table(GAME, seed=0, players=2)
    for agent in tmp_path / "it.onnx", f"expert:4@{folder}":
        assert choose(agent, table) in table.legal_actions()


def test_a_sweep_varies_its_arguments(tmp_path):
    settings = Settings(GAME, algorithm=GUESS, **SMALL)
    sweep(settings, tmp_path, 1, {"algorithm_kwargs": [{"weight": 1}, {"weight": 9}]})
    assert not np.array_equal(*(first_layer(tmp_path / f"choice-{n}-seed-0") for n in (1, 2)))


def test_its_model_is_saved_with_its_layers_and_plays_as_an_agent(tmp_path):
    model = GuessHands("MlpPolicy", SelfPlayEnv(GAME, 16, history=2), weight=3).learn(256)
    model.save(tmp_path / "model.zip")
    loaded = GuessHands.load(tmp_path / "model.zip", env=SelfPlayEnv(GAME, 16, history=2))
    assert torch.equal(loaded.auxiliary.weight, model.auxiliary.weight)
    assert loaded.learn(256).weight == 3
    live, saved = (evaluate(GAME, each, games=8) for each in (model, tmp_path / "model.zip"))
    assert live.mean_steps == saved.mean_steps


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"algorithm": "a2c"}, "ppo, dmc or module:Class"),
        ({"algorithm": "nowhere:Mine"}, "Can't import the algorithm"),
        ({"algorithm": "pathlib:Path"}, "subclass of SelfPlayPPO"),
        ({"algorithm": GUESS, "algorithm_kwargs": {"wieght": 1}}, "'weight'"),
        ({"algorithm_kwargs": {"weight": 1}}, "an algorithm of your own"),
        ({"algorithm": f"{__name__}:Averaged"}, "Leave out the mean"),
        ({"reward": "nowhere"}, "module:name"),
        ({"reward": "math:pi"}, "a function of a Transition"),
        ({"lineup": ("self", "ppo")}, "needs players = 3"),
        ({"lineup": ("ppo",), "opponents": {"random": 1}}, "one of the two"),
        ({"history": 65}, "history"),
    ],
)
def test_a_mistake_is_named(changes, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        run(tmp_path, **changes)


def test_a_run_is_not_resumed_with_other_code(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    file = tmp_path / "my_pay.py"
    file.write_text("def pay(step):\n    return step.rewards\n")
    run(tmp_path / "run", reward="my_pay:pay")
    file.write_text("def pay(step):\n    return -step.rewards - 1\n")
    with pytest.raises(ValueError, match="reward my_pay:pay has changed"):
        run(tmp_path / "run", resume=True, reward="my_pay:pay", steps=4096)


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_hands_are_in_the_frame_of_the_networks_inputs(game):
    """The deciding seat's own hand is among its inputs too, so there the two must agree."""
    seen = []

    class Looking(SelfPlayPPO):
        needs_hands = True

        def auxiliary_loss(self, batch, features):
            seen.append(batch)
            return features.sum(1) * 0

    sizes = [{"players": players} for players in (4, 5)]
    policy = Looking("MlpPolicy", SelfPlayEnv(game, 32, 0, rule_sets=sizes)).learn(512).policy
    frames, (batch,) = Canonicalizer.of(policy.game), seen
    chosen = frames.frames(batch.observations)
    hand = frames.dense(batch.observations, chosen)[:, policy.input_space.segments["hand"]]
    assert len(set(chosen)) > 3
    assert np.array_equal(batch.hands[:, 0].reshape(len(hand), -1, hand.shape[1]).sum(1), hand)
    assert set(batch.hands[:, 4].sum(1).gt(0).tolist()) == {False, True}


def test_hands_are_refused_where_a_symmetry_does_not_name_the_cards():
    game = replace(find_game(GAME), cards=("x", "y"))
    with pytest.raises(ValueError, match="no words for its cards"):
        card_orders(game, True)
    assert card_orders(game, False).tolist() == [[0, 1]]


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_events_are_relabelled_as_the_actions_are(game):
    tables, found = card_envs.Tables(game, 64, seed=0), find_game(game)
    for _ in range(9):
        tables.step(tables.random_actions())
    frames, events = Canonicalizer.of(found, history=12), tables.events(12)
    seen = with_events(found, tables.observations, events)
    chosen, seats = frames.frames(seen), max(found.player_counts)
    inputs = frames.dense(seen, chosen)[:, found.layout.size :].reshape(64, 12, -1)
    assert np.array_equal(inputs.sum(2), 2 * (events[..., 0] >= 0))
    for row, place in np.argwhere(events[..., 0] >= 0):
        mover, output = np.flatnonzero(inputs[row, place]) - (0, seats)
        name = frames.order(chosen)[row, output] if output < len(found.actions) else output
        assert [mover, name] == events[row, place].tolist()


@pytest.mark.parametrize("network", ["", pytest.param(GRU, marks=pytest.mark.integration)])
def test_a_network_with_a_history_plays_the_same_in_every_form(network, tmp_path):
    folder = run(tmp_path / "run", history=3, network=network, players=(2, 4))
    export(GAME, folder, tmp_path / "it.onnx")
    table, agent = card_envs.Table(GAME, seed=0), load_agent(folder, GAME)
    for _ in range(12):
        table.play(choose(agent, table, seed=0))
    chances, _ = agent.assess(Decisions.at(table))
    exported = load_agent(tmp_path / "it.onnx", GAME).assess(Decisions.at(table))
    assert np.allclose(exported[0], chances, atol=1e-4)
    forgetful = card_envs.Table.from_position(table.position())
    seen = [agent.arrays(Decisions.at(each))[0] for each in (table, forgetful)]
    assert not np.array_equal(*(agent.network.logits(each)[0] for each in seen))

    table.play(action := choose(f"expert:4@{folder}", table))
    last = to_frame([Record.of(table)], agent).iloc[-1]
    assert last["probability"] == pytest.approx(chances[0, action], abs=1e-5)
    assert evaluate(GAME, folder, folder, games=4).games == 4
    assert Settings(GAME, init=str(folder)).history == 3


def test_a_rollout_of_the_search_remembers_what_was_public_before_it():
    game, length = "trading_poker", 6
    tables, rows = card_envs.Tables(game, 64, seed=1), np.arange(64)
    for _ in range(30):
        tables.step(tables.random_actions())
    past, witnesses = tables.events(length), tables.seats.copy()
    worlds = AgentBatch(GameRef(game), [tables.checked_rules], 64, [])
    worlds.states[:] = tables.games.states
    hidden = tables.event_names.index("give")
    for played in range(1, length + 2):
        worlds.play(rows, actions := tables.random_actions())
        tables.step(actions)
        expected, earlier = tables.events(length), np.arange(length) < length - played
        unseen = earlier & (tables.seats != witnesses)[:, None] & (expected[..., 1] < 52)
        expected[unseen, 1] = hidden
        assert np.array_equal(continued(past, witnesses, worlds.decisions(rows)), expected)


def test_a_reward_before_the_end_is_learnt_from(tmp_path):
    plain, paid = run(tmp_path / "plain"), run(tmp_path / "paid", reward=f"{__name__}:for_melds")
    assert not np.array_equal(first_layer(plain), first_layer(paid))


def test_so_is_one_that_a_subclass_adds():
    class Generous(SelfPlayEnv):
        def step_wait(self):
            observations, rewards, *rest = super().step_wait()
            return observations, rewards + 100, *rest

    model = SelfPlayPPO("MlpPolicy", Generous(GAME, 8, seed=0)).learn(128)
    assert model.rollout_buffer.returns.min() > 99


def test_a_lineup_gives_the_learner_two_seats_opposite_each_other(tmp_path):
    seen = []

    def look(step):
        seen.append(step)
        return step.rewards

    env = SelfPlayEnv(GAME, 16, 0, opponents=["random", "self", "heuristic"], reward=look)
    SelfPlayPPO("MlpPolicy", env).learn(256)
    for step in seen:
        assert (step.learners[:, :2] == step.learners[:, 2:]).all()
        assert (step.learners.sum(1) == 2).all()
        assert step.learners[np.arange(16), step.seats].all()
    folder = run(tmp_path, players=4, lineup=("random", "self", "heuristic"))
    assert load_agent(folder, GAME).provenance["met"] == ["heuristic-v1", "random"]


def test_an_evaluation_gives_each_seats_result():
    result = evaluate(GAME, "random", ["random", "heuristic", "random"], games=400, routes=1)
    assert [each.agent for each in result.others] == ["random", "heuristic-v1", "random"]
    assert result.others[1].interval[0] > max(result.others[at].interval[1] for at in (0, 2))
    assert result.win_rate + sum(each.win_rate for each in result.others) == pytest.approx(1)
    assert "2 to its left: heuristic-v1 wins" in str(result)


@pytest.mark.integration
def test_a_score_tells_the_training_and_has_no_held_out_track_after_a_held_out_agent(tmp_path):
    def scored(agent):
        return score(agent, "tiny", only=GAME, tracks=["held-out"])

    clean = scored(run(tmp_path / "clean", imitation=0.5, opponents={"self": 1, "random": 1}))
    told = {"steps": 2048, "opponents": ["self", "random"], "teacher": "heuristic", "init": ""}
    assert told.items() <= clean.cells[0].training.items()
    assert list(clean.tracks) == ["main", "held-out"]

    met = run(tmp_path / "met", opponents={"ppo-sibling": 1})
    export(GAME, met, tmp_path / "met.onnx")
    model = SelfPlayPPO("MlpPolicy", SelfPlayEnv(GAME, 8, opponents={"qv-learning": 1})).learn(1)
    model.save(tmp_path / "model.zip")
    for agent in (
        *(met, tmp_path / "met.onnx", model, tmp_path / "model.zip"),
        run(tmp_path / "child", init=str(met)),
        run(tmp_path / "rival", opponents={str(met): 1}),
        run(tmp_path / "judged", judge="ppo-exploiter-v1"),
    ):
        assert list(scored(agent).tracks) == ["main"]
