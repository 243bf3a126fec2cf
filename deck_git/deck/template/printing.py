"""Values as Go's fmt prints them with %v, and Go's view of text as bytes."""

import math
from collections.abc import Callable, Sequence

from deck_git.deck.expression import kind_of
from deck_git.deck.values import Timestamp, Unknown, Value

NO_VALUE = "<no value>"
ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v", "\\": "\\"}


class Byte(int):
    """What `index` takes out of text."""


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def plain(value: Value) -> str:
    match value:
        case str():
            return value
        case bool():
            return "true" if value else "false"
        case int():
            return int.__repr__(value)
        case float():
            return shortest(value)
        case complex():
            imaginary = shortest(value.imag)
            return f"({shortest(value.real)}{'' if imaginary[0] == '-' else '+'}{imaginary}i)"
        case Unknown():
            return value.shown
        case Timestamp():
            return value.printed
        case None:
            return "<nil>"
    return collection(value, plain)


def collection(value: list[Value] | dict[str, Value], show: Callable[[Value], str]) -> str:
    if isinstance(value, list):
        return f"[{' '.join(map(show, value))}]"
    return f"map[{' '.join([f'{show(key)}:{show(value[key])}' for key in sorted_keys(value)])}]"


def sorted_keys(value: dict[Value, Value]) -> list[Value]:
    """A map in a vars file may mix types of keys. Go then groups them by type, in no order that it promises."""
    return sorted(value, key=lambda key: (kind_of(key), key if isinstance(key, str | int | float) else plain(key)))


def shortest(number: float) -> str:
    """The fewest digits that read back as this number, with an exponent from a million up."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "+Inf" if number > 0 else "-Inf"
    text = float.__repr__(number).removesuffix(".0")
    if abs(number) < 1e6 or "e" in text:
        return text
    digits = text.lstrip("-").replace(".", "").rstrip("0")
    return f"{number:.{len(digits) - 1}e}"


def joined(values: Sequence[Value]) -> str:
    """Go's Sprint, which puts a space between two values only if neither is text."""
    parts = []
    for position, value in enumerate(values):
        if position and "string" not in (kind_of(values[position - 1]), kind_of(value)):
            parts.append(" ")
        parts.append(plain(value))
    return "".join(parts)


def quoted(text: str, quote: str = '"', *, ascii_only: bool = False) -> str:
    def escaped(character: str) -> str:
        code = ord(character)
        if character == quote or character in ESCAPES:
            return f"\\{ESCAPES.get(character, quote)}"
        if character.isprintable() and (code < 0x80 or not ascii_only):
            return character
        if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
            return f"\\x{code & 0xFF:02x}"
        return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"

    return quote + translated(text, escaped) + quote


def translated(text: str, replace: Callable[[str], str]) -> str:
    return text.translate({ord(character): replace(character) for character in set(text)})
