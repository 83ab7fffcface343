"""What is public is listed and documented."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
from functools import cached_property
from itertools import pairwise

import pytest

from docs.generate_reference import PUBLIC
from tests.processes import ROOT


def find(owner, name):
    """An attribute, or the field of a dataclass, which may have no value on the class."""
    return getattr(owner, "__dataclass_fields__", {}).get(name) or getattr(owner, name)


@pytest.mark.parametrize(
    "command",
    [["-m", "card_envs.training.cli", "games"], ["training/train.py"]],
    ids=["module", "script"],
)
def test_a_command_starts_as_a_module_and_as_a_script(command):
    done = subprocess.run(
        [sys.executable, *command, "--help"], cwd=ROOT, capture_output=True, text=True
    )
    assert re.match("usage: card-envs (games|train)", done.stdout), done.stderr


def documented_constants():
    """The names that are assigned at the top of a file of the package, above a docstring."""
    for folder in ("card_envs", "agents", "training"):
        for file in (ROOT / folder).rglob("*.py"):
            for statement, after in pairwise(ast.parse(file.read_text("utf-8")).body):
                follows = isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant)
                if isinstance(statement, ast.Assign) and follows:
                    yield ast.unparse(statement.targets[0])


def test_a_module_exports_just_what_is_listed():
    for module, listed in PUBLIC.items():
        assert sorted(importlib.import_module(module).__all__) == sorted(listed["names"])


def test_every_listed_name_has_a_docstring():
    constants, missing = set(documented_constants()), []
    for module, listed in PUBLIC.items():
        for name, members in listed["names"].items():
            value = getattr(importlib.import_module(module), name)
            if inspect.isclass(value) or inspect.isfunction(value) or inspect.ismodule(value):
                made_up = (value.__doc__ or "").startswith(f"{name}(")  # as by `dataclass`
                documented = value.__doc__ and not made_up
            else:
                documented = name in constants
            missing += [] if documented else [name]
            for member in members:
                found = find(value, member)
                if inspect.isroutine(found) or isinstance(found, property | cached_property):
                    missing += [] if found.__doc__ else [f"{name}.{member}"]
    assert missing == []
