"""The Gymnasium environment from text to text."""

import string
from typing import Any

import gymnasium

from card_envs.adapters import shared
from card_envs.adapters.single import LearnerEnv
from card_envs.agents.text.prompts import Prompter, as_text
from card_envs.agents.text.replies import read_move
from card_envs.engine.checks import IllegalMove
from card_envs.engine.table import Table

_SAMPLE_LENGTH = 16


class AnyText(gymnasium.Space[str]):
    """The space of all strings. Gymnasium's `Text` has an alphabet, which no model keeps to."""

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        """A few random letters."""
        return "".join(self.np_random.choice(list(string.ascii_letters), _SAMPLE_LENGTH))

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyText)

    def __hash__(self) -> int:
        return hash(AnyText)

    def __repr__(self) -> str:
        return "AnyText()"


class TextEnv(gymnasium.Env[str, str]):
    """One language model among opponents. Make one with `card_envs.text_env`."""

    metadata = LearnerEnv.metadata

    def __init__(self, env: LearnerEnv, prompter: Prompter) -> None:
        self._env, self._prompter, self.render_mode = env, prompter, env.render_mode
        self.observation_space, self.action_space = AnyText(), AnyText()
        self._live, self._complaint = False, ""

    @property
    def table(self) -> Table:
        """A copy of the game in progress, hidden cards included."""
        return self._env.table

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Deal, or start from `options["position"]`, and return the first prompt."""
        self._env.reset(seed=seed, options=options)
        self._np_random, self._np_random_seed = self._env.np_random, self._env.np_random_seed
        self._live, self._complaint = True, ""
        return self._observe()

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Play the move in a reply. An unusable one is asked again, and a second one forfeits."""
        if not self._live:
            raise shared.NeedsReset(shared.NEEDS_RESET)
        try:
            move = read_move(self.table, action)
        except IllegalMove as error:
            ended, cut = bool(self._complaint), False
            reward, self._complaint = shared.FORFEIT if ended else 0.0, str(error)
        else:
            self._live, self._complaint = False, ""  # should an opponent raise
            _, reward, ended, cut, _ = self._env.step(move)
        self._live = not (ended or cut)
        text, info = self._observe()
        return text, reward, ended, cut, info

    def _observe(self) -> tuple[str, dict[str, Any]]:
        table, seat = self.table, self._env.seat
        ending = [{"role": "user", "content": table.text(seat)}]
        chat = self._prompter.messages(table, self._complaint) if self._live else ending
        legal = [table.action_names[action] for action in table.legal_actions()] * self._live
        info = {"messages": chat, "legal_moves": legal, "seat": seat}
        return as_text(chat), info | {"unusable": bool(self._complaint)}

    def render(self) -> Any:
        """Show what the model's seat can see."""
        return self._env.render()

    def close(self) -> None:
        self._env.close()
