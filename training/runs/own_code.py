"""Finding the algorithm and the reward function that a run's settings name."""

import inspect
from typing import Any

from card_envs.engine.checks import unknown
from card_envs.engine.rewards import Reward
from card_envs.system.importing import import_named
from card_envs.training.ppo import SelfPlayPPO
from card_envs.training.ppo.dmc import DeepMonteCarlo
from card_envs.training.settings import Settings

_SHIPPED = {"ppo": SelfPlayPPO, "dmc": DeepMonteCarlo}


def find_algorithm(settings: Settings) -> type[SelfPlayPPO]:
    """The algorithm's class, which is known to take `algorithm_kwargs`."""
    name = settings.algorithm
    found = _SHIPPED.get(name) or _imported("algorithm", name)
    if not (isinstance(found, type) and issubclass(found, SelfPlayPPO)):
        raise ValueError(f"The algorithm {name} must be a subclass of SelfPlayPPO.")
    own = {
        key: parameter
        for kind in reversed(found.__mro__[: found.__mro__.index(SelfPlayPPO)])
        for key, parameter in inspect.signature(kind).parameters.items()
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        and key not in inspect.signature(SelfPlayPPO).parameters
    }
    for key in settings.algorithm_kwargs.keys() - own.keys():
        raise ValueError(f"In algorithm_kwargs: {unknown(f'argument of {name}', key, own)}")
    for key, parameter in own.items() if name not in _SHIPPED else ():
        if parameter.default is parameter.empty and key not in settings.algorithm_kwargs:
            raise ValueError(f"The algorithm {name} needs {key}. Give it in algorithm_kwargs.")
    return found


def find_reward(settings: Settings) -> Reward | None:
    """The run's own reward function, if it has one."""
    if not settings.reward:
        return None
    found: Reward = _imported("reward", settings.reward)
    if not callable(found):
        raise ValueError(f"The reward {settings.reward} must be a function of a Transition.")
    return found


def _imported(setting: str, name: str) -> Any:
    if name.count(":") != 1:
        raise ValueError(f"A {setting} is named as module:name, not {name!r}.")
    try:
        return import_named(name)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"Can't import the {setting} {name}. {cause}") from error
