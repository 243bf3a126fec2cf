"""A condition's syntax tree, which the CEL library does not expose. It covers what Deck's pre-scan lets through."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deck_git.deck.expression import ExpressionError, Span, brief, too_deep
from deck_git.deck.values import MAX_DEPTH

_TOKEN = r"""(?sx) (?P<space> [ \t\r\n\f]+ | //[^\n]* )
    | (?P<literal> "{3}(?:\\.|[^\\])*?"{3} | '{3}(?:\\.|[^\\])*?'{3} | "(?:\\.|[^"\\\r\n])*+" | '(?:\\.|[^'\\\r\n])*+'
        | [0-9]*\.[0-9]+ | [0-9]+ | (?:true|false|null)\b )
    | (?P<name> [A-Za-z_][A-Za-z0-9_]* )
    | (?P<sign> [=!]==? | [<>]= | && | \|\| | . )"""
_PRECEDENCE = {
    sign: level
    for level, signs in enumerate(("||", "&&", "== != < <= > >=", "+ -", "* / %"), 1)
    for sign in signs.split()
}
_HINTS = {
    "=": "write == to compare",
    "===": "write == to compare",
    "!==": "write != to compare",
    "&": "write && for and",
    "|": "write || for or",
    "$": "write a variable as vars.name",
}


class Token(NamedTuple):
    kind: str  # literal, name, sign or end
    text: str
    start: int
    end: int


class Node(NamedTuple):
    """`kind` is literal, name, field, method, index, list, map, group, unary, binary, logic or choice."""

    kind: str
    text: str  # the literal, the name or the operator
    children: "tuple[Node, ...]"
    start: int
    end: int
    depth: int


def syntax_error(message: str, at: Span, hint: str | None = None) -> ExpressionError:
    return ExpressionError("when-syntax", message, at.start, at.end, hint=hint)


def tokenize(text: str) -> Iterator[Token]:
    end = len(text.rstrip())
    for match in re.compile(_TOKEN).finditer(text, len(text) - len(text.lstrip()), end):
        if match.lastgroup != "space":
            yield Token(match.lastgroup or "", match[0], *match.span())
    yield Token("end", "", end, end)


def parse(text: str) -> Node:
    parser = _Parser(text)
    tree = parser.expression()
    parser.take("")
    return tree


def _node(kind: str, text: str, children: list[Node], first: Span, last: Span) -> Node:
    depth = max((child.depth + 1 for child in children), default=0)
    node = Node(kind, text, tuple(children), first.start, last.end, depth)
    # The levels of a path and a comparison inside the deepest parentheses do not count against the user.
    if depth > MAX_DEPTH + 10:
        raise too_deep("condition", node)
    return node


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = tokenize(text)
        self._next = self._last = next(self._tokens)
        self._depth = 0

    def take(self, expected: str | None = None) -> Token:
        if expected is not None and self._next.text != expected:
            raise self._unexpected(expected)
        self._last, self._next = self._next, next(self._tokens, self._next)
        return self._last

    def _accept(self, sign: str) -> bool:
        return self._next.text == sign and bool(self.take())

    def _unexpected(self, expected: str = "") -> ExpressionError:
        token = self._next
        if token.kind == "end":
            return syntax_error(f"{expected or 'a value'} is missing after {brief(self._last.text)}", self._last)
        if token.text in ("'", '"'):
            return syntax_error(f"this {token.text} is not closed", token)
        shown = (
            brief(token.text)
            if token.text.isascii() or token.kind != "sign"
            else f"the character U+{ord(token.text):04X}"
        )
        return syntax_error(f"{shown} cannot be used here", token, _HINTS.get(token.text))

    def expression(self) -> Node:
        if self._depth > MAX_DEPTH:
            raise too_deep("condition", self._last)
        self._depth += 1
        node = self._operators(1)
        if self._accept("?"):
            chosen = self._operators(1)
            self.take(":")
            node = _node("choice", "?", [node, chosen, self.expression()], node, self._last)
        self._depth -= 1
        return node

    def _operators(self, lowest: int) -> Node:
        node = self._unary()
        while (level := _PRECEDENCE.get(self._next.text, 0)) >= lowest:
            sign = self.take().text
            self._depth += level > 2 and lowest > 3
            operands = [node, self._operators(level + 1)]
            self._depth -= level > 2 and lowest > 3
            while level <= 2 and self._accept(sign):
                operands.append(self._operators(level + 1))
            node = _node("logic" if level <= 2 else "binary", sign, operands, node, self._last)
        return node

    def _unary(self) -> Node:
        first, count = self._next, 0
        while first.text in ("!", "-") and self._accept(first.text):
            count += 1
        is_negative_number = first.text == "-" and count == 1 and self._next.text[-1:].isdigit()
        if is_negative_number and self._next.kind == "literal":
            return self._member(_node("literal", f"-{self.take().text}", [], first, self._last))
        node = self._member(self._primary())
        # CEL's parser drops signs in pairs, so !!x is x, whatever its type.
        return _node("unary" if count % 2 else "group", first.text, [node], first, node) if count else node

    def _member(self, node: Node) -> Node:
        while self._next.text in (".", "["):
            if self.take().text == "[":
                node = _node("index", "[", [node, self.expression()], node, self.take("]"))
                continue
            name = self._name()
            if self._accept("("):
                node = _node("method", name, [node, *self._items(")")], node, self._last)
            else:
                node = _node("field", name, [node], node, self._last)
        return node

    def _name(self) -> str:
        if self._next.kind != "name":
            raise self._unexpected("a name")
        return self.take().text

    def _primary(self) -> Node:
        first = self._next
        if first.kind == "literal":
            return _node("literal", self.take().text, [], first, first)
        if self._accept(".") or first.kind == "name":
            return _node("name", self._name(), [], first, self._last)
        if self._accept("("):
            return _node("group", "(", [self.expression()], first, self.take(")"))
        if self._accept("["):
            return _node("list", "[", self._items("]"), first, self._last)
        if self._accept("{"):
            return _node("map", "{", self._items("}"), first, self._last)
        raise self._unexpected()

    def _items(self, closer: str) -> list[Node]:
        items = []
        while self._next.text != closer:
            items.append(self.expression())
            if closer == "}":
                self.take(":")
                items.append(self.expression())
            if not self._accept(","):
                break
        self.take(closer)
        return items
