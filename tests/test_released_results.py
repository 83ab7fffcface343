"""The same seeds give the same games as in the release that made the stored hashes.

The second sample has the runs that are meant for training, which have had deals of their own since.
"""

import json
from pathlib import Path

import pytest

from tests.seeded import RUNS, outcome

SAMPLES = Path(__file__).parent / "samples"
FIRST, SECOND = (json.loads((SAMPLES / f"seeded-{n}.json").read_text()) for n in (1, 2))
RELEASED = {game: FIRST[game] | SECOND[game] for game in FIRST}


@pytest.mark.parametrize("game", RELEASED)
def test_seeded_runs_come_out_as_released(game):
    assert {run: outcome(game, run) for run in RUNS} == RELEASED[game]
