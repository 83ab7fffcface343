"""Short fixed games that show how a user's agent plays."""

import inspect
import pickle
from contextlib import ExitStack, suppress

import cloudpickle
import numpy as np

from card_envs.engine.decisions import Agent
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef
from card_envs.training.evaluation.matches import Match
from card_envs.training.evaluation.parts import is_users, own_functions, text_agents


def probe(agent: Agent, ref: GameRef, rules: Rules, games: int, steps: int) -> str | None:
    """The agent's actions in every seat of the first steps of some games, or None if it fails."""
    short = rules | {"max_steps": min(rules["max_steps"], steps)}
    everywhere = np.zeros((1, rules["players"]), np.int64)
    batch = Match(ref, short, [agent], everywhere, seed=0, recorded=True).play(range(games))
    return None if batch.failure else repr([record.actions for record in batch.records])


def can_probe(agent: Agent) -> bool:
    """Whether it is a user's own agent, other than a language model, whose replies cost money."""
    return is_users(agent) and not text_agents(agent)


def carries_state(agent: Agent, ref: GameRef, rules: Rules) -> bool:
    """Whether earlier games change the agent's play: fresh copies agree, and a used one differs."""
    if not can_probe(agent) or (parcel := _whole_copy(agent)) is None:
        return False

    def play(copy: Agent) -> str | None:
        return probe(copy, ref, rules, games=2, steps=24)

    copy = pickle.loads(parcel)
    fresh = play(copy)
    return play(copy) not in (fresh, None) and play(pickle.loads(parcel)) == fresh


def _whole_copy(agent: Agent) -> bytes | None:
    """The agent, pickled with its modules' variables, or else without. None if it can't be."""
    own = {module for each in own_functions(agent) if (module := inspect.getmodule(each))}
    for modules in own, set():
        with suppress(Exception), ExitStack() as stack:  # pickling runs the user's code
            for module in modules:
                if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
            pickle.loads(parcel := bytes(cloudpickle.dumps(agent)))
            return parcel
    return None
