"""Finding a game by name. A game's code is imported only when it is first asked for."""

import importlib
import logging
import re

from card_envs.engine.checks import shown, unknown
from card_envs.engine.definition import faults
from card_envs.engine.game import Game

_ID = re.compile(r"([a-z][a-z0-9_]*)-v(0|[1-9]\d{0,5})")
_sources: dict[str, str] = {}  # an id's "module:attribute"
_latest: dict[str, int] = {}  # a name's highest version
_games: dict[str, Game] = {}


def register(game_id: str, source: str) -> None:
    """Note where a game is found, without importing it."""
    match = _ID.fullmatch(game_id) if isinstance(game_id, str) else None
    if not match:
        raise ValueError(f"A game's id looks like 'my_game-v0', not {shown(game_id)}.")
    if not isinstance(source, str) or not re.fullmatch(r"\w[\w.]*:\w+", source):
        raise ValueError(f"A game's source looks like 'my_module:GAME', not {shown(source)}.")
    if _sources.setdefault(game_id, source) != source:
        raise ValueError(f"{game_id} is taken by {_sources[game_id]}. Use another name or version.")
    _latest[match[1]] = max(int(match[2]), _latest.get(match[1], 0))


def game_names() -> tuple[str, ...]:
    """The names of all registered games."""
    return tuple(_latest)


def working_games() -> list[str]:
    """The names of the games that load. Each of the others gets a warning."""
    names = []
    for name in game_names():
        try:
            names.append(find_game(name).name)
        except ValueError as error:
            logging.getLogger("card_envs.games").warning("%s", error)
    return names


def find_game(name: object) -> Game:
    """The game `traffic` (its latest version), `traffic-v0` or `card_envs/traffic-v0`."""
    game_id = name.strip().lower().removeprefix("card_envs/") if isinstance(name, str) else ""
    if game_id in _latest:
        game_id = f"{game_id}-v{_latest[game_id]}"
    if game_id not in _games:
        if game_id not in _sources:
            raise ValueError(unknown("game", name, _sources if _ID.fullmatch(game_id) else _latest))
        _games[game_id] = _load(game_id)
    return _games[game_id]


def _load(game_id: str) -> Game:
    module, attribute = _sources[game_id].split(":")
    try:
        game = getattr(importlib.import_module(module), attribute, None)
    except Exception as error:
        cause = error if isinstance(error, ImportError) else f"{type(error).__name__}: {error}"
        raise ValueError(f"Can't load {game_id} from {_sources[game_id]}: {cause}") from error
    if not isinstance(game, Game) or game.id != game_id:
        raise ValueError(f"{_sources[game_id]} must be the Game {game_id}, not {shown(game)}.")
    if fault := next(faults(game), None):
        raise ValueError(f"{game_id} {fault}.")
    return game


class GameRef:
    """A game as objects store it: it pickles as a name, and another process finds it again."""

    __slots__ = ("game",)

    def __init__(self, name: object, source: str | None = None) -> None:
        if source is not None:
            register(str(name), source)
        self.game = find_game(name)

    def __reduce__(self) -> tuple[object, ...]:
        source = _sources[self.game.id]
        return GameRef, (self.game.id, None if source.startswith("card_envs.") else source)
