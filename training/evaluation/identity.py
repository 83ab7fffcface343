"""Telling whether an agent is the one that played before."""

import ast
import hashlib
import inspect
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from card_envs.agents import Agent
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.engine.decisions import name_of
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef
from card_envs.training.evaluation.parts import is_users, own_functions, text_agents
from card_envs.training.evaluation.probes import can_probe, probe


def signature(agent: Agent, game: str, rules: Rules) -> str:
    """A hash that changes when the agent does: of its name, weights, source and play.

    Play that does not come out the same twice is left out.
    """
    plays = set()
    if can_probe(agent):
        plays = {probe(agent, GameRef(game), rules, games=8, steps=100) for _ in range(2)}
    play = plays.pop() if len(plays) == 1 else None
    return _hashed([identity(agent), fingerprint(agent), source_hash(agent), play])


def identity(agent: Agent) -> str:
    """An agent's name, and for a network a hash of its weights, which may change under one name."""
    return f"{agent.name} {agent.digest()}" if isinstance(agent, NetworkAgent) else name_of(agent)


def fingerprint(agent: Agent) -> str | None:
    """What else decides an agent's play, if it tells: a hash of a model's parameters, say."""
    value = getattr(agent, "fingerprint", None)
    return value if isinstance(value, str) else None


def source_hash(agent: Agent) -> str | None:
    """A hash of the modules that a user's agent runs, without their comments and layout.

    Of a script or notebook only the functions count, since it also holds the call that resumes.
    A language model's kind of prompt counts as source.
    """
    functions = own_functions(agent) if is_users(agent) else []
    return code_hash(functions, [model.wording for model in text_agents(agent)])


def code_hash(functions: Iterable[Any], texts: Iterable[str] = ()) -> str | None:
    """A hash of the modules of some functions or classes, as `source_hash` takes it."""
    sources = set(texts)
    for code in {f if f.__module__ == "__main__" else inspect.getmodule(f) or f for f in functions}:
        with suppress(OSError, TypeError, SyntaxError):  # it has no source that stands alone
            sources.add(ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(code)))))
    return _hashed(sorted(sources)) if sources else None


def _hashed(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
