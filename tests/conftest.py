import os

import gymnasium
import pettingzoo
import pytest
from hypothesis import settings

import card_envs
from card_envs.engine import registry

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # windows open on no screen
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")

# The same examples on every run, and no deadline, since any example may have to compile.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def register_game():
    """`card_envs.register_game`, undone after the test."""
    books = (
        registry._sources,
        registry._latest,
        registry._games,
        pettingzoo.aec_registry,
        gymnasium.registry,
    )
    before = [dict(book) for book in books]
    yield card_envs.register_game
    for book, entries in zip(books, before, strict=True):
        book.clear()
        book.update(entries)


@pytest.fixture
def fifth_game(register_game):
    """The name of a tiny game that the package knows nothing of."""
    register_game("high_card-v0", "tests.fifth_game:GAME")
    return "high_card"
