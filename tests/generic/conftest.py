import pytest


@pytest.fixture(autouse=True)
def _five_games(fifth_game):
    """Whatever holds for the four games must hold for one that is added from outside."""
