"""Loads every rule. A module of rules needs only to be in one of the stages' packages."""

import importlib
import os
from functools import cache

from deck_git.lint.rules import RULES, Rule

_STAGES = ("format", "dry_run", "critic")


@cache
def load_rules() -> None:
    for stage in _STAGES:
        package = importlib.import_module(f"deck_git.lint.{stage}")
        for name in sorted(os.listdir(package.__path__[0])):
            if name.endswith(".py") and name != "__init__.py":
                importlib.import_module(f"{package.__name__}.{name.removesuffix('.py')}")
    importlib.import_module("deck_git.lint.ignores")


def all_rules() -> dict[str, Rule]:
    load_rules()
    importlib.import_module("deck_git.lint.contract")
    return RULES
