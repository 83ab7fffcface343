"""Writing a trained network as an ONNX file."""

import os

from card_envs.agents import AgentLike
from card_envs.agents.loading import load_network
from card_envs.engine.checks import shown
from card_envs.system.extras import require_extra
from card_envs.system.files import user_path, write_atomically

__all__ = ["export"]


def export(game: str, agent: AgentLike, out: str | os.PathLike[str]) -> None:
    """Write a network to the ONNX file `out`, which then names an agent.

    `agent` is a run, a weights file, a shipped network or a `SelfPlayPPO` model, live or saved.
    The file takes the game's own observations, and needs nothing but ONNX Runtime.
    """
    path = user_path(out)
    if path.suffix.lower() != ".onnx":
        raise ValueError(
            f"The file's name must end in .onnx to name an agent, not {shown(path.name)}."
        )
    require_extra("train", "Exporting", "torch", "sb3_contrib")
    require_extra("onnx", "Exporting", "onnxruntime", "onnxscript")
    from card_envs.training.ppo.to_onnx import to_onnx

    content = to_onnx(load_network(agent, game), path)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)
