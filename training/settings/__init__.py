"""Everything that decides a training run, as one dataclass, and its TOML file."""

from card_envs.training.settings.fields import COMMON as COMMON
from card_envs.training.settings.fields import CONVERTERS as CONVERTERS
from card_envs.training.settings.fields import DEFAULTS as DEFAULTS
from card_envs.training.settings.fields import PAST as PAST
from card_envs.training.settings.fields import PRECISIONS as PRECISIONS
from card_envs.training.settings.fields import SELF as SELF
from card_envs.training.settings.fields import Settings
from card_envs.training.settings.files import SETTINGS_FILE as SETTINGS_FILE

__all__ = ["Settings"]
