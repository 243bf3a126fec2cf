"""Taking a part out of a value: fields, `index`, `slice`, `len`, and Deck's own lookup for a whole value."""

from deck_git.deck.expression import ExpressionError, Span, brief, kind_of, named, unbracketed, undefined, unknown_part
from deck_git.deck.template.nodes import Call, Fields
from deck_git.deck.template.printing import Byte, from_bytes, plain, to_bytes
from deck_git.deck.template.rendering import Rendering, Traced, failure
from deck_git.deck.values import Timestamp, Unknown, Value, type_name

_DATE_METHODS = (
    "Add AddDate After Before Compare Day Equal Format GoString Hour IsDST IsZero Local Location Minute Month "
    "Nanosecond Round Second String Sub Truncate UTC Unix UnixMicro UnixMilli UnixNano Weekday Year YearDay"
)


def field(holder: Traced, key: str, at: Span) -> Traced:
    value = holder.value
    if isinstance(value, dict) and key in value:
        return holder.child(key, value[key])
    if kind_of(value) == "any":
        return holder.child(key, unknown_part(value, key))
    raise undefined(value, holder.path, key, at, "template-error")


def field_or_method(holder: Traced, key: str, at: Span) -> Traced:
    """A date has Go's methods, such as Year and Format. Their results are left unknown."""
    if isinstance(holder.value, Timestamp) and key in _DATE_METHODS.split():
        return Traced(Unknown("any", f"<{named(holder.path)}.{key}>"))
    return field(holder, key, at)


def whole_value(data: Value, keys: tuple[str | int, ...], at: Span) -> Value:
    """Deck's lookup is stricter than Go's `index`: a missing key is an error, and text has no items."""
    found = Traced(data, ())
    for key in keys:
        if isinstance(key, str):
            found = field(found, key, at)
        elif kind_of(found.value) in ("list", "any"):
            found = _item(found, key, at)
        else:
            raise _wrong_type(found, f"it has no item {key}", at)
    return found.value


def _wrong_type(holder: Traced, consequence: str, at: Span) -> ExpressionError:
    return failure(f"{named(holder.path)} is {type_name(holder.value)}, so {consequence}", at)


def index(run: Rendering, call: Call, arguments: list[Traced]) -> Traced:
    found, *keys = arguments
    if found.value is None and not keys:
        raise _wrong_type(found, "index cannot look into it", call)
    absent = None
    for key in (key.value for key in keys):
        if absent:
            raise absent
        kind, key_kind = kind_of(found.value), kind_of(key)
        if kind in ("map", "any") and key_kind in ("string", "any") and isinstance(key, Unknown):
            found = Traced(Unknown("any", f"<{named(found.path)}[{brief(unbracketed(key.shown))}]>"))
        elif kind == "map" and key_kind == "string" and key not in found.value:
            absent = undefined(found.value, found.path, key, call, "template-error")
            found = found.child(key, None)
        elif isinstance(key, str):
            found = field(found, key, call)
        elif kind in ("list", "string", "any") and key_kind in ("int", "any"):
            run.handle(len(found.value) if isinstance(found.value, str) else 0, call)
            found = _item(found, key, call)
        else:
            raise _wrong_type(found, f"index cannot take a key that is {type_name(key)}", call)
    return found


def _item(holder: Traced, position: int | Unknown, at: Span) -> Traced:
    value = holder.value
    if isinstance(position, Unknown):
        return Traced(Unknown("any", f"<an item of {named(holder.path)}>"))
    if isinstance(value, Unknown) and position >= 0:
        return holder.child(position, unknown_part(value, position))
    items = to_bytes(value) if isinstance(value, str) else value
    if position < 0 or position >= len(items):
        size = "" if position < 0 else f": its length is {len(items)}"
        raise failure(f"{named(holder.path)} has no item {position}{size}", at, "items are numbered from 0")
    return Traced(Byte(items[position])) if isinstance(value, str) else holder.child(position, items[position])


def slice_(run: Rendering, call: Call, arguments: list[Traced]) -> Traced:
    whole, bounds = arguments[0], [bound.value for bound in arguments[1:]]
    kind = kind_of(whole.value)
    if kind not in ("string", "list", "any") or (kind == "string" and len(bounds) == 3):
        raise _wrong_type(whole, "slice cannot cut it this way", call)
    for bound in bounds:
        if kind_of(bound) not in ("int", "any"):
            raise failure(f"slice needs whole numbers, but one is {type_name(bound)}", call)
    for bound, node in zip(arguments[1:], call.arguments[1:], strict=False):
        # Go hands over a map's value still wrapped, and slice alone does not unwrap it. Parentheses do.
        if isinstance(node, Fields) and bound.path:
            message = f"slice cannot take {named(bound.path)} directly as a position"
            raise failure(message, node, "put it in parentheses, as in slice .vars.list 0 (.vars.count)")
    if any(isinstance(value, Unknown) for value in (whole.value, *bounds)):
        shown = f"<part of {named(whole.path)}>"
        return Traced(Unknown(whole.value.type if isinstance(whole.value, Unknown) else "any", shown))
    run.handle(len(whole.value), call)
    items = to_bytes(whole.value) if kind == "string" else whole.value
    if (limits := [0, *bounds, len(items)]) != sorted(limits):
        wanted = " ".join(map(plain, bounds))
        raise failure(f"slice {wanted} does not fit {named(whole.path)}, whose length is {len(items)}", call)
    part = items[limits[1] : limits[2]] if bounds else items
    return Traced(from_bytes(part) if kind == "string" else part, None, whole.notes)


def length(run: Rendering, call: Call, arguments: list[Traced]) -> Traced:
    value, path, _ = arguments[0]
    if kind_of(value) not in ("string", "list", "map", "any"):
        raise _wrong_type(arguments[0], "it has no length", call)
    if isinstance(value, Unknown):
        return Traced(Unknown("any", f"<length of {named(path)}>"))
    if isinstance(value, str) and not value.isascii():
        run.handle(len(value), call)
        value = to_bytes(value)
    return Traced(len(value))
