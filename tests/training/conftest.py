import pytest

from card_envs.training.ppo import Ranks
from card_envs.training.ppo.runtime import limited_threads
from card_envs.training.runs.cast import Cast
from card_envs.training.runs.judging import Judge
from card_envs.training.train import Settings, train

SMALL = {
    "players": (2,),
    "steps": 2048,
    "tables": 64,
    "rollout": 8,
    "batch": 64,
    "layers": (16,),
    "value_layers": (8,),
    "evaluations": 2,
    "snapshots": 2,
    "evaluation_games": 40,
    "test_games": 40,
}


def small(game="jack_change_it", **changes):
    return Settings(game, **SMALL | changes)


def judge_of(settings, ranks=None):
    return Judge(settings, "run", Cast(settings, {}, str), ranks or Ranks())


def flags(**changes):
    """The small settings, as the command line takes them."""
    return [
        f"--{name.replace('_', '-')}={','.join(map(str, value)) if type(value) is tuple else value}"
        for name, value in (SMALL | changes).items()
    ]


@pytest.fixture(autouse=True)
def one_thread():
    """Tests run side by side, and PyTorch's threads spin while they wait for each other."""
    with limited_threads(1):
        yield


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    return train(small(), tmp_path_factory.mktemp("run"), progress=False)
