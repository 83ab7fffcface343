"""The arrays that a vector environment gives on request, beside its observations."""

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from card_envs.adapters import shared
from card_envs.adapters.learners import Learners
from card_envs.engine.game_batch import GameBatch, Numbers
from card_envs.engine.moves import Events, checked_length


class BatchArrays:
    """Gives fresh arrays, of the moment of the latest observations."""

    _learners: Learners
    _masks: NDArray[np.int8] | None

    def _dealt(self) -> GameBatch:
        if self._masks is None:
            raise shared.NeedsReset(shared.NEEDS_RESET)
        return self._learners.batch.games

    @property
    def seats(self) -> Numbers:
        """The learner's seat at each table."""
        return self._learners.seats.copy()

    def hands(self) -> NDArray[np.int8]:
        """Every seat's cards, as `Tables.hands` gives them."""
        return self._dealt().hands()

    def state(self) -> NDArray[Any]:
        """Every seat's observation, as `Tables.state` gives them."""
        return self._dealt().state().astype(self._learners.dtype, copy=False)

    def events(self, length: SupportsIndex) -> Events:
        """The last moves as each learner saw them, as `Tables.events` gives them."""
        rows = np.arange(self._learners.count)
        return self._dealt().events(rows, self._learners.seats, checked_length(length))
