import json
import re
import shutil

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from card_envs import Table
from card_envs.agents import Decisions, choose, load_agent
from card_envs.agents.networks.weights import read_tensors
from tests.training.settings.test_settings import anything

GAME = "jack_change_it"


@pytest.fixture(scope="module")
def sample(request):
    return request.config.rootpath / "tests/samples/run-1/weights.safetensors"


def edited(sample, path, tensors=(), metadata=()):
    arrays, about = read_tensors(sample, "weights", 1)
    arrays = {name: a for name, a in (arrays | dict(tensors)).items() if a is not None}
    safetensors.numpy.save_file(
        arrays, path, {"card_envs.weights": json.dumps(about | dict(metadata))}
    )
    return path


@pytest.mark.parametrize(
    ("tensors", "metadata", "cause"),
    [
        ({}, {"game": "traffic-v0"}, "trained for 'traffic-v0', not 'jack_change_it-v0'"),
        ({}, {"game": "jack_change_it-v1"}, "trained for 'jack_change_it-v1'"),
        ({}, {"format": 4}, "Upgrade card-envs"),
        ({"frames.inputs": np.full((6, 252), 999, np.uint16)}, {}, "frames don't fit"),
        ({"frames.actions": np.zeros((6, 58), np.uint16)}, {}, "frames don't fit"),
        ({"frames.inputs": np.zeros((6, 252), np.uint16)}, {}, "frames don't fit"),
        ({}, {"network": "os:system"}, "must be a subclass"),
        ({"policy.1.weights": None}, {}, "policy has 16 outputs instead of 58"),
        ({"value.0.biases": np.full(8, np.nan, np.float32)}, {}, "finite float32"),
    ],
)
def test_weights_that_do_not_fit_are_refused(sample, tmp_path, tensors, metadata, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        load_agent(edited(sample, tmp_path / "w.safetensors", tensors, metadata), GAME)


@pytest.mark.parametrize("length", [0, 5, 100, -1])
def test_a_cut_off_file_is_refused(sample, tmp_path, length):
    (tmp_path / "w.safetensors").write_bytes(sample.read_bytes()[:length])
    with pytest.raises(ValueError, match="is cut off"):
        load_agent(tmp_path / "w.safetensors", GAME)


def test_a_missing_run_an_empty_one_and_a_foreign_file_are_named(tmp_path):
    with pytest.raises(ValueError, match="no run or weights file at 'runs/none'"):
        load_agent("runs/none", GAME)
    with pytest.raises(ValueError, match="There are no weights at"):
        load_agent(tmp_path, GAME)
    safetensors.numpy.save_file({"x": np.zeros(1)}, tmp_path / "weights.safetensors")
    with pytest.raises(ValueError, match="holds no card-envs weights"):
        load_agent(tmp_path, GAME)


def test_a_path_may_have_spaces_and_other_scripts(sample, tmp_path):
    table, copy = Table(GAME, 0), shutil.copy(sample, tmp_path / "mój agent.safetensors")
    moved, original = (load_agent(path, GAME) for path in (str(copy), sample))
    assert np.array_equal(*(agent.assess(Decisions.at(table))[0] for agent in (moved, original)))


@given(st.dictionaries(st.sampled_from(["format", "game", "version", "steps", "recipe"]), anything))
def test_any_metadata_gives_an_agent_or_a_value_error(sample, tmp_path_factory, metadata):
    path = edited(sample, tmp_path_factory.getbasetemp() / "any.safetensors", metadata=metadata)
    try:
        agent = load_agent(path, GAME)
    except ValueError:
        return
    assert choose(agent, Table(GAME, 0)) in Table(GAME, 0).legal_actions()
