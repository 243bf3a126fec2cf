"""A condition written with habits from other languages, put into CEL."""

import re

from deck_git.deck.condition.prescan import WORD_OPERATORS, mask_strings
from deck_git.deck.condition.syntax import Token, tokenize

_SIGNS = {**WORD_OPERATORS, "=": "==", "===": "==", "!==": "!="}


def unwrapped(text: str) -> str:
    """The text without {{ }} around the whole of it, or around each variable."""
    whole = re.fullmatch(r"(?s)(\s*)\$?\{\{-?((?:(?!\}\}).)*?)-?\}\}(\s*)", text)
    if whole:
        return whole[1] + _without_root_dots(whole[2].strip()) + whole[3]
    masked = mask_strings(text)
    return re.sub(
        r"\{\{\s*\$?\.?([a-z][\w.]*)\s*\}\}", lambda match: match[1] if masked[match.start()] == "{" else match[0], text
    )


def _without_root_dots(text: str) -> str:
    masked = mask_strings(text)
    dot = r"(?<![\w)\]])\$?\.(?=vars|runtime|context)"
    return re.sub(dot, lambda match: match[0] if masked[match.start()] == " " else "", text)


def rewritten(text: str) -> str:
    """The text with CEL's operators. The caller checks that it compiles."""
    tokens = list(tokenize(text))
    replacements: dict[int, str] = {}
    closers = [0] * len(tokens)
    for position, token in enumerate(tokens):
        if token.text not in _SIGNS or (position and tokens[position - 1].text == "."):
            continue
        replacements[position] = _SIGNS[token.text]
        # `not a == b` negates the comparison, while `!a == b` would negate only a.
        if token.text == "not" and (last := _end_of_comparison(tokens, position + 1)):
            replacements[position] = "!("
            closers[last] += 1
    parts, end = [], 0
    for position, token in enumerate(tokens):
        if not (position and tokens[position - 1].text == "not" and position - 1 in replacements):
            parts.append(text[end : token.start])
        parts.append(replacements.get(position, token.text) + ")" * closers[position])
        end = token.end
    return "".join(parts) + text[end:]


def _end_of_comparison(tokens: list[Token], first: int) -> int | None:
    """The last token of the operand that starts at `first`, if it holds an operator outside any bracket."""
    depth, compares, position = 0, False, first
    for position in range(first, len(tokens)):
        kind, text, _, _ = tokens[position]
        depth += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
        is_field = tokens[position - 1].text == "."
        if depth < 0 or (depth == 0 and not is_field and text in ("and", "or", "&&", "||", "?", ":", ",", "")):
            break
        compares |= depth == 0 and kind == "sign" and text not in (".", "!", ")", "]", "}")
    return position - 1 if compares else None
