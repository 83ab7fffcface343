"""The generator of puzzles, and the search that labels them."""

from itertools import islice

import numpy as np
import pytest

from card_envs.agents import load_agent
from card_envs.training.puzzles import load_puzzles, make_puzzles
from card_envs.training.puzzles.freeze import remade
from card_envs.training.puzzles.making import SEARCH_ROLLOUTS, deal_seeds, matters, search

GAME = "jack_change_it-v0"


def test_the_generator_makes_the_tests_first_puzzle_again():
    frozen, again = load_puzzles(GAME)[0], next(remade(GAME))
    assert (again.seed, again.actions) == (frozen.seed, frozen.actions)
    # Another processor rounds otherwise, which moves all values of a puzzle together.
    ours, theirs = (np.array([*each.values.values()]) for each in (again, frozen))
    assert ours - ours.mean() == pytest.approx(theirs - theirs.mean(), abs=5 * frozen.noise)


def test_values_depend_on_the_seats_knowledge_alone():
    table = load_puzzles(GAME)[0].table()
    other = table.resample(table.seat, 1)
    assert other.position() != table.position()
    expert = load_agent(f"expert:{SEARCH_ROLLOUTS}", GAME)
    values = search(expert, table, 0, range(2))
    assert np.array_equal(values, search(expert, other, 0, range(2)))
    assert not np.array_equal(*values)


def test_a_seed_gives_the_same_puzzles_and_none_of_the_tests_deals():
    puzzles = make_puzzles(GAME, 1, seed=1, rollouts=4000)
    assert puzzles == make_puzzles(GAME, 1, seed=1, rollouts=4000)
    assert puzzles[0].seed != make_puzzles(GAME, 1, seed=2, rollouts=4000)[0].seed
    training = [puzzles[0].seed, *islice(deal_seeds(0, training=True), 100)]
    assert {seed % 2 for seed in training}.isdisjoint(each.seed % 2 for each in load_puzzles())


@pytest.mark.parametrize(
    ("gap", "noise", "kept"), [(0.2, 0.01, True), (0.2, 0.3, False), (0.02, 0.001, False)]
)
def test_a_choice_matters_if_its_lead_is_large_and_beyond_the_noise(gap, noise, kept):
    searches = np.array([[0, gap + noise], [0, gap - noise]] * 4)
    assert matters(searches) == kept


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"count": 0}, "count"), ({"rollouts": 10}, "rollouts"), ({"game": "chess"}, "Unknown game")],
)
def test_bad_arguments_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        make_puzzles(**{"game": GAME, "count": 1} | options)
