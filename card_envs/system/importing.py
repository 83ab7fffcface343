"""Finding a user's own object by its name."""

import importlib
import sys
from functools import reduce
from pathlib import Path
from typing import Any


def import_named(name: str) -> Any:
    """The object `package.module:name`. The current folder is searched too."""
    module, attributes = name.split(":")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)  # a console script, unlike `python`, does not look there
    return reduce(getattr, attributes.split("."), importlib.import_module(module))
