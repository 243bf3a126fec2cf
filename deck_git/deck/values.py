"""The values that variables and specs hold: what Go's YAML gives, and what only the site knows."""

from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

# None, bool, int, float, str, Timestamp, Unknown, or a list or string-keyed dict of these.
Value: TypeAlias = Any
# The way to a value inside another: map keys and list indexes.
Path: TypeAlias = tuple[str | int, ...]

MAX_DEPTH = 100


@dataclass(frozen=True, slots=True)
class Unknown:
    """A value that only the site knows. Its type can cause a finding; its value never does."""

    type: Literal["string", "bool", "list", "any"]
    # For people, with each unknown part in angle brackets: `http://<runtime.server>/join.txt`.
    shown: str
    # Strings that it cannot equal, as `os.id` is never "ubuntu" on a RHEL host.
    never: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Timestamp:
    """An unquoted date or time, which Go reads as a `time.Time`."""

    written: str
    rfc3339: str  # as JSON holds it: 2024-01-02T00:00:00Z
    printed: str  # as a template prints it: 2024-01-02 00:00:00 +0000 UTC


class WrittenInt(int):
    """An integer that was not written in plain decimal, such as 0755."""

    written: str

    def __new__(cls, value: int, written: str) -> Self:
        number = super().__new__(cls, value)
        number.written = written
        return number


class WrittenFloat(float):
    """A float with its text in the file, since 1.30 prints as 1.3."""

    written: str

    def __new__(cls, value: float, written: str) -> Self:
        number = super().__new__(cls, value)
        number.written = written
        return number


def type_name(value: Value) -> str:
    """A value's type in an operator's words, to follow "is"."""
    match value:
        case Unknown():
            return {"string": "text", "bool": "true or false", "list": "a list", "any": "a value"}[value.type]
        case None:
            return "empty"
        case bool():
            return "true or false"
        case int() | float():
            return "a number"
        case str():
            return "text"
        case Timestamp():
            return "a date"
        case list():
            return "a list"
    return "a map"


def dotted(path: Path) -> str:
    """A path as people write it: `source.items[0].url`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")


def fingerprint(value: object) -> object:
    """A hashable that is equal for equal values, and tells 1 from 1.0 and from true."""
    return value if type(value) is str else (repr(value),)
