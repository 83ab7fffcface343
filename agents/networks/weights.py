"""The weights file: a network and what it was trained for, as safetensors. It holds no code."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from card_envs.agents.networks import provenance
from card_envs.agents.networks.canonicalizer import Canonicalizer
from card_envs.agents.networks.extractor import Extractor, InputSpace, find_extractor
from card_envs.agents.networks.history import MAX_HISTORY, history_of, layout_with
from card_envs.agents.networks.numpy_network import TEMPERATURES, Layer, Network
from card_envs.agents.networks.trained_on import option_ranges
from card_envs.engine.checks import real_number, shown, whole_number
from card_envs.engine.game import Game
from card_envs.engine.registry import find_game
from card_envs.system.files import write_atomically

FORMAT = 3
"""Format 2 adds a features extractor, and 3 a history. Weights get the first that can hold them."""
WEIGHTS_FILE = "weights.safetensors"
MAX_BYTES = 2**30

Tensors = dict[str, NDArray[Any]]
_EXTRACTOR = "extractor."


def write_tensors(path: Path, kind: str, tensors: Tensors, metadata: Mapping[str, Any]) -> None:
    """Write arrays, with JSON metadata under the one key `card_envs.<kind>`."""
    arrays = {name: np.asarray(array, order="C") for name, array in tensors.items()}
    header = {f"card_envs.{kind}": json.dumps(metadata, sort_keys=True)}
    write_atomically(path, safetensors.numpy.save(arrays, header))


def read_tensors(path: Path, kind: str, newest: int) -> tuple[Tensors, dict[str, Any]]:
    """The arrays and metadata that `write_tensors` wrote, in a format up to `newest`."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than 1 GiB, which is the limit for {kind}.")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            text = (file.metadata() or {}).get(f"card_envs.{kind}")
            metadata = json.loads(text or "null")
            tensors = {name: np.array(file.get_tensor(name)) for name in list(file.keys())}
    except (safetensors.SafetensorError, ValueError, TypeError, RecursionError) as error:
        raise ValueError(
            f"{path} is cut off, or is no safetensors file ({error}). Copy or save it again."
        ) from None
    if not isinstance(metadata, dict):
        raise ValueError(f"{path} holds no card-envs {kind}. Name a file from `card-envs train`.")
    if whole_number(f"The format of {path}", metadata.get("format"), 1, 2**31) > newest:
        raise ValueError(f"{path} is in format {metadata['format']}. Upgrade card-envs to open it.")
    return tensors, metadata


def to_tensors(network: Network) -> Tensors:
    """A network's arrays, under their names in a weights file."""
    tensors = {f"frames.{name}": array for name, array in asdict(network.canonicalizer).items()}
    for stack, layers in (("policy", network.policy), ("value", network.value)):
        for depth, (weights, biases) in enumerate(layers):
            tensors |= {f"{stack}.{depth}.weights": weights, f"{stack}.{depth}.biases": biases}
    if network.extractor:
        tensors |= {_EXTRACTOR + name: each for name, each in network.extractor.tensors.items()}
    return tensors


def from_tensors(tensors: Tensors, game: Game, extractor_class: str = "") -> Network:
    """The network in those arrays, checked to fit the game."""
    canonicalizer, extractor = _canonicalizer(tensors, game), None
    if extractor_class:
        own = {
            k.removeprefix(_EXTRACTOR): v for k, v in tensors.items() if k.startswith(_EXTRACTOR)
        }
        extractor = Extractor(extractor_class, InputSpace(game, canonicalizer), own)
    width = extractor.module.features_dim if extractor else len(canonicalizer.scale)
    policy = _stack(tensors, "policy", width, len(game.actions))
    return Network(game.id, canonicalizer, policy, _stack(tensors, "value", width, 1), extractor)


def _canonicalizer(tensors: Tensors, game: Game) -> Canonicalizer:
    """The stored frames, checked throughout, since kernels index with them."""
    inputs, actions = (_tensor(tensors, f"frames.{x}", np.uint16) for x in ("inputs", "actions"))
    prefer, scale = (_tensor(tensors, f"frames.{x}", np.float32) for x in ("prefer", "scale"))
    if not (
        inputs.ndim == 2
        and inputs.size
        and inputs.max() < layout_with(game, MAX_HISTORY).size
        and len({history_of(game, int(each.max()) + 1) for each in inputs}) == 1
        and (np.diff(np.sort(inputs)) > 0).all()
        and prefer.shape == scale.shape == inputs.shape[1:]
        and actions.shape == (len(inputs), len(game.actions))
        and (np.sort(actions) == np.arange(len(game.actions))).all()
    ):
        raise ValueError("its frames don't fit the game")
    return Canonicalizer(inputs, actions, prefer, scale)


def _tensor(tensors: Tensors, name: str, dtype: type) -> NDArray[Any]:
    array = tensors.get(name)
    if array is None or array.dtype != dtype or not np.isfinite(array).all():
        raise ValueError(f"{name} must be there, as finite {np.dtype(dtype)} numbers")
    return array


def _stack(tensors: Tensors, stack: str, width: int, outputs: int) -> tuple[Layer, ...]:
    layers: list[Layer] = []
    while not layers or f"{stack}.{len(layers)}.weights" in tensors:
        name = f"{stack}.{len(layers)}"
        weights, biases = (
            _tensor(tensors, f"{name}.{x}", np.float32) for x in ("weights", "biases")
        )
        if biases.ndim != 1 or weights.shape != (width, len(biases)):
            raise ValueError(f"{name} does not fit the layer before it")
        layers.append((weights, biases))
        width = len(biases)
    if width != outputs:
        raise ValueError(f"{stack} has {width} outputs instead of {outputs}")
    return tuple(layers)


def save_weights(path: Path, network: Network, **about: Any) -> None:
    """Write a weights file. `about` is kept as metadata: its `version`, `recipe` and `steps`."""
    metadata = {"format": 1, "game": network.game, "version": 1, **about}
    if network.temperature != 1:
        metadata["temperature"] = network.temperature
    if network.extractor:
        metadata |= {"format": 2, "network": network.extractor.source}
    if network.history:
        metadata["format"] = FORMAT
    if network.provenance:
        metadata["provenance"] = network.provenance
    write_tensors(path, "weights", to_tensors(network), metadata)


def load_weights(path: Path, game: str) -> tuple[Network, dict[str, Any]]:
    """The network in a weights file or a run folder, and its metadata."""
    file = path / WEIGHTS_FILE if path.is_dir() else path
    if not file.is_file():
        raise ValueError(f"There are no weights at {file}. Name a run or a .safetensors file.")
    tensors, metadata = read_tensors(file, "weights", FORMAT)
    found = find_game(game)
    if metadata.get("game") != found.id:
        raise ValueError(
            f"{file} was trained for {shown(metadata.get('game'))}, not {found.id!r}. "
            "Name that game, or use other weights."
        )
    if extractor_class := metadata.get("network", ""):
        find_extractor(extractor_class)
    try:
        whole_number("its version", metadata.get("version"), 1, 2**31)
        network = from_tensors(tensors, found, extractor_class)
        recipe = metadata["recipe"] if isinstance(metadata.get("recipe"), dict) else {}
        temperature = real_number("its temperature", metadata.get("temperature", 1), *TEMPERATURES)
        told = metadata.get("provenance") or provenance.from_recipe(recipe, recipe.get("steps"))
        about = {"trained_on": option_ranges(found, recipe), "provenance": provenance.checked(told)}
        return replace(network, temperature=temperature, **about), metadata  # type: ignore[arg-type]
    except ValueError as error:
        raise ValueError(f"{file} is damaged: {str(error).rstrip('.')}. Save it again.") from None
