"""Finding a user's own object by its name."""

import importlib
import sys
from functools import reduce
from pathlib import Path
from typing import Any


def search_current_folder() -> None:
    """Put the current folder on the import path, as `python` does and a console script does not."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)


def import_named(name: str) -> Any:
    """The object `package.module:name`. The current folder is searched too."""
    module, attributes = name.split(":")
    search_current_folder()
    return reduce(getattr, attributes.split("."), importlib.import_module(module))
