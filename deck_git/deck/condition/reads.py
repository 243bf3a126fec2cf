"""What a condition reads, and what it compares with a constant."""

from collections.abc import Iterator
from typing import NamedTuple

from deck_git.deck.condition import cel
from deck_git.deck.condition.syntax import Node, bare
from deck_git.deck.expression import Read
from deck_git.deck.values import Path, Value

MACROS = ("all", "exists", "exists_one", "filter", "map")


class Comparison(NamedTuple):
    """`PATH == literal` or `PATH != literal`, in either order. The offsets are the literal's."""

    read: Read
    literal: Value
    start: int
    end: int


def survey(node: Node, hidden: frozenset[str] = frozenset()) -> Iterator[Read | Comparison]:
    """`hidden` holds the roots whose names a macro has taken for its loop variable."""
    if (path := _path(node)) is not None:
        if path[0] not in hidden:
            yield Read(path, node.start, node.end)
        return
    children = node.children
    if node.kind == "method" and node.text in MACROS:
        yield from survey(children[0], hidden)
        hidden, children = hidden | {bare(children[1]).text}, children[2:]
    if node.kind == "binary" and node.text in ("==", "!="):
        left, right = map(bare, children)
        for side, other in ((left, right), (right, left)):
            if other.kind == "literal" and (path := _path(side)) and path[0] not in hidden:
                yield Comparison(Read(path, side.start, side.end), cel.literal(other.text), other.start, other.end)
    for child in children:
        yield from survey(child, hidden)


def _path(node: Node) -> Path | None:
    if node.kind == "name":
        return (node.text,)
    if node.kind == "field":
        key = node.text
    elif node.kind == "index" and node.children[1].kind == "literal":
        key = cel.literal(node.children[1].text)
    else:
        return None
    path = _path(bare(node.children[0]))
    return (*path, key) if path and type(key) in (str, int) else None
