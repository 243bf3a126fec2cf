"""Go's built-in template functions. Deck adds none."""

from collections.abc import Callable
from typing import NamedTuple

from deck_git.deck.template import logic, lookup, texts
from deck_git.deck.template.nodes import Call
from deck_git.deck.template.rendering import Rendering, Traced, failure


class Function(NamedTuple):
    # None for `and` and `or`, which decide how many of their arguments are evaluated.
    apply: Callable[[Rendering, Call, list[Traced]], Traced] | None
    least: int = 0
    most: int | None = None


def _call(run: Rendering, call: Call, arguments: list[Traced]) -> Traced:
    raise failure("call needs a function, and no variable can hold one", call)


FUNCTIONS = {
    "and": Function(None, 1),
    "or": Function(None, 1),
    "not": Function(logic.not_, 1, 1),
    "eq": Function(logic.equality, 2),
    "ne": Function(logic.equality, 2, 2),
    **dict.fromkeys(("lt", "le", "gt", "ge"), Function(logic.order, 2, 2)),
    "len": Function(lookup.length, 1, 1),
    "index": Function(lookup.index, 1),
    "slice": Function(lookup.slice_, 1, 4),
    "print": Function(texts.print_),
    "println": Function(texts.println),
    "printf": Function(texts.printf, 1),
    **dict.fromkeys(("html", "js", "urlquery"), Function(texts.escape)),
    "call": Function(_call),
}
