"""The agents and the code that a run's settings name, and telling whether they have changed."""

from collections.abc import Mapping

from card_envs.agents import Agent, load_agent
from card_envs.agents.loading import load_network
from card_envs.agents.networks.canonicalizer import Canonicalizer
from card_envs.agents.networks.extractor import InputSpace, build_extractor
from card_envs.agents.networks.numpy_network import Network
from card_envs.engine.registry import find_game
from card_envs.training.evaluation.identity import code_hash, signature, source_hash
from card_envs.training.runs.own_code import find_algorithm, find_reward
from card_envs.training.settings import PAST, SELF, Settings


def check_all_used(settings: Settings, known: Mapping[str, Agent]) -> None:
    """Refuse a setting or a given agent that would have no effect on a new run."""
    if unused := settings.unused():
        causes = "; ".join(f"{name} needs {need}" for name, need in unused.items())
        raise ValueError(f"Leave out what would have no effect: {causes}.")
    total = sum(settings.opponents.values())
    for name, share in settings.opponents.items():
        if 0 < share * settings.tables < total:
            raise ValueError(f"The opponent {name} gets less than one table. Raise its share.")
    named = {*settings.opponents, *settings.lineup, settings.teacher, settings.judge, settings.init}
    for name in known.keys() - (named - {SELF, PAST}):
        raise ValueError(
            f"The agent {name!r} would have no effect. Name it in opponents, teacher, judge or "
            f"init, by another name than {SELF} and {PAST}."
        )


def load_players(settings: Settings, known: Mapping[str, Agent]) -> dict[str, Agent]:
    """The fixed opponents and the teacher, by their names in the settings."""
    names = [name for name in (*settings.opponents, *settings.lineup) if name not in (SELF, PAST)]
    names += [settings.teacher] if settings.imitation else []
    return {name: load_agent(known.get(name, name), settings.game) for name in names}


def load_initial(settings: Settings, known: Mapping[str, Agent]) -> Network:
    """The network that `init` names, which must have the shape that the settings give."""
    network = load_network(known.get(settings.init, settings.init), settings.game)
    for name, theirs in network.architecture(settings.symmetric).items():
        ours = getattr(settings, name)
        if (set(ours) != set(theirs)) if name == "ignore" else ours != theirs:
            raise ValueError(
                f"{settings.init} has {name} = {theirs!r}, not {ours!r}. "
                f"Leave {name} out, and the run takes it over."
            )
    return network.at_temperature(1)  # a sharpened policy would hardly explore


def signatures(settings: Settings, agents: Mapping[str, Agent]) -> dict[str, str | None]:
    """A hash of each of these agents and of the user's code, under the words for it."""
    game, rules = find_game(settings.game), settings.variants()[0]
    hashes: dict[str, str | None] = {
        f"agent {name}": signature(agent, game.id, rules) for name, agent in agents.items()
    }
    if settings.network:
        extractor = build_extractor(settings.network, input_space(settings))
        hashes[f"network {settings.network}"] = source_hash(extractor)
    if ":" in settings.algorithm:
        hashes[f"algorithm {settings.algorithm}"] = code_hash([find_algorithm(settings)])
    if reward := find_reward(settings):
        hashes[f"reward {settings.reward}"] = code_hash([reward])
    return hashes


def input_space(settings: Settings) -> InputSpace:
    """The inputs of the run's network."""
    game = find_game(settings.game)
    view = settings.symmetric, settings.ignore, settings.history
    return InputSpace(game, Canonicalizer.of(game, *view))
