"""The values that Go prints without complaint, but not as their author would expect."""

from deck_git.deck.expression import Note, Span, brief, named
from deck_git.deck.template.printing import plain
from deck_git.deck.template.rendering import Traced
from deck_git.deck.values import Path, Timestamp, WrittenFloat, WrittenInt, type_name


def notes_on(printed: Traced, text: str, at: Span) -> tuple[Note, ...]:
    """What to say about a value that became `text`."""
    value, path, earlier = printed
    name = named(path)
    if value is None:
        rule, message = "prints-no-value", f"{name} is empty or not set, so the text {text} is written in its place"
        hint = 'give it a value, or "" for no text; or write it only inside {{ with ... }}'
    elif isinstance(value, list):
        rule, message = "prints-go-syntax", f"{name} is a list, which is written in Go's own notation, as [a b]"
        hint = "write its items with {{ range ... }}"
    elif isinstance(value, dict):
        rule, message = "prints-go-syntax", f"{name} is a map, which is written in Go's own notation, as map[key:value]"
        hint = "name the field that is meant, or write its fields with {{ range $key, $value := ... }}"
    elif isinstance(value, Timestamp | WrittenInt | WrittenFloat) and _reads_differently(value):
        rule = "number-reformatted"
        message = f"{name} is {value.written}, which is read as {type_name(value)} and written as {text}"
        hint = f'put it in quotes where it is set: "{value.written}"'
    elif type(value) is float and path and "e" in text:
        rule, message, hint = "number-reformatted", f"{name} is written as {text}", "put it in quotes where it is set"
    else:
        return earlier
    return (Note(rule, message, hint, at.start, at.end, path),)


def _reads_differently(value: Timestamp | WrittenInt | WrittenFloat) -> bool:
    """Whether more changed than separators, a plus sign, a leading 0 before the point, or a spelt-out exponent."""
    if isinstance(value, Timestamp):
        return True
    digits = value.written.lower().replace("_", "").lstrip("+-")
    if not digits.startswith("0x") and any(mark in digits for mark in ("e", "inf", "nan")):
        return False
    return plain(value).lstrip("-") not in (digits, f"0{digits}")


def false_as_text(path: Path, at: Span) -> Note:
    message = f'{named(path)} is the text "false", and if takes any text for true'
    hint = f'remove the quotes, or write {{{{ if eq .{named(path)} "true" }}}}'
    return Note("value-misread", message, hint, at.start, at.end, path)


def complaint_note(text: str, path: Path | None, at: Span) -> Note:
    head, shows_value, _ = text.partition("=")  # the value may be a secret
    message = f"printf's format does not fit its values, so {brief(head)}{'=...)' if shows_value else ''} is written"
    return Note("prints-go-syntax", message, "give each % one value; %v takes any type", at.start, at.end, path)
