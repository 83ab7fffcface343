"""A plain function as an agent."""

from collections.abc import Callable
from typing import Any

from card_envs.engine.decisions import Decisions, FailedAt


class FunctionAgent:
    """Calls a function on one PettingZoo observation at a time. It returns a number or a name."""

    batch_games = 128  # Python is slow, and small batches share out evenly among workers

    def __init__(self, function: Callable[[dict[str, Any]], Any], name: str | None = None) -> None:
        self._function = function
        self.name = name or str(getattr(function, "__name__", type(function).__name__))

    def act(self, decisions: Decisions) -> list[int]:
        """The function's action for each row."""
        actions = []
        for row, mask in enumerate(decisions.masks):
            try:
                seen = {"observation": decisions.observations[row], "action_mask": mask}
                actions.append(decisions.definition.action_number(self._function(seen)))
            except Exception as error:
                raise FailedAt(row) from error
        return actions
