"""A template's text as tokens, with comments dropped and trim markers applied."""

import re
from collections.abc import Generator, Iterator
from typing import NamedTuple

from deck_git.deck.expression import ExpressionError, Span, brief

_SPACE = " \t\r\n"
_TRIM_LEFT = tuple(f"{{{{-{space}" for space in _SPACE)
_CLOSERS = ("}}", *(f"{space}-}}}}" for space in _SPACE))
_AFTER_NAME = ("}}", *_SPACE, *".,|:()")
_TOKEN = re.compile(
    r"""(?P<close>[ \t\r\n]+-}}|[ \t\r\n]*}})
    |(?P<space>[ \t\r\n]+)
    |(?P<number>(?:[-+0-9]|\.[0-9])(?:[-+0-9_.]|\w)*+)
    |(?P<field>\.\w+)
    |(?P<variable>\$\w*)
    |(?P<word>\w+)
    |(?P<string>"(?:[^"\\\n]|\\.)*+"|`[^`]*`)
    |(?P<character>'(?:[^'\\\n]|\\.)*+')
    |(?P<sign>:=|[.=|(),])""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # text, open, end of text, or a group of _TOKEN; a sign is its own kind
    text: str
    start: int
    end: int
    spaced: bool = False


def syntax_error(message: str, at: Span, hint: str | None = None) -> ExpressionError:
    return ExpressionError("template-syntax", message, at.start, at.end, hint=hint)


def tokenize(text: str) -> Iterator[Token]:
    position = 0
    while (opening := text.find("{{", position)) >= 0:
        trims = text.startswith(_TRIM_LEFT, opening)
        if before := text[position:opening].rstrip(_SPACE if trims else ""):
            yield Token("text", before, position, position + len(before))
        opener = Token("open", "{{", opening, opening + 2)
        inside = opening + (4 if trims else 2)
        if text.startswith("/*", inside):
            closer = _comment_closer(text, inside, opener)
        else:
            yield opener
            closer = yield from _action(text, inside, opener)
        position = closer.end
        if closer.text.endswith("-}}"):
            while position < len(text) and text[position] in _SPACE:
                position += 1
    if position < len(text):
        yield Token("text", text[position:], position, len(text))
    yield Token("end of text", "", len(text), len(text))


def _comment_closer(text: str, inside: int, opener: Token) -> Token:
    if (end := text.find("*/", inside + 2)) >= 0:
        for closer in _CLOSERS:
            if text.startswith(closer, end + 2):
                return Token("close", closer, end + 2, end + 2 + len(closer))
    raise syntax_error("this comment does not end with */}}", opener, "write {{/* text */}}, with no space before }}")


def _action(text: str, position: int, opener: Token) -> Generator[Token, None, Token]:
    spaced = False
    while match := _TOKEN.match(text, position):
        kind, position = match.lastgroup or "", match.end()
        if kind != "space":
            token = Token(match[0] if kind == "sign" else kind, match[0], match.start(), position, spaced)
            if kind in ("field", "variable", "word", "sign") and not _ends_cleanly(token, text):
                break
            yield token
            if kind == "close":
                return token
        spaced = kind == "space"
    raise _stray(text, position, opener)


def _ends_cleanly(token: Token, text: str) -> bool:
    return token.kind in ("(", ")", ",", "|", "=", ":=") or text.startswith(_AFTER_NAME, token.end)


def _stray(text: str, position: int, opener: Token) -> ExpressionError:
    character = text[position : position + 1]
    at = Token("stray", character, position, position + 1)
    if character == "}" or text.find("}}", position) < 0:
        return syntax_error("this {{ is not closed with }}", opener, 'to write the braces themselves, use {{ "{{" }}')
    if character in "\"'`":
        return syntax_error(f"this {character} is not closed", at)
    shown = character if character.isascii() and character.isprintable() else f"the character U+{ord(character):04X}"
    return syntax_error(
        f"{shown} cannot be used here, in {brief(text[opener.start : text.find('}}', position) + 2])}", at
    )
