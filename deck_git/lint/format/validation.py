"""Checks a value against a schema. Validators are built on first use, and explanations only after a failure."""

from collections.abc import Iterable
from itertools import islice

from jsonschema_rs import Draft7Validator

from deck_git.deck.shapes import Schema
from deck_git.deck.values import Value, as_json
from deck_git.lint.format.explain import Subject, explain
from deck_git.lint.rules import Problem

_MOST_ERRORS = 1000
_validators: dict[int, Draft7Validator] = {}


def violations(schema: Schema, value: Value, subject: Subject) -> Iterable[Problem]:
    """`schema` is a module's constant."""
    if id(schema) not in _validators:
        _validators[id(schema)] = Draft7Validator(schema)
    validator, value = _validators[id(schema)], as_json(value)
    if validator.is_valid(value):
        return ()
    return explain(schema, list(islice(validator.iter_errors(value), _MOST_ERRORS)), value, subject)
