"""A JSON Schema of the catalog, in an operator's words."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from deck_git.deck.shapes import Schema

TYPE_NAMES = {"string": "text", "boolean": "bool", "integer": "integer", "array": "list", "object": "map"}


class FieldDescription(NamedTuple):
    path: tuple[str, ...]  # a list's name ends in []
    facts: str  # its type or choices, whether it is required, its default
    description: str


def described_fields(schema: Schema, above: tuple[str, ...] = ()) -> Iterator[FieldDescription]:
    """Every field at any depth, each before its own fields."""
    for name, field in schema.get("properties", {}).items():
        facts = [_type(field)]
        if name in schema.get("required", ()):
            facts.append("required")
        if "default" in field:
            facts.append(f"default {_value(field['default'])}")
        inner = field.get("items", field)
        path = (*above, f"{name}[]" if "properties" in field.get("items", ()) else name)
        yield FieldDescription(path, ", ".join(facts), " ".join([field["description"], *constraints(inner)]))
        yield from described_fields(inner, path)


def constraints(schema: Schema) -> Iterator[str]:
    """A sentence for each rule that ties a map's fields together."""
    if "properties" not in schema:
        return
    if "oneOf" in schema:
        yield f"Needs exactly one of: {', '.join(branch['required'][0] for branch in schema['oneOf'])}."
    if "anyOf" in schema:
        yield f"Needs {' or '.join(_condition(branch) for branch in schema['anyOf'])}."
    for case in schema.get("allOf", ()):
        yield f"With {_condition(case['if'])}, needs {_condition(case['then'])}."


def _condition(schema: Schema, path: str = "") -> str:
    if "const" in schema:
        return f"{path}: {_value(schema['const'])}"
    if "contains" in schema:
        return f"{_value(schema['contains']['const'])} in {path}"
    if "items" in schema:
        return _condition(schema["items"], f"{path}[]")
    if "not" in schema:
        return f"no {_condition(schema['not'], path)}"
    fields = {name: {} for name in schema.get("required", ())} | schema.get("properties", {})
    return " and ".join(_condition(field, f"{path}.{name}".lstrip(".")) for name, field in fields.items()) or path


def _type(schema: Schema) -> str:
    if "const" in schema or "enum" in schema:
        return "|".join(map(_value, schema.get("enum") or [schema["const"]]))
    if "type" not in schema:
        return "any value"
    name = TYPE_NAMES[schema["type"]]
    return f"{name} of {_type(schema['items'])}" if "items" in schema else name


def _value(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
