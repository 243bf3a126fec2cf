"""Deck's scan of a condition's names before CEL sees it, and what to write instead of a name that it refuses."""

import re

from deck_git.deck.condition.syntax import Token, syntax_error
from deck_git.deck.expression import ROOTS, ExpressionError, brief

WORD_OPERATORS = {"and": "&&", "or": "||", "not": "!"}
_INSTEAD = {
    "in": 'compare with each value: vars.role == "a" || vars.role == "b"',
    "has is defined": "a condition cannot ask whether a variable is set: give it a default in vars.yaml",
    "size len": "write vars.list.size()",
    "int uint double string bool dyn type": "conditions cannot convert: give the variable the right type in vars.yaml",
    "eq ne lt le gt ge": "write the comparison with ==, !=, <, <=, > or >=",
    "True TRUE yes False FALSE no None nil": "the constants are true, false and null",
    "AND OR NOT": "write &&, || and !",
    "env": "conditions cannot read the environment: pass the value with --var",
}


def mask_strings(text: str) -> str:
    """The text with its quoted parts blanked, as Deck does it: it knows no comment and no triple quote."""
    return re.sub(r"""(?s)"(?:\\.?|[^"\\])*+"?|'(?:\\.?|[^'\\])*+'?""", lambda match: " " * len(match[0]), text)


def prescan(text: str) -> None:
    masked = mask_strings(text)
    for match in re.finditer(r"[A-Za-z_][A-Za-z0-9_.]*", masked):
        if match[0] not in ("true", "false", "null") and match[0].partition(".")[0] not in ROOTS:
            raise _refusal(Token("name", brief(match[0]), *match.span()), text[: match.start()], text[match.end() :])


def _refusal(name: Token, before: str, after: str) -> ExpressionError:
    word = name.text
    if word in WORD_OPERATORS:
        return syntax_error(f"a condition has no {word}", name, f"write {WORD_OPERATORS[word]} instead")
    if before[-1:].isdigit():
        return syntax_error("Deck takes only plain decimal numbers in a condition", name, "text needs quotes")
    if before.endswith("-") and before[-2:-1].isalnum():
        return syntax_error("a key with a hyphen cannot follow a dot", name, 'write it as vars["my-key"]')
    if before.rstrip().endswith(".") and before.rstrip()[-2:-1] in ("]", ")", '"', "'"):
        if after.startswith("("):
            return syntax_error(f"Deck allows {word}() only straight after a dotted name, such as vars.a.b", name)
        keys = "".join(f'["{key}"]' for key in word.split("."))
        return syntax_error(f"Deck does not allow .{word} after a bracket", name, f"write {keys} instead")
    if re.search(r"\.(?:all|exists|exists_one|map|filter)\(\s*$", before[-40:]):
        return syntax_error(
            f"Deck does not allow a loop variable such as {word}", name, "keep the answer in a variable"
        )
    if hint := next((hint for words, hint in _INSTEAD.items() if word.partition(".")[0] in words.split()), None):
        return syntax_error(f"Deck does not allow {word} in a condition", name, hint)
    return syntax_error(f"{word} does not start with vars, runtime or context", name, _root_hint(word, before, after))


def _root_hint(word: str, before: str, after: str) -> str | None:
    first, dot, rest = word.partition(".")
    if after.startswith(("'", '"')) and first.lower() in ("r", "b"):
        return "write plain quoted text, with \\\\ for a backslash"
    if after.startswith("(") and not dot:
        return "the functions are size, contains, startsWith, endsWith and matches, as in vars.list.size()"
    if dot and (root := next((root for root in ROOTS if root.startswith(first.lower()[:3])), None)):
        return f"write {root}.{rest}"
    if dot and first in ("host", "os"):
        return f"write runtime.{'host.' if first == 'os' else ''}{word}"
    if not dot and before.rstrip().endswith(("==", "!=")):
        return f'write "{word}" for text, or vars.{word} for a variable'
    return f"write vars.{word}"
