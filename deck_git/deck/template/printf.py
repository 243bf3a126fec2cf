"""Go's printf: which argument goes to which verb, and what is printed when they do not match."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deck_git.deck.expression import kind_of
from deck_git.deck.template.printing import plain
from deck_git.deck.template.verbs import Verb, go_type
from deck_git.deck.values import Value

_INDEX = r"(\[[^]]{0,20}\])?"
_DIRECTIVE = rf"(?s)%([-+# 0]*){_INDEX}(\*|[0-9]*)(?:\.(?=.){_INDEX}(\*|[0-9]*))?{_INDEX}(.?)"
_MAX_WIDTH = 1_000_000


class Use(NamedTuple):
    verb: Verb
    argument: int


class Complaint(NamedTuple):
    """What Go prints in place of a verb that it cannot serve."""

    text: str


def pieces(layout: str, values: Sequence[Value]) -> Iterator[str | Use | Complaint]:
    cursor, position = _Cursor(values), 0
    for match in re.finditer(_DIRECTIVE, layout):
        yield layout[position : match.start()]
        position = match.end()
        # Go gives up on the rest of the layout at a number that it finds too long.
        if not match[7] or any(_too_long(digits or "") for digits in (match[3], match[5])):
            yield Complaint("%!(NOVERB)")
            position = len(layout)
            break
        yield from cursor.directive(match)
    yield layout[position:]
    if not cursor.reordered and (extra := values[cursor.next :]):
        listed = ", ".join(plain(value) if value is None else f"{go_type(value)}={plain(value)}" for value in extra)
        yield Complaint(f"%!(EXTRA {listed})")


def _too_long(digits: str) -> bool:
    return digits != "*" and int(digits.lstrip("0")[:-1][:9] or 0) > _MAX_WIDTH


class _Cursor:
    def __init__(self, values: Sequence[Value]) -> None:
        self._values = values
        self._valid = True
        self.next = 0
        self.reordered = False

    def directive(self, match: re.Match[str]) -> Iterator[str | Use | Complaint]:
        flags, first_index, width_text, precision_index, precision_text, last_index, letter = match.groups()
        self._valid = not first_index or width_text == "*" or not (width_text or precision_text is not None)
        self._seek(first_index)
        if (width := self._number(width_text)) is None:
            yield Complaint("%!(BADWIDTH)")
        elif width < 0:
            flags += "-"
        precision = None
        if precision_text is not None:
            self._seek(precision_index)
            if (precision := self._number(precision_text)) is None or precision < 0:
                precision = None
                yield Complaint("%!(BADPREC)")
        self._seek(last_index)
        if letter == "%":
            yield "%"
        elif not self._valid or self.next >= len(self._values):
            yield Complaint(f"%!{letter}({'MISSING' if self._valid else 'BADINDEX'})")
        else:
            yield Use(Verb(letter, flags, abs(width or 0), precision), self.next)
            self.next += 1

    def _seek(self, index: str | None) -> None:
        if index:
            self.reordered = True
            if re.fullmatch(r"\[[0-9]{1,7}\]", index) and 1 <= int(index[1:-1]) <= len(self._values):
                self.next = int(index[1:-1]) - 1
            else:
                self._valid = False

    def _number(self, text: str) -> int | None:
        if text != "*":
            return int(text.lstrip("0") or 0)
        if self.next >= len(self._values):
            return None
        value = self._values[self.next]
        self.next += 1
        if kind_of(value) == "any":
            return 0
        return int(value) if kind_of(value) == "int" and abs(value) <= _MAX_WIDTH else None
