"""A network in an ONNX file, on ONNX Runtime. It needs neither PyTorch nor its author's code."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.networks import provenance
from card_envs.agents.networks.history import MAX_HISTORY, layout_with
from card_envs.agents.networks.numpy_network import TEMPERATURES, Floats
from card_envs.agents.networks.sampling import Order
from card_envs.agents.networks.weights import MAX_BYTES
from card_envs.engine.checks import real_number, shown, whole_number
from card_envs.engine.registry import find_game
from card_envs.system.extras import require_extra

FORMAT = 2
"""In format 2, events follow the observation. A network without any is written in format 1."""
INPUT, LOGITS, VALUES, ORDER = "observations", "logits", "values", "order"
FORMAT_KEY, GAME_KEY, RULES_KEY = "card_envs.format", "card_envs.game", "card_envs.trained_on"
TEMPERATURE_KEY, HISTORY_KEY = "card_envs.temperature", "card_envs.history"
PROVENANCE_KEY = "card_envs.provenance"
_FATAL = 4  # ONNX Runtime would log each error as well as raise it


class OnnxNetwork:
    """An exported network, with the members of a `Network` that an agent needs."""

    def __init__(self, path: Path, game: str, content: bytes | None = None) -> None:
        require_extra("onnx", "An .onnx agent", "onnxruntime")
        import onnxruntime

        if content is None and path.stat().st_size > MAX_BYTES:
            raise ValueError(f"{path} is larger than 1 GiB, which is the limit for a network.")
        found = find_game(game)
        self.game, self._path, self._actions = found.id, path, len(found.actions)
        self.content = path.read_bytes() if content is None else content
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _FATAL
        try:
            self._session = onnxruntime.InferenceSession(
                self.content, options, ["CPUExecutionProvider"], enable_fallback=False
            )
            about = self._session.get_modelmeta().custom_metadata_map
            ranges = json.loads(about.get(RULES_KEY, "{}")).items()
            self.trained_on = {name: [int(low), int(high)] for name, (low, high) in ranges}
            temperature = float(about.get(TEMPERATURE_KEY, 1))
            self.temperature = real_number("Its temperature", temperature, *TEMPERATURES)
            self.history = whole_number(
                "Its history", int(about.get(HISTORY_KEY, 0)), 0, MAX_HISTORY
            )
            self.provenance = provenance.checked(json.loads(about.get(PROVENANCE_KEY, "{}")))
        except Exception as error:  # its errors share no base class
            raise self._damaged(error) from None
        if FORMAT_KEY not in about:
            raise ValueError(f"{path} names no card-envs game. Make one with: card-envs export")
        if about[FORMAT_KEY] not in ("1", str(FORMAT)):
            raise ValueError(
                f"{path} is in format {shown(about[FORMAT_KEY])}. Upgrade card-envs to open it."
            )
        if about.get(GAME_KEY) != found.id:
            raise ValueError(
                f"{path} was trained for {shown(about.get(GAME_KEY))}, not {found.id!r}. "
                "Name that game, or use another file."
            )
        trial = np.ones((2, layout_with(found, self.history).size), np.int8)
        self.logits(trial)
        self.values(trial)

    def logits(self, observations: NDArray[np.int8]) -> tuple[Floats, Order]:
        """As `Network.logits`, in the network's own order, so that a seed draws the same."""
        logits, order = self._run(observations, [LOGITS, ORDER], self._actions)
        if (np.sort(order) != np.arange(self._actions)).any():
            raise self._damaged(f"{ORDER} must list each action once")
        return np.take_along_axis(logits, order.astype(np.int64), 1), order.astype(np.uint16)

    def values(self, observations: NDArray[np.int8]) -> Floats:
        """As `Network.values`."""
        return np.asarray(self._run(observations, [VALUES])[0], np.float32)

    def _run(self, observations: NDArray[np.int8], names: list[str], *shape: int) -> list[Any]:
        try:
            outputs: list[Any] = self._session.run(names, {INPUT: observations})
        except Exception as error:
            raise self._damaged(error) from None
        for name, output in zip(names, outputs, strict=True):
            if np.shape(output) != (len(observations), *shape) or not np.isfinite(output).all():
                raise self._damaged(
                    f"{name} must be finite, of shape {(len(observations), *shape)}"
                )
        return outputs

    def _damaged(self, cause: object) -> ValueError:
        line = " ".join(str(cause).split())[:200].rstrip(".")
        return ValueError(f"{self._path} is damaged, or is no ONNX file: {line}. Export it again.")

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxNetwork, (self._path, self.game, self.content)
