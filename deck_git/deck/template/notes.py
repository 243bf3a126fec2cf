"""The values that Go prints without complaint, but not as their author would expect."""

from deck_git.deck.expression import Note, Span, brief, named
from deck_git.deck.template.printing import plain
from deck_git.deck.template.rendering import Traced
from deck_git.deck.values import Path, Timestamp, Value, WrittenFloat, WrittenInt, type_name


def notes_on(printed: Traced, text: str, at: Span) -> tuple[Note, ...]:
    """What to say about a value that became `text`."""
    value, path, earlier = printed
    name = named(path)
    if value is None:
        rule, message = "prints-no-value", f"{name} is empty or not set, so the text {text} is written in its place"
        hint = 'give it a value, or "" for no text; or write it only inside {{ with ... }}'
    elif isinstance(value, list | dict) or (isinstance(value, Timestamp) and value.written != text):
        rule, message, hint = _structure(value, name, brief(text))
    elif isinstance(value, WrittenInt | WrittenFloat) and _reads_differently(value.written, plain(value)):
        rule, message = "number-reformatted", f"{name} is the number {value.written}, which is written as {text}"
        hint = f'put it in quotes where it is set: "{value.written}"'
    elif type(value) is float and path and "e" in text:
        rule, message, hint = "number-reformatted", f"{name} is written as {text}", "put it in quotes where it is set"
    else:
        return earlier
    return (Note(rule, message, hint, at.start, at.end, path),)


def _structure(value: Value, name: str, text: str) -> tuple[str, str, str]:
    if isinstance(value, Timestamp):
        message = f"{name} is the date {value.written}, which is written as {text}"
        return "number-reformatted", message, f'put it in quotes where it is set: "{value.written}"'
    message = f"{name} is {type_name(value)}, which is written in Go's own notation: {text}"
    hint = "write its items with {{ range ... }}" if isinstance(value, list) else "name the field that is meant"
    return "prints-go-syntax", message, hint


def _reads_differently(written: str, printed: str) -> bool:
    """Whether more changed than separators, a plus sign, a leading 0 before the point, or a spelt-out exponent."""
    digits = written.lower().replace("_", "").lstrip("+-")
    if not digits.startswith("0x") and any(mark in digits for mark in ("e", "inf", "nan")):
        return False
    return printed.lstrip("-") not in (digits, f"0{digits}")


def complaint_note(text: str, path: Path | None, at: Span) -> Note:
    message = f"printf's format does not fit its values, so {brief(text)} is written"
    return Note("prints-go-syntax", message, "give each % one value; %v takes any type", at.start, at.end, path)
