"""Comparisons, arithmetic and methods, on values that may be known only by their type."""

from itertools import product

from deck_git.deck.condition import cel
from deck_git.deck.expression import kind_of
from deck_git.deck.values import Timestamp, Unknown, Value

MAYBE = Unknown("bool", "<true or false>")
ANYTHING = Unknown("any", "<a value>")
SIZE = Unknown("any", "<a size>")
_ORDERINGS = ("<", "<=", ">", ">=")
_SAMPLES: dict[str, list[Value]] = {"string": [""], "bool": [True], "list": [[]], "any": [1, 0, 1.0, "", True, []]}


def equal(left: Value, right: Value) -> bool | None:
    """CEL's ==, under which values of different types are unequal and never an error."""
    kinds = {kind_of(left), kind_of(right)}
    if len(kinds) > 1 and "any" not in kinds and kinds != {"int", "float"}:
        return False
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Unknown):
            return False if isinstance(other, str) and other in one.never else None
    if isinstance(left, dict):
        return left.keys() == right.keys() and equal([*left.values()], [right[key] for key in left])
    if isinstance(left, list):
        results = set(map(equal, left, right))
        if len(left) != len(right) or False in results:
            return False
        return None if None in results else True
    if isinstance(left, Timestamp):
        return _instant(left) == _instant(right)
    return bool(float(left) == float(right) if len(kinds) > 1 else left == right)


def _instant(moment: Timestamp) -> float:
    from datetime import datetime

    return datetime.fromisoformat(moment.rfc3339).timestamp()


def binary(sign: str, left: Value, right: Value) -> Value:
    if sign in ("==", "!="):
        same = equal(left, right)
        return MAYBE if same is None else same == (sign == "==")
    if isinstance(left, Timestamp) and isinstance(right, Timestamp) and sign != "+":
        return cel.apply(f"a {sign} b", _instant(left), _instant(right)) if sign in _ORDERINGS else ANYTHING
    if {kind_of(left), kind_of(right)} == {"time", "any"}:
        return ANYTHING
    if sign == "+" and type(left) is type(right) and isinstance(left, list | str):
        return left + right
    return _apply(f"a {sign} b", [left, right])


def negative(operand: Value) -> Value:
    return _apply("-a", [operand])


def method(name: str, operands: list[Value]) -> Value:
    if name == "size" and isinstance(operands[0], list | dict):
        return len(operands[0])
    if name.startswith("get") and kind_of(operands[0]) in ("time", "any"):
        return ANYTHING  # the parts of a date, such as getFullYear(), are left unknown
    result = _apply(f"a.{name}({'b' if operands[1:] else ''})", operands)
    return SIZE if result is ANYTHING else result


def _apply(source: str, operands: list[Value]) -> Value:
    """An unknown operand is replaced with samples of its type: an error stands only if every sample gives one."""
    if not any(isinstance(operand, Unknown) for operand in operands):
        return cel.apply(source, *map(_native, operands))
    results, errors = [], []
    for samples in product(*(_SAMPLES[o.type] if isinstance(o, Unknown) else [_native(o)] for o in operands)):
        try:
            results.append(cel.apply(source, *samples))
        except cel.OperatorError as error:
            errors.append(error)
    if not results:
        raise errors[0]
    kinds = {*map(kind_of, results)}
    if kinds == {"bool"}:
        return MAYBE
    return Unknown("string", "<text>") if kinds == {"string"} else ANYTHING


def _native(value: Value) -> Value:
    """What the library takes. No operator that reaches it looks inside a list, a map or a date."""
    match kind_of(value):
        case "int":
            return int(value)
        case "float":
            return float(value)
        case "list":
            return []
        case "map":
            return {}
        case "time":
            return None
        case "string":
            return value.encode(errors="replace").decode()
    return value
