"""Go's truth and comparisons. None stands for an answer that only the site has."""

from deck_git.deck.expression import ExpressionError, kind_of, named, unbracketed
from deck_git.deck.template.nodes import Call
from deck_git.deck.template.printing import plain
from deck_git.deck.template.rendering import Rendering, Traced, failure
from deck_git.deck.template.texts import admit
from deck_git.deck.values import Unknown, Value, type_name

_NUMBERS = {"int": "a whole number", "float": "a number with a decimal point"}


def truth(value: Value) -> bool | None:
    if isinstance(value, Unknown):
        return True if value.type == "string" and "" in value.never else None
    return bool(value)


def _answer(run: Rendering, result: bool | None, call: Call, arguments: list[Traced]) -> Traced:
    if result is not None:
        return Traced(result)
    values = [argument.value for argument in arguments]
    admit(run, values, call)
    operands = " ".join(map(plain, values))
    return Traced(Unknown("bool", f"<{call.function} {unbracketed(operands)}>"))


def _negated(result: bool | None) -> bool | None:
    return None if result is None else not result


def not_(run: Rendering, call: Call, arguments: list[Traced]) -> Traced:
    return _answer(run, _negated(truth(arguments[0].value)), call, arguments)


def equality(run: Rendering, call: Call, arguments: list[Traced]) -> Traced:
    result: bool | None = False
    for other in arguments[1:]:
        if same := _equal(run, call, arguments[0], other):
            result = True
            break
        if same is None:
            result = None
    return _answer(run, result if call.function == "eq" else _negated(result), call, arguments)


def _equal(run: Rendering, call: Call, left: Traced, right: Traced) -> bool | None:
    a, b = left.value, right.value
    kinds = {kind_of(a), kind_of(b)}
    if "any" not in kinds:
        if "null" in kinds:
            return len(kinds) == 1
        if len(kinds) > 1 or kinds & {"list", "map"}:
            raise _incomparable(call, left, right)
    for one, other in ((a, b), (b, a)):
        if isinstance(one, Unknown) and not isinstance(other, Unknown):
            return False if isinstance(other, str) and other in one.never else None
    if isinstance(a, str):
        run.handle(min(len(a), len(b)), call)
    return None if isinstance(a, Unknown) else bool(a.printed == b.printed if "time" in kinds else a == b)


def order(run: Rendering, call: Call, arguments: list[Traced]) -> Traced:
    a, b = (argument.value for argument in arguments)
    kinds = {kind_of(a), kind_of(b)} - {"any"}
    if len(kinds) > 1 or not kinds <= {"int", "float", "string"}:
        raise _incomparable(call, *arguments)
    if isinstance(a, Unknown) or isinstance(b, Unknown):
        return _answer(run, None, call, arguments)
    if isinstance(a, str):
        run.handle(min(len(a), len(b)), call)
    # Go defines gt and ge by negation, which shows when a value is NaN.
    return Traced({"lt": a < b, "le": a <= b, "gt": not a <= b, "ge": not a < b}[call.function])


def _incomparable(call: Call, left: Traced, right: Traced) -> ExpressionError:
    kinds = {kind_of(left.value), kind_of(right.value)}
    hint = None
    if kinds == set(_NUMBERS):
        hint = "write both with a decimal point, or both without"
    elif "string" in kinds and kinds & {"bool", *_NUMBERS}:
        hint = "put both in quotes, or neither"
    return failure(f"{call.function} cannot compare {_described(left)} with {_described(right)}", call, hint)


def _described(operand: Traced) -> str:
    kind = _NUMBERS.get(kind_of(operand.value)) or type_name(operand.value)
    return f"{named(operand.path)} ({kind})" if operand.path else kind
