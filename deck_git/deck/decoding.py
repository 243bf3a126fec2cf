"""Deck decodes a rendered spec through JSON, with no coercion. This finds the values that do not fit."""

from collections.abc import Iterator
from typing import NamedTuple

from deck_git.deck.shapes import Schema
from deck_git.deck.values import Path, Timestamp, Unknown, Value, leaves, replaced, type_name

TYPE_NAMES = {
    "string": "text",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "array": "a list",
    "object": "a map",
    "null": "empty",
}
_UNKNOWN_TYPES = {"string": "string", "bool": "boolean", "list": "array"}


class Misfit(NamedTuple):
    path: Path  # inside the value
    found: str
    wanted: str | None  # None for a key that Deck does not know, and ignores


class Slot:
    """A field's schema, made hashable so that results for it can be remembered."""

    def __init__(self, schema: Schema) -> None:
        self.schema, self.takes_text = schema, schema.get("type") == "string"
        self._children: dict[str | int, Slot] = {}

    def at(self, path: Path) -> "Slot":
        slot = self
        for key in path:
            key = 0 if isinstance(key, int) else key
            if key not in slot._children:
                slot._children[key] = Slot(child_schema(slot.schema, key) or {})
            slot = slot._children[key]
        return slot


def child_schema(schema: Schema, key: str | int) -> Schema | None:
    """None where the schema forbids the key."""
    if schema.get("type") == "array":
        items: Schema = schema.get("items", {})
        return items
    child: Schema | bool = schema.get("properties", {}).get(key, schema.get("additionalProperties", True))
    if isinstance(child, bool):
        return {} if child else None
    return child


def misfits(value: Value, slot: Slot) -> tuple[Misfit, ...]:
    return () if type(value) is str and slot.takes_text else tuple(_misfits(value, slot.schema, ()))


def _misfits(value: Value, schema: Schema, path: Path) -> Iterator[Misfit]:
    wanted = schema.get("type", "string" if "const" in schema else None)
    if wanted is None or value is None:
        return
    if not _fits(value, wanted):
        yield Misfit(path, type_name(value), TYPE_NAMES[wanted])
    elif type(value) is dict or type(value) is list:
        for key, child in value.items() if type(value) is dict else enumerate(value):
            below = child_schema(schema, key)
            if below is not None:
                yield from _misfits(child, below, (*path, key))
            elif str(key).lower() not in map(str.lower, schema["properties"]):  # Go's JSON ignores letter case
                yield Misfit((*path, key), type_name(child), None)


def _fits(value: Value, wanted: str) -> bool:
    match value:
        case str() | Timestamp():
            return wanted == "string"
        case Unknown():
            return _UNKNOWN_TYPES.get(value.type, wanted) == wanted
        case bool():
            return wanted == "boolean"
        case int() | float():
            return wanted == "number" or (wanted == "integer" and float(value).is_integer())
    return wanted == ("array" if type(value) is list else "object")


def decoded(value: Value, slot: Slot) -> Value:
    """The value as a kind sees it. What does not fit becomes Unknown, so that it is reported only once."""
    if type(value) is str and slot.takes_text:
        return value
    for misfit in misfits(value, slot):
        if misfit.wanted:
            value = replaced(value, misfit.path, Unknown("any", f"<{misfit.found}>"))
    for path, leaf in list(leaves(value)):
        if type(leaf) is Timestamp:
            value = replaced(value, path, leaf.rfc3339)
    return value
