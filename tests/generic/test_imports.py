"""Imports point down only, and a plain import stays light."""

import ast
import importlib.util

import pytest

from tests.generic.processes import ROOT, output

# A part may import from its own, and from those on earlier lines.
LAYERS = (
    ("extras", "files"),
    ("core", "drawing"),
    ("engine",),
    ("authoring", "jsonlines"),
    ("games", "adapters", "records", "selfplay"),
    ("agents",),
    ("factories",),
    ("__init__",),
    ("showing",),
    ("training", "__main__"),
)
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}


def modules():
    for folder in ("card_envs", "agents", "training"):
        for file in (ROOT / folder).rglob("*.py"):
            parts = file.relative_to(ROOT).with_suffix("").parts
            if parts[:2] not in (("card_envs", "agents"), ("card_envs", "training")):  # links
                yield parts[1:] if folder == "card_envs" else parts, file.read_text("utf-8")


def imported(module, source):
    """Each import from the package, wherever in the file it stands, as the parts of its name."""
    for node in ast.walk(ast.parse(source)):
        names = [alias.name for alias in getattr(node, "names", []) if isinstance(alias, ast.alias)]
        if isinstance(node, ast.ImportFrom):
            package = ".".join(("card_envs", *module[:-1]))
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{base}.{name}" for name in names]
        for top, *parts in (name.split(".") for name in names):
            if top == "card_envs":
                yield tuple(parts) if parts and parts[0] in LEVELS else ("__init__",)


def may_import(module, target):
    if target[0] == "games":  # only by that game's own files, and its heuristic
        return module[:2] == target[:2] or module == ("agents", "heuristics", *target[1:2])
    return module[0] == target[0] or LEVELS[module[0]] > LEVELS[target[0]]


def offences(module, source):
    return [".".join(each) for each in imported(module, source) if not may_import(module, each)]


def test_imports_point_down():
    found = dict(modules())
    assert {module[0] for module in found} - set(LEVELS) == set(), "give it a place in LAYERS"
    assert ("training", "cli") in found
    wrong = {".".join(module): offences(module, source) for module, source in found.items()}
    assert {module: targets for module, targets in wrong.items() if targets} == {}


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("core.bits", "import card_envs.engine.table"),
        ("core.bits", "from card_envs import drawing"),
        ("engine.table", "def late():\n    from card_envs.agents import load_agent"),
        ("engine.table", "from ..adapters import aec"),
        ("agents.search", "from card_envs import Table"),
        ("training.train", "from card_envs.games.traffic import rules"),
        ("games.truckin.rules", "from card_envs.games import traffic"),
    ],
)
def test_the_check_can_fail(module, source):
    assert len(offences(tuple(module.split(".")), source)) == 1


def test_the_base_features_load_no_heavy_library_and_only_the_game_in_use():
    code = """
import sys, card_envs
print(*sys.modules)
from card_envs.training.evaluate import evaluate
evaluate("traffic", "heuristic", games=4)
env = card_envs.env("traffic", render_mode="ansi")
env.reset()
env.render()
print(*sys.modules)
"""
    on_import, in_use = (set(line.split()) for line in output(code).splitlines())
    heavy = {
        "torch",
        "stable_baselines3",
        "PIL",
        "pygame",
        "matplotlib",
        "anywidget",
        "pyspiel",
        "ray",
    }
    assert not heavy & in_use
    assert not {"card_envs.games", "card_envs.agents", "card_envs.training"} & on_import
    games = {name.split(".")[2] for name in in_use if name.startswith("card_envs.games.")}
    assert games == {"traffic"}
