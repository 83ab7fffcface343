"""The keywords of a learner's environment as its attributes, which is how trainers set them."""

from typing import Any

import numpy as np

from card_envs.adapters import shared
from card_envs.adapters.learners import Learners
from card_envs.engine.game_batch import Numbers


class HasKeywords:
    """Shows keywords as attributes. Only `opponents` can be set, from each table's next deal on."""

    _learners: Learners
    _keywords: dict[str, Any]

    def _fix_keywords(self, **more: Any) -> None:
        """Refuse changes to the keywords from now on. It is the constructor's last step."""
        self._keywords = self._learners.keywords | more

    def _position_in(self, options: object, *allowed: str) -> Any:
        return shared.position_in(options, (*self._keywords, "opponents"), *allowed)

    def _get_opponents(self, rows: Numbers) -> list[Any]:
        return self._learners.named_opponents(rows)

    def _set_opponents(self, opponents: Any, rows: Numbers) -> None:
        self._learners.set_opponents([opponents], rows)

    def __getattr__(self, name: str) -> Any:
        keywords = vars(self).get("_keywords", {})
        if name == "opponents" and keywords:
            each = self._get_opponents(np.arange(self._learners.count))
            return each[0] if all(one is each[0] for one in each) else each
        if name not in keywords:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return keywords[name]

    def __setattr__(self, name: str, value: Any) -> None:
        keywords = vars(self).get("_keywords", {})
        if name == "opponents":
            self._set_opponents(value, np.arange(self._learners.count))
        elif name == "opponent":  # as `evaluate` spells it
            raise AttributeError("An environment's keyword is opponents, not opponent.")
        elif name not in keywords:
            super().__setattr__(name, value)
        elif value != keywords[name]:
            raise AttributeError(
                f"{name} is fixed when the environment is made, so make another. Only opponents "
                "can be set."
            )
