"""Optional dependencies."""

import importlib.util


class MissingExtra(ImportError):
    """A feature needs packages that the base install leaves out."""


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Raise `MissingExtra`, with the command to install it, unless all the modules are there."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise MissingExtra(
                f"{feature} needs {module}, which comes with the extra {extra!r}. "
                f'In a clone of card-envs, run: pip install ".[{extra}]"'
            )
