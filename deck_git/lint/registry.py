"""Loads every rule. A module of rules needs only to be somewhere in one of the stages' packages."""

import os
from functools import cache
from importlib import import_module

from deck_git.lint.rules import RULES, Rule

_STAGES = ("format", "dry_run", "critic")


@cache
def load_rules() -> None:
    for stage in _STAGES:
        _import_all(f"deck_git.lint.{stage}")
    import_module("deck_git.lint.settings_file")
    import_module("deck_git.lint.ignores")


def all_rules() -> dict[str, Rule]:
    load_rules()
    import_module("deck_git.lint.contract")
    return RULES


def _import_all(package: str) -> None:
    """pkgutil does this too, but imports inspect, which is too slow for a hook."""
    folder = import_module(package).__path__[0]
    for name in sorted(os.listdir(folder)):
        if name.endswith(".py") and name != "__init__.py":
            import_module(f"{package}.{name.removesuffix('.py')}")
        elif os.path.isfile(os.path.join(folder, name, "__init__.py")):
            _import_all(f"{package}.{name}")
