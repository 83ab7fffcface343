import random
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from card_envs.agents import load_agent
from card_envs.training.evaluate import evaluate
from card_envs.training.evaluation.generators import seeded
from tests import players

GAME = "jack_change_it"


def in_a_closure():
    rng = random.Random(0)
    return lambda _: rng.random()


def in_a_default():
    return lambda _, rng=np.random.RandomState(0): rng.rand()  # noqa: B008


def in_an_argument():
    return partial(lambda box, _: box.rngs[0].random(), SimpleNamespace(rngs=[random.Random()]))


def behind_a_method():
    draw = np.random.default_rng().random
    return lambda _: draw()


def in_pytorch():
    torch = pytest.importorskip("torch")
    own = torch.Generator()
    return lambda _: (torch.rand(1) + torch.rand(1, generator=own)).item()


@pytest.mark.parametrize(
    "make", [in_a_closure, in_a_default, in_an_argument, behind_a_method, in_pytorch]
)
def test_a_generator_follows_the_batchs_seed_wherever_the_agent_keeps_it(make):
    function = make()

    def draw(seed):
        with seeded([load_agent(function, GAME)], seed):
            return function(None)

    assert draw(1) == draw(1) != draw(2)


def test_an_evaluation_leaves_generators_as_it_found_them():
    agent, before = players.Lucky(), random.getstate()
    evaluate(GAME, agent, players.gambler, games=4)
    assert random.getstate() == before
    assert agent.rng.random() == players.Lucky().rng.random()
