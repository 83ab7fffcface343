import numpy as np
import pytest

from card_envs.engine.kernels import OUTSIDE
from card_envs.training.ppo import SelfPlayEnv


def test_every_seat_is_paid_for_its_own_win_and_a_stall_pays_what_a_loss_does():
    env = SelfPlayEnv(
        "jack_change_it", 64, 0, rule_sets=[{"players": 2}, {"players": 3}], step_limit=60
    )
    observations, endings = env.reset(), set()
    for _ in range(40):
        actions = env.action_masks().argmax(axis=1)
        tables, seats = [env._batch.table(row) for row in range(64)], env.seats
        for table, observation, seat, action in zip(
            tables, observations, seats, actions, strict=True
        ):
            assert (table.seat, table.observe().tolist()) == (seat, observation.tolist())
            assert len(table.legal_actions()) > 1
            table.play(action)
            while len(table.legal_actions()) == 1:
                table.play(table.legal_actions()[0])
        observations, rewards, dones, infos = env.step(actions)
        assert len(set(map(id, infos))) == 64
        assert dones.tolist() == [table.done for table in tables]
        assert env.shares.tolist() == [[seat in t.winners for seat in range(3)] for t in tables]
        assert rewards.tolist() == [
            seat in t.winners for seat, t in zip(seats, tables, strict=True)
        ]
        endings |= {
            (t.truncated, seat in t.winners)
            for seat, t in zip(seats, tables, strict=True)
            if t.done
        }
    assert endings == {(True, False), (False, True), (False, False)}


def test_opponents_share_the_tables_at_every_table_size():
    opponents = {"self": 5, "ppo": 0, "random": 3, "heuristic": 2}
    sizes = [{"players": 2}, {"players": 4}]
    env = SelfPlayEnv("jack_change_it", 200, 0, opponents=opponents, rule_sets=sizes)
    env.reset()
    for players in (2, 4):
        lineups = env._batch.lineups[env._batch.states["players"] == players, :players]
        assert np.bincount(lineups.max(axis=1) + 1).tolist() == [50, 30, 20]
        assert (lineups == OUTSIDE).sum(axis=1).tolist() == [players] * 50 + [1] * 50
        assert set(lineups[50:].argmin(axis=1)) == set(range(players))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"opponents": "random"}, "opponents is a dict"),
        ({"opponents": {"self": 0}}, "a share above 0"),
        ({"rule_sets": {"joker": True}}, "a list of dicts"),
        ({"count": 1, "rule_sets": [{}, {"joker": True}]}, "need as many tables"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        SelfPlayEnv("traffic", **arguments)


def test_opponents_can_be_set_and_other_keywords_cannot():
    env = SelfPlayEnv("jack_change_it", 8, 0, players=2)
    env.reset()
    env.set_attr("opponents", {"self": 1, "heuristic": 1}, indices=range(4))
    assert env.get_attr("opponents") == ["self"] * 2 + ["heuristic"] * 2 + ["self"] * 4
    env.reset()
    assert (env._batch.lineups != OUTSIDE).sum(axis=1).tolist() == [0, 0, 1, 1, 0, 0, 0, 0]
    env.step(env.action_masks().argmax(axis=1))
    with pytest.raises(AttributeError, match="step_limit is fixed"):
        env.set_attr("step_limit", 10)
