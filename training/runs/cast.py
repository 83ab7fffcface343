"""The agents of a run. They are loaded once, and go to each worker."""

from collections.abc import Callable, Mapping

from card_envs.agents import Agent, load_agent
from card_envs.agents.heuristics.agent import find_heuristic
from card_envs.agents.loading import load_network
from card_envs.agents.networks.numpy_network import Network
from card_envs.engine.registry import GameRef
from card_envs.training.runs.per_worker import per_worker
from card_envs.training.settings import PAST, SELF, Settings


class Cast:
    """Everyone whom the settings name. `known` has the agents that were given as objects."""

    def __init__(
        self, settings: Settings, known: Mapping[str, Agent], meant: Callable[[str], str]
    ) -> None:
        def loaded(*names: str) -> dict[str, Agent]:
            return {name: load_agent(known.get(name, meant(name)), settings.game) for name in names}

        self.ref, self.known = GameRef(settings.game), known
        strong = ["heuristic"] if find_heuristic(settings.game) else []
        self.judge = settings.judge or (strong or [SELF])[0]
        tested = [self.judge] if self.judge in known else ["random", *strong, self.judge]
        self.rivals = loaded(*(name for name in tested if name != SELF))
        """Whom the evaluations play."""
        seated = [n for n in (*settings.opponents, *settings.lineup) if n not in (SELF, PAST)]
        self.players = loaded(*seated, *[settings.teacher] * bool(settings.imitation))
        """The fixed opponents and the teacher."""
        self.shapers = self.players | {k: v for k, v in self.rivals.items() if k == self.judge}
        """All who leave a mark on the weights."""

    def initial(self, settings: Settings) -> Network:
        """The network that `init` names, which must have the shape that the settings give."""
        network = load_network(self.known.get(settings.init, settings.init), settings.game)
        for name, theirs in network.architecture(settings.symmetric).items():
            ours = getattr(settings, name)
            if (set(ours) != set(theirs)) if name == "ignore" else ours != theirs:
                raise ValueError(
                    f"{settings.init} has {name} = {theirs!r}, not {ours!r}. "
                    f"Leave {name} out, and the run takes it over."
                )
        return network.at_temperature(1)  # a sharpened policy would hardly explore


def check_all_used(settings: Settings, known: Mapping[str, Agent]) -> None:
    """Refuse a setting or a given agent that would have no effect on a new run."""
    if unused := settings.unused():
        causes = "; ".join(f"{name} needs {need}" for name, need in unused.items())
        raise ValueError(f"Leave out what would have no effect: {causes}.")
    check_shares(settings, 1)
    named = {*settings.opponents, *settings.lineup, settings.teacher, settings.judge, settings.init}
    for name in known.keys() - (named - {SELF, PAST}):
        raise ValueError(
            f"The agent {name!r} would have no effect. Name it in opponents, teacher, judge or "
            f"init, by another name than {SELF} and {PAST}."
        )


def check_shares(settings: Settings, workers: int) -> None:
    """Refuse an opponent whose share comes to less than one of a worker's tables."""
    total, tables = sum(settings.opponents.values()), per_worker(settings, workers).tables
    for name, share in settings.opponents.items():
        if 0 < share * tables < total:
            where = f" in each of {workers} workers" * (workers > 1)
            raise ValueError(
                f"The opponent {name} gets less than one table{where}. Raise its share."
            )
