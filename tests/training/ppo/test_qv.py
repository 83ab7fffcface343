import numpy as np
import pytest

from card_envs.training.runs.model import build_model
from card_envs.training.train import Settings, train
from tests.training.conftest import small

QV = "card_envs.training.ppo.qv:QVLearning"


def test_it_explores_by_a_softmax_of_the_leads_at_the_entropys_temperature():
    model = build_model(small(algorithm=QV, entropy=0.05, final_entropy=0.05), {}, 0)
    leads = np.tile(np.array([0, 0.05, 9, 0], np.float32), (6000, 1))
    order = np.tile(np.arange(4, dtype=np.uint16), (6000, 1))
    masks = np.tile(np.array([1, 1, 0, 0], np.int8), (6000, 1))
    seeds = np.random.default_rng(0).integers(2**62, size=6000)
    shares = np.bincount(model.choose(16 * leads, order, masks, seeds)[0], minlength=4) / 6000
    np.testing.assert_allclose(shares, np.array([1, np.e, 0, 0]) / (1 + np.e), atol=0.02)


def test_its_network_is_about_as_sharp_as_its_play_at_the_end_of_the_default_schedule():
    policy = build_model(small(algorithm=QV), {}, 0).policy
    lead = Settings("truckin").final_entropy  # which by then is worth one logit
    assert 0.5 < 16 * lead * policy.logit_scale < 2


@pytest.mark.integration
def test_it_learns_to_beat_random_play(tmp_path):
    shape = {"layers": (64,), "tables": 256, "rollout": 32, "batch": 512, "calibration": 0}
    settings = small(
        "truckin", algorithm=QV, steps=300_000, rules={"routes": 1}, test_games=1000, **shape
    )
    assert train(settings, tmp_path, progress=False).evaluations[0].interval[0] > 0.7
