"""The `rawPath` of a structured edit: the way to a value inside a TOML, YAML or JSON file."""

import re

from deck_git.deck.values import Path


def parse_raw_path(text: str) -> Path | None:
    """The keys and indexes on the way, or None if Deck refuses the text."""
    text = text.strip()
    if text.startswith("/"):
        tokens = [token.replace("~1", "/").replace("~0", "~") for token in text[1:].split("/")]
    else:
        tokens = _dotted_tokens(text)
    path = tuple(_segment(token.strip()) for token in tokens)
    valid = path and all(segment >= 0 if isinstance(segment, int) else segment for segment in path)
    return path if valid else None


def _segment(token: str) -> str | int:
    return int(token) if re.fullmatch(r"[-+]?[0-9]{1,18}", token) else token


def _dotted_tokens(text: str) -> list[str]:
    """The parts of `a."b.c"[0]`. A malformed text gives none, or an empty one."""
    tokens: list[str] = []
    token: list[str] = []
    quoted = bracketed = after_bracket = False
    characters = iter(text)
    for character in characters:
        if quoted and character != '"':
            token.append(next(characters, "") if character == "\\" else character)
        elif character == '"' and (quoted or not bracketed or not token):
            quoted = not quoted
        elif character == " " and not token:
            continue
        elif character == "]" if bracketed else character in ".[":
            if token or bracketed or (character == "." and not after_bracket):
                tokens.append("".join(token))
            token, bracketed = [], character == "["
        else:
            token.append(character)
        after_bracket = character == "]" and not token
    if quoted or bracketed:
        return []
    return [*tokens, "".join(token)] if token else tokens
