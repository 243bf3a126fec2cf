"""The functions that make text: print, println, printf, html, js and urlquery."""

from collections.abc import Callable, Iterator

from deck_git.deck.expression import Note, Span, kind_of, named, unbracketed
from deck_git.deck.template.nodes import Call
from deck_git.deck.template.notes import complaint_note, notes_on
from deck_git.deck.template.printf import Complaint, Use, pieces
from deck_git.deck.template.printing import NO_VALUE, joined, plain, to_bytes, translated
from deck_git.deck.template.rendering import Rendering, Traced, failure
from deck_git.deck.template.verbs import accepts, formatted
from deck_git.deck.values import Unknown, Value, type_name

_HTML = {"\0": "\ufffd", '"': "&#34;", "'": "&#39;", "&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Formatting a value costs about as much as running this many tokens.
_WORK_PER_VALUE = 12


def _printed_parts(value: Value) -> Iterator[Value]:
    """Every key and scalar, and a blank for each list or map, since empty ones take time to print too."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            pending += (*item, *item.values(), "")
        elif isinstance(item, list):
            pending += (*item, "")
        else:
            yield item


def admit(run: Rendering, value: Value, at: Span, padding: int = 0) -> bool:
    """Check the limits before a value is printed, and tell whether any part of it is unknown."""
    size, unknown = 0, False
    for leaf in _printed_parts(value):
        unknown |= isinstance(leaf, Unknown)
        size += len(plain(leaf)) + padding
        run.work(_WORK_PER_VALUE, at)
    run.handle(size, at)
    return unknown


def _places(call: Call) -> tuple[Span, ...]:
    return (*call.arguments, call.piped) if call.piped else call.arguments


def _result(text: str, unknown: bool, notes: list[Note]) -> Traced:
    distinct = {(note.rule, note.start): note for note in notes}
    return Traced(Unknown("string", text) if unknown else text, None, tuple(distinct.values()))


def _printed(run: Rendering, call: Call, arguments: list[Traced], join: Callable[[list[Value]], str]) -> Traced:
    values = [argument.value for argument in arguments]
    unknown = admit(run, values, call)
    notes = [
        note
        for argument, at in zip(arguments, _places(call), strict=True)
        for note in notes_on(argument, join([argument.value]).rstrip("\n"), at)
    ]
    return _result(join(values), unknown, notes)


def print_(run: Rendering, call: Call, arguments: list[Traced]) -> Traced:
    return _printed(run, call, arguments, joined)


def println(run: Rendering, call: Call, arguments: list[Traced]) -> Traced:
    return _printed(run, call, arguments, lambda values: " ".join(map(plain, values)) + "\n")


def printf(run: Rendering, call: Call, arguments: list[Traced]) -> Traced:
    layout, *rest = arguments
    if kind_of(layout.value) not in ("string", "any"):
        raise failure(f"printf needs text as its format, but {named(layout.path)} is {type_name(layout.value)}", call)
    if isinstance(layout.value, Unknown):
        return Traced(Unknown("string", layout.value.shown))
    values = [argument.value for argument in rest]
    unknown = admit(run, [layout.value, values], call)
    run.work(layout.value.count("%") * _WORK_PER_VALUE, call)
    parts, notes, size, places = [], list(layout.notes), 0, _places(call)[1:]
    for piece in pieces(layout.value, values):
        if isinstance(piece, Use):
            admit(run, values[piece.argument], call, piece.verb.width + (piece.verb.precision or 0))
            text = formatted(piece.verb, values[piece.argument])
            notes += _verb_notes(piece.verb.letter, rest[piece.argument], text, places[piece.argument])
        elif isinstance(piece, Complaint):
            text = piece.text
            notes.append(complaint_note(text, None, call))
        else:
            text = piece
        parts.append(text)
        run.check_size(size := size + len(text), call)
    return _result("".join(parts), unknown, notes)


def _verb_notes(letter: str, argument: Traced, text: str, at: Span) -> tuple[Note, ...]:
    if letter == "T":
        return ()
    if argument.value is not None and not accepts(letter, argument.value):
        return (complaint_note(text, argument.path, at),)
    # Any other verb says how the number is to look, as %o does for a file mode.
    if isinstance(argument.value, int | float) and (letter not in "vd" or text != plain(argument.value)):
        return ()
    return notes_on(argument, text, at)


def escape(run: Rendering, call: Call, arguments: list[Traced]) -> Traced:
    text, _, notes = _printed(
        run, call, arguments, lambda values: joined([NO_VALUE if v is None else v for v in values])
    )
    if isinstance(text, Unknown):
        return Traced(Unknown("string", f"<{call.function} {unbracketed(text.shown)}>"), None, notes)
    replace = _ESCAPERS[call.function]
    run.work(len(text), call)
    escaped = translated(text, replace)
    run.check_size(len(escaped), call)
    return Traced(escaped, None, notes)


def _html(character: str) -> str:
    return _HTML.get(character, character)


def _js(character: str) -> str:
    if character in "\\'\"":
        return f"\\{character}"
    is_safe = character not in "<>&=" and (character.isprintable() or character == "\x7f")
    return character if is_safe or "\udc80" <= character <= "\udcff" else f"\\u{ord(character):04X}"


def _urlquery(character: str) -> str:
    from urllib.parse import quote_plus  # slow to import, and few templates need it

    return quote_plus(to_bytes(character))


_ESCAPERS = {"html": _html, "js": _js, "urlquery": _urlquery}
