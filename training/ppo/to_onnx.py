"""A network as an ONNX graph, with its relabelling inside."""

import json
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from card_envs.agents.networks import onnx_network as names
from card_envs.agents.networks.history import with_events
from card_envs.agents.networks.numpy_network import Network
from card_envs.engine.tables import Tables
from card_envs.training.ppo.conversion import to_policy


class _Graph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.policy = to_policy(network)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.policy.in_game_order(observations)


def to_onnx(network: Network, path: Path) -> bytes:
    """The content for the file `path`, checked to give what the network gives."""
    tables = Tables(network.game, 64, seed=0)
    for _ in range(8):
        tables.step(tables.random_actions())
    seen = tables.observations
    if network.history:
        seen = with_events(tables.definition, seen, tables.events(network.history))
    model = _traced(_Graph(network).eval(), torch.tensor(seen[:5]))
    for key, value in (
        (names.FORMAT_KEY, names.FORMAT if network.history else 1),
        (names.HISTORY_KEY, network.history),
        (names.PROVENANCE_KEY, json.dumps(network.provenance)),
        (names.GAME_KEY, network.game),
        (names.RULES_KEY, json.dumps(network.trained_on)),
        (names.TEMPERATURE_KEY, network.temperature),
    ):
        model.metadata_props.add(key=key, value=str(value))
    for node in model.graph.node:
        del node.metadata_props[:]  # tracebacks, with the paths of the machine that exported it
    content: bytes = model.SerializeToString()

    ours, theirs = (
        (each.logits(seen)[0], each.values(seen))
        for each in (network, names.OnnxNetwork(path, network.game, content))
    )
    if not all(np.allclose(a, b, 1e-3, 1e-3) for a, b in zip(ours, theirs, strict=True)):
        raise ValueError("The network plays otherwise as an ONNX graph, so nothing was written.")
    return content


def _traced(graph: nn.Module, example: Tensor) -> Any:
    was = logging.root.manager.disable
    logging.disable(logging.ERROR)  # it remarks on its own internals, and logs what it then raises
    try:
        with warnings.catch_warnings(action="ignore"):
            program: Any = torch.onnx.export(
                graph,
                (example,),
                input_names=[names.INPUT],
                output_names=[names.LOGITS, names.VALUES, names.ORDER],
                dynamic_shapes=({0: torch.export.Dim("rows")},),
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:300]
        raise ValueError(f"PyTorch can't export this network to ONNX: {cause}") from error
    finally:
        logging.disable(was)
    return program.model_proto
