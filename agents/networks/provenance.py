"""What an agent's training has been: its steps, and the agents that had a part in it.

It is a dict, as files hold it. `steps`, `opponents`, `teacher` and `init` are the run's own, and
`met` names every agent that it has played, imitated, started from or been chosen by, also through
another one's training.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from card_envs.engine.decisions import Agent, name_of

Provenance = dict[str, Any]


def provenance_of(agent: object) -> Provenance:
    """What an agent tells of its training. Most tell nothing."""
    told = getattr(agent, "provenance", None)
    return dict(told) if isinstance(told, Mapping) else {}


def met_through(agents: Iterable[Agent]) -> list[str]:
    """The names of these agents, and of all that they have met."""
    names = (
        name for each in agents for name in (name_of(each), *provenance_of(each).get("met", ()))
    )
    return sorted(set(names))


def from_recipe(recipe: Mapping[str, Any], steps: object) -> Provenance:
    """The provenance that a run's settings show by themselves, or none if they can't be read."""
    try:
        opponents = recipe.get("lineup") or [name for name, n in recipe["opponents"].items() if n]
        teacher, init = recipe["teacher"] if recipe["imitation"] else "", recipe.get("init", "")
        met = sorted({*opponents, teacher, init, recipe.get("judge", "")} - {"", "self", "past"})
    except (AttributeError, KeyError, TypeError):
        return {}
    own = {"steps": steps, "opponents": list(opponents), "teacher": teacher, "init": init}
    return own | {"met": met}


def checked(stored: object) -> Provenance:
    """A file's provenance, if it is well formed."""
    met = stored.get("met", []) if isinstance(stored, dict) else None
    if not isinstance(stored, dict) or not isinstance(met, list) or {*map(type, met)} - {str}:
        raise ValueError("its provenance can't be read")
    return stored
