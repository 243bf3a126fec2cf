"""Comments of the form `# deck-git: ignore[rule] reason`."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from deck_git.deck.document import Document, Place
from deck_git.deck.spelling import did_you_mean
from deck_git.lint.finding import Severity
from deck_git.lint.rules import RULES, Problem, declare

IGNORE_COMMENT = r"(?i)#[ \t]*deck-git[ \t]*:[ \t]*ignore[ \t]*(?:\[([^\]\n]*)\])?[^\r\n]*"

declare(
    "unused-ignore",
    Severity.ADVISORY,
    """An ignore comment silences nothing. It covers its own line, or the next one if it stands alone, with
everything that is indented below that line.

-# deck-git: ignore[var-undefined] given on site
 - {id: greet, kind: Message, spec: {message: hello}}
""",
)


class Ignore(NamedTuple):
    place: Place
    rule: str
    lines: range

    def unused(self) -> Problem:
        if self.rule not in RULES:
            hint = did_you_mean(self.rule, RULES) or "write # deck-git: ignore[RULE] and the reason"
            message = f"there is no rule {self.rule}" if self.rule else "this comment names no rule"
        elif not RULES[self.rule].can_be_silenced:
            message, hint = f"{self.rule} cannot be silenced", "Deck itself refuses what it reports"
        else:
            message, hint = f"there is no {self.rule} finding here to ignore", "remove the comment"
        return Problem(self.place, message, hint, cause=self.rule, rule="unused-ignore")


def ignores_in(document: Document) -> Iterator[Ignore]:
    matches = list(re.finditer(IGNORE_COMMENT, document.text)) if "deck-git" in document.text.lower() else []
    texts = sorted(document.text_spans()) if matches else []
    for match in matches:
        before = bisect_right(texts, (match.start(), len(document.text)))
        if before and _holds(document.text, *texts[before - 1], match.start()):
            continue
        lines = _covered(document.lines, document.position(match.start())[0])
        for rule in (match[1] or "").split(","):
            yield Ignore(Place(document, inside=match.span()), rule.strip().lower(), lines)


def _holds(text: str, start: int, end: int, at: int) -> bool:
    """Whether `at` is part of a text value. A block scalar's first line can have a comment."""
    return at < end and (text[start] not in "|>" or "\n" in text[start:at])


def _covered(lines: list[str], first: int) -> range:
    while first < len(lines) and _is_filler(lines[first - 1]):
        first += 1
    head, last = lines[first - 1], first
    # A list may stand at the indentation of the key that it belongs to.
    item = None if head.lstrip().startswith("- ") else " " * _indent(head) + "- "
    while last < len(lines) and (
        _is_filler(line := lines[last]) or _indent(line) > _indent(head) or (item and line.startswith(item))
    ):
        last += 1
    return range(first, last + 1)


def _is_filler(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
