"""What a user's own agent is made of: its attributes, its functions and the globals they name."""

import inspect
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from card_envs.agents.simple.function import FunctionAgent
from card_envs.agents.text import TextAgent
from card_envs.engine.decisions import Agent

_DEEPEST = 8
_MOST_ITEMS = 100  # a longer list or dict is data


def is_users(agent: Agent) -> bool:
    """Whether the agent runs code from outside this package."""
    return isinstance(agent, FunctionAgent | TextAgent) or _package(type(agent)) != "card_envs"


def parts(agent: Agent) -> Iterator[tuple[str, Any]]:
    """Everything that the agent can reach, short of libraries' code, with the path to it.

    A copy of the agent in another process has the same paths.
    """
    home = _home(agent)
    waiting, seen = deque[tuple[str, Any, int]]([("", agent, 0)]), {id(agent)}
    while waiting:
        path, value, depth = waiting.popleft()
        yield path, value
        for name, part in list(_members(value, home).items()) if depth < _DEEPEST else ():
            if id(part) not in seen and isinstance(name, str | int):
                seen.add(id(part))
                waiting.append((f"{path}.{name}", part, depth + 1))


def own_functions(agent: Agent) -> list[FunctionType]:
    """The functions and methods of the user's that the agent can reach."""
    home = _home(agent)
    return [f for _, f in parts(agent) if isinstance(f, FunctionType) and _is_own(f, home)]


def text_agents(agent: Agent) -> list[TextAgent]:
    """The language models that an agent is or holds, whose replies cost money."""
    found = parts(agent) if is_users(agent) else ()
    return [part for _, part in found if isinstance(part, TextAgent)]


def _home(agent: Agent) -> set[str]:
    """The packages of the agent's class, or of the function that it wraps."""
    wrapped = vars(agent).values() if isinstance(agent, FunctionAgent | TextAgent) else ()
    return {_package(each) for each in (type(agent), *wrapped) if callable(each)}


def _is_own(code: object, home: set[str]) -> bool:
    """Whether a module, class or function is the user's. Of installed packages, only `home` is."""
    package = _package(code)
    if package in sys.stdlib_module_names or package == "card_envs":
        return False
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in home or "-packages" not in file


def _members(value: Any, home: set[str]) -> Mapping[Any, Any]:
    match value:
        case dict() | list() | tuple() if len(value) <= _MOST_ITEMS:
            return value if isinstance(value, dict) else dict(enumerate(value))
        case MethodType():
            return {"self": value.__self__, "function": value.__func__}
        case partial():
            return {"function": value.func, **dict(enumerate(value.args)), **value.keywords}
        case FunctionType():
            return _variables(value) if _is_own(value, home) else vars(value)
        case type():
            return (
                {**vars(value), **dict(enumerate(value.__bases__))} if _is_own(value, home) else {}
            )
        case ModuleType():
            return vars(value) if _is_own(value, home) else {}
    if _package(type(value)) in sys.stdlib_module_names and type(value) is not SimpleNamespace:
        return {name: getattr(value, name, None) for name in ("__self__", "__wrapped__", "fget")}
    return {"class": type(value), **getattr(value, "__dict__", {})}


def _variables(function: FunctionType) -> dict[Any, Any]:
    """A function's defaults, and the variables outside it that it names."""
    named = {name: function.__globals__.get(name) for name in _names(function.__code__)}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it is not assigned yet
            named[name] = cell.cell_contents
    return named | dict(enumerate(function.__defaults__ or ())) | (function.__kwdefaults__ or {})


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)


def _package(code: object) -> str:
    name = code.__name__ if isinstance(code, ModuleType) else getattr(code, "__module__", "")
    return str(name).partition(".")[0]
