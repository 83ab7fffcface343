import numpy as np
import pytest

from card_envs.training.evaluation import ratings
from card_envs.training.evaluation.intervals import (
    difference_interval,
    duplicate_gain,
    rate_interval,
    student_interval,
)


def duplicate_deals(rng, rate, deals, seats, repeats=2000):
    """Wins with that true rate, where a deal's luck is shared by some of its rotations."""
    shape = repeats, deals, seats
    luck = np.where(rng.random(shape) < 0.6, rng.random((repeats, deals, 1)), rng.random(shape))
    return luck < rate


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize(("deals", "seats"), [(50, 2), (500, 2), (100, 4)])
@pytest.mark.parametrize("rate", [0.05, 0.25, 0.5, 0.9])
def test_a_rates_interval_covers_93_to_97_percent(rate, deals, seats):
    wins = duplicate_deals(np.random.default_rng(0), rate, deals, seats)
    assert 0.93 <= coverage(map(rate_interval, wins.mean(axis=2)), rate) <= 0.97


@pytest.mark.parametrize("deals", [100, 500])
@pytest.mark.parametrize("gap", [0, 0.1])
def test_a_differences_interval_covers_93_to_97_percent(gap, deals):
    first, second = (
        duplicate_deals(np.random.default_rng(n), 0.5 + gap * n, deals, 2) for n in (1, 0)
    )
    differences = first.mean(axis=2) - second.mean(axis=2)
    assert 0.93 <= coverage(map(difference_interval, differences), gap) <= 0.97


def rare_sweeps(won, lost, repeats):
    """An agent's shares of 300 deals against a near copy: so many, on average, are not split."""
    chances = [won / 300, lost / 300, 1 - (won + lost) / 300]
    shares = np.random.default_rng(0).choice([1, 0, 0.5], (repeats, 300), p=chances)
    return shares, 0.5 + (won - lost) / 600


@pytest.mark.parametrize(("won", "lost"), [(3.2, 0), (7, 0), (0, 12), (5, 1), (20, 15)])
def test_intervals_cover_for_two_nearly_identical_agents(won, lost):
    shares, truth = rare_sweeps(won, lost, 2000)
    assert coverage(map(rate_interval, shares), truth) >= 0.94
    assert coverage(map(difference_interval, 2 * shares - 1), 2 * truth - 1) >= 0.94
    assert np.mean([high - low for low, high in map(rate_interval, shares)]) < 0.05


def test_ratings_cover_for_two_nearly_identical_agents(monkeypatch):
    def fit(wins):  # what choix finds for two, in a thousandth of the time
        edge = 200 * np.log10((wins[0, 1] + 0.5) / (wins[1, 0] + 0.5))
        return [edge, -edge]

    def interval(seed, shares):
        wins = 2 * np.array([[0 * shares, shares], [1 - shares, 0 * shares]]).transpose(2, 0, 1)
        return next(each for each in ratings.rate("ab", wins, seed) if each.agent == "a").interval

    monkeypatch.setattr(ratings, "_fit", fit)
    monkeypatch.setattr(ratings, "_RESAMPLES", 200)
    shares, truth = rare_sweeps(2, 0, 200)
    edge = 200 * np.log10(truth / (1 - truth))
    assert coverage(map(interval, range(200), shares), edge) >= 0.94


def test_an_interval_over_three_seeds_covers_93_to_97_percent():
    pytest.importorskip("scipy")
    rates = np.random.default_rng(0).normal(0.6, 0.01, (2000, 3)).tolist()
    intervals = [student_interval(runs, [(x - 0.002, x + 0.002) for x in runs]) for runs in rates]
    assert 0.93 <= coverage(intervals, 0.6) <= 0.97


def test_intervals_stay_sensible_where_nothing_varies():
    assert rate_interval(np.zeros(100)) == pytest.approx((0, 0.037), abs=1e-3)
    assert rate_interval(np.ones(100)) == pytest.approx((0.963, 1), abs=1e-3)
    assert rate_interval(np.ones(1)) == pytest.approx((0.207, 1), abs=1e-3)
    assert difference_interval(np.zeros(100)) == pytest.approx((-0.038, 0.038), abs=1e-3)
    assert difference_interval(np.ones(1)) == (-1, 1)


def test_duplicates_gain_only_what_the_deals_decide():
    rng = np.random.default_rng(0)
    tosses, first_seat_wins = rng.random((40_000, 2)) < 0.5, rng.random((40_000, 1)) < 0.5
    decided = np.hstack([first_seat_wins, ~first_seat_wins])
    half = np.where(np.arange(40_000)[:, None] % 2, tosses, decided)
    gains = [duplicate_gain(shares.astype(float)) for shares in (tosses, half, decided)]
    assert gains == [pytest.approx(1, abs=0.03), pytest.approx(2, abs=0.06), None]
