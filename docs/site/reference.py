"""On the site, the reference has a page for each public module, made from its docstrings.

The pages' sources are written to `docs/reference` as the build starts, and git ignores them.
"""

import importlib
import inspect
import textwrap
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.typing import stringify_annotation

from card_envs.agents import AgentLike
from card_envs.training.settings import DEFAULTS, Settings
from card_envs.training.settings.implied import exceptions_to
from docs.generate_reference import MARKER, PUBLIC, constant_docstring, has_constructor, summary


def pages() -> Iterator[tuple[str, str]]:
    """Each module's page: its names in public.toml, with the members that are listed there."""
    homes: dict[tuple[str, int], str] = {}
    for path, listed in PUBLIC.items():
        manual = listed["manual"].removesuffix(".md")
        parts = [
            f"{path}\n{'=' * len(path)}",
            f".. automodule:: {path}",
            f"The manual's page is :doc:`../{manual}`.",
        ]
        for name, members in listed["names"].items():
            value = getattr(importlib.import_module(path), name)
            home = homes.setdefault((name, id(value)), path)
            elsewhere = f"`{name}` is :py:obj:`{home}.{name}`."
            parts.append(_entry(path, name, value, members) if home == path else elsewhere)
        yield path, "\n\n".join(parts) + "\n"


def _entry(path: str, name: str, value: object, members: list[str]) -> str:
    if inspect.ismodule(value):
        functions = (f".. autofunction:: {path}::{name}.{member}" for member in members)
        return "\n\n".join([_data(name, inspect.getdoc(value) or ""), *functions])
    if inspect.isfunction(value):
        return f".. autofunction:: {name}"
    if inspect.isclass(value) and value.__module__.startswith("card_envs"):
        listed = (_member(value, member) for member in members)
        return "\n\n   ".join([f".. autoclass:: {name}", *listed])
    return _data(name, constant_docstring(name, value))


def _member(owner: type, name: str) -> str:
    """A member's directive. Left to itself, autodoc takes a function as a default for a method."""
    found = inspect.getattr_static(owner, name, None)
    if isinstance(found, property | cached_property):
        return f".. autoproperty:: {name}"
    if inspect.isroutine(found) and name not in getattr(owner, "__dataclass_fields__", ()):
        return f".. automethod:: {name}"
    if owner is Settings and Settings.__dataclass_fields__[name].metadata:
        return f".. autoattribute:: {name}\n      :no-value:\n\n      {_setting_help(name)}"
    return f".. autoattribute:: {name}" + "\n      :no-value:" * callable(found)


def _setting_help(name: str) -> str:
    """A setting's meaning, range and default, which are in its field and not in a docstring."""
    about = Settings.__dataclass_fields__[name].metadata
    limits = f" Range: {about['low']:,} to {about['high']:,}." if about["high"] else ""
    default = "the game's own" if DEFAULTS[name] is None else f"`{DEFAULTS[name]!r}`"
    default += "".join(f", or `{value!r}` {when}" for when, value in exceptions_to(name).items())
    return f"{about['meaning'][0].upper()}{about['meaning'][1:]}.{limits} Default: {default}."


def _data(name: str, docstring: str) -> str:
    return f".. py:data:: {name}\n\n{textwrap.indent(docstring, '   ')}"


def _write_pages(app: Sphinx) -> None:
    folder = app.srcdir / "docs" / "reference"
    folder.mkdir(exist_ok=True)
    files = {folder / f"{path}.rst": text for path, text in pages()} | {
        folder / ".gitignore": "*\n"
    }
    for stale in set(folder.glob("*.rst")) - set(files):
        stale.unlink()
    for file, text in files.items():
        if not file.exists() or file.read_text("utf-8") != text:  # or Sphinx reads it anew
            file.write_text(text, "utf-8")


def _list_pages(app: Sphinx, page: str, source: list[str]) -> None:
    """Put a table of the modules in place of the tables of names that a checkout has."""
    if page == "docs/reference":
        about = {path: summary(importlib.import_module(path).__doc__) for path in PUBLIC}
        rows = [f"| [`{path}`](reference/{path}.rst) | {about[path]} |" for path in PUBLIC]
        toctree = ["```{toctree}", ":hidden:", *(f"reference/{path}" for path in PUBLIC), "```"]
        lines = ["## Modules", "", "| module | what it has |", "| --- | --- |", *rows, "", *toctree]
        source[0] = source[0].partition(MARKER)[0] + "\n".join(lines)


def _signature(
    app: Sphinx, kind: str, name: str, value: Any, options: Any, signature: str, returns: str
) -> tuple[str, str] | None:
    """Call `AgentLike` by its name, and show no signature for a class that is just its fields."""
    if not signature:
        return None
    if kind == "class" and not issubclass(value, Exception) and not has_constructor(value):
        return "", returns
    spelled_out = stringify_annotation(AgentLike, "smart")
    return signature.replace(spelled_out, "~card_envs.agents.AgentLike"), returns


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", _write_pages)
    app.connect("source-read", _list_pages)
    app.connect("autodoc-process-signature", _signature)
