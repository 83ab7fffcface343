"""The arrays that rollouts and samples carry only if they are asked for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.engine.checks import flag
from card_envs.engine.game_batch import GameBatch, Numbers
from card_envs.engine.moves import Events, checked_length


class OnRequest:
    """They are no fields, so that unpacking and iterating give the same with and without them."""

    events: Events | None = None
    """The last moves as the deciding seat saw them, as `Tables.events` gives them."""
    hands: NDArray[np.int8] | None = None
    """Every seat's cards, as `Tables.hands` gives them."""
    state: NDArray[np.int8] | None = None
    """Every seat's observation, as `Tables.state` gives them."""


@dataclass(frozen=True)
class Request:
    events: int
    hands: bool
    state: bool

    @classmethod
    def checked(cls, events: object, hands: object, state: object) -> "Request":
        return cls(checked_length(events, "events", 0), flag("hands", hands), flag("state", state))

    def arrays(self, games: GameBatch, seats: Numbers) -> dict[str, NDArray[Any]]:
        """For the decision that waits at each table."""
        arrays: dict[str, NDArray[Any]] = {}
        if self.events:
            arrays["events"] = games.events(np.arange(len(seats)), seats, self.events)
        if self.hands:
            arrays["hands"] = games.hands()
        if self.state:
            arrays["state"] = games.state()
        return arrays
