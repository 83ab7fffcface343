"""Shaping, and a reward function of one's own, in each place that takes them."""

import gymnasium
import numpy as np
import pytest

import card_envs
from card_envs.agents import choose, load_agent
from card_envs.selfplay import Collector

GAME = "jack_change_it"


def lowest(observations, masks):
    return masks.argmax(axis=1), np.zeros(len(masks)), np.zeros(len(masks))


def one_each(step):
    """Every seat gets 1 for each decision of seat 0."""
    return np.zeros_like(step.rewards) + (step.seats == 0)[:, None]


def test_shaping_pays_the_growth_of_the_lead_and_then_the_result():
    env = card_envs.gym_env(GAME, players=2, shaping=2)

    def lead():
        hands = env.table.position()["hands"]
        return 0.2 * (len(hands[1 - env.seat]) - len(hands[env.seat]))

    env.reset(seed=3)
    over, paid = False, set()
    while not over:
        before = lead()
        _, reward, won, cut, _ = env.step(env.action_masks().argmax())
        assert reward == pytest.approx(
            2 * (lead() - before) + env.table.returns[env.seat] + 0.8 * won, abs=1e-5
        )
        over, paid = won or cut, paid | {round(reward, 3)}
    assert len(paid) > 2


def test_shaping_pays_for_winning_a_round_though_the_new_deal_sets_progress_back():
    env = card_envs.gym_env("trading_poker", "ppo-v2", shaping=0.1, target_points=20)
    agent, paid = load_agent("ppo-v2", "trading_poker"), {}
    env.reset(seed=0)
    while len(paid) < 2:
        before = env.table.position()["points"]
        _, reward, won, cut, _ = env.step(choose(agent, env.table, env.table.steps))
        assert not won
        assert not cut
        if (after := env.table.position()["points"]) != before:
            paid[after[env.seat] > before[env.seat]] = reward
    assert paid[True] > 0.1 > 0.01 > paid[False] > -0.04


@pytest.mark.parametrize(("shaping", "patience"), [(1, 25), (2, 25), (0.5, 50)])
def test_shaping_cuts_off_a_game_without_progress_and_deals_again(shaping, patience):
    def passes(seen):
        return "pass"

    envs = card_envs.vec_env("trading_poker", 2, passes, seed=0, shaping=shaping)
    envs.reset()
    actions = np.full(2, card_envs.Table("trading_poker").action_names.index("pass"))
    steps = [envs.step(actions) for _ in range(2 * patience + 2)]
    assert [at for at, step in enumerate(steps) if step[2].all()] == [patience, 2 * patience + 1]
    assert steps[-1][3][0]["TimeLimit.truncated"]


def test_a_vector_environment_pays_the_learners_seat_and_sums_it_for_the_monitor():
    envs = card_envs.vec_env(GAME, 8, seed=0, seat=0, reward=one_each)
    envs.reset()
    episodes = []
    for _ in range(60):
        _, rewards, _, infos = envs.step(envs.action_masks().argmax(axis=1))
        assert (rewards == 1).all()
        episodes += [info["episode"] for info in infos if info]
    assert episodes
    assert all(each["r"] == each["l"] for each in episodes)
    envs = gymnasium.make_vec(f"card_envs/{GAME}-v0", 2, seat=0, reward=one_each)
    assert envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(axis=1))[1].tolist() == [1, 1]


@pytest.mark.parametrize("steps", [1, 5, 60])
def test_a_collector_pays_each_decision_all_up_to_its_seats_next_across_rollouts(steps):
    seen = []

    def noted(step):
        seen.append(step)
        return one_each(step)

    collector = Collector(card_envs.Tables(GAME, 1, seed=0), gae_lambda=0, reward=noted)
    rollouts = [collector.collect(lowest, steps) for _ in range(240 // steps)]
    seats, ends = ([getattr(each, name)[0] for each in seen] for name in ("seats", "terminated"))
    assert any(ends)
    for seat in range(4):
        expected = []
        for at in np.flatnonzero(np.equal(seats, seat)):
            stops = [n for n in range(at + 1, 241) if ends[n - 1] or seats[n : n + 1] == [seat]]
            expected += [seats[at : stops[0]].count(0)] if stops else []
        assert np.concatenate([r.returns[r.seats == seat] for r in rollouts]).tolist() == expected


@pytest.mark.parametrize(
    ("reward", "message"),
    [
        (lambda step: step.rewards[:, 0], r"shape \(3, 4\), not \(3,\)"),
        (lambda step: step.rewards * np.nan, "finite, not nan for seat 0 of table 0"),
        (lambda step: None, "shape"),
        (lambda step: "much", "must return numbers"),
    ],
)
def test_a_wrong_answer_is_refused_by_name(reward, message):
    with pytest.raises(ValueError, match=f"reward .*{message}|{message}"):
        Collector(card_envs.Tables(GAME, 3, seed=0), reward=reward).collect(lowest, 1)
    envs = card_envs.vec_env(GAME, 3, reward=reward)
    envs.reset()
    with pytest.raises(ValueError, match=message):
        envs.step(envs.action_masks().argmax(axis=1))
