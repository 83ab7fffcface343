"""A name with a version plays as it did when it was released."""

import pytest

import card_envs
from card_envs.agents import load_agent
from card_envs.agents.baselines import NAMES
from tests.agents.playthroughs import PINNED, playthrough, read


@pytest.mark.parametrize(("version", "game"), PINNED)
def test_a_versioned_agent_plays_its_stored_games(version, game):
    stored = read(version, game)
    changed = [
        f"- {then}\n+ {now}"
        for then, now in zip(stored, playthrough(version, game, stored), strict=True)
        if now[:2] != then[:2] or now.numbers != pytest.approx(then.numbers, abs=2e-4)
    ]
    # The expert draws thousands of moves for a decision, so rounding may tip one in a file.
    assert len(changed) <= version.startswith("expert"), "\n".join(changed)


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_the_latest_version_of_every_baseline_is_stored(game):
    names = set(NAMES) - {"random"} - ({"loner"} if game != "trading_poker" else set())
    latest = {(load_agent(name, game).name.partition(":")[0], game) for name in names}
    assert latest <= set(PINNED)
