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
_ESCAPE = r"""(?s)\\(?:[abfnrtv"'\\?`]|[0-3][0-7]{2}|[xX][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|(.))"""
_LEVELS = (("*", "/", "%"), ("+", "-"), ("==", "!=", "<", "<=", ">", ">="), ("&&",), ("||",))  # tightest first
_BINARY = frozenset(sign for level in _LEVELS for sign in level)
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
    depth = max((child.depth + (kind != "group") for child in children), default=0)
    node = Node(kind, text, tuple(children), first.start, last.end, depth)
    # The margin is for the path and the comparison that stand inside the deepest parentheses.
    if depth > MAX_DEPTH + 10:
        raise too_deep("condition", node)
    return node


def _bind(level: tuple[str, ...], operands: list[Node], signs: list[str]) -> tuple[list[Node], list[str]]:
    """Join the operands on either side of this level's signs. A run of && or || becomes one node, however long."""
    runs, left_over = [[operands[0]]], []
    for sign, operand in zip(signs, operands[1:], strict=True):
        if sign not in level:
            runs.append([operand])
            left_over.append(sign)
        elif sign in ("&&", "||"):
            runs[-1].append(operand)
        else:
            runs[-1] = [_node("binary", sign, [*runs[-1], operand], runs[-1][0], operand)]
    return [_node("logic", level[0], run, run[0], run[-1]) if run[1:] else run[0] for run in runs], left_over


def _check_escapes(literal: Token) -> None:
    for match in re.finditer(_ESCAPE, literal.text):
        if match[1]:
            at = Token("sign", match[0], literal.start + match.start(), literal.start + match.end())
            raise syntax_error(
                f"{brief(at.text)} is not an escape that conditions know", at, "write \\\\ for a backslash"
            )


def bare(node: Node) -> Node:
    while node.kind == "group":
        node = node.children[0]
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
        node = self._operators()
        if self._accept("?"):
            chosen = self._operators()
            self.take(":")
            node = _node("choice", "?", [node, chosen, self.expression()], node, self._last)
        self._depth -= 1
        return node

    def _operators(self) -> Node:
        operands, signs = [self._unary()], []
        while self._next.text in _BINARY:
            signs.append(self.take().text)
            operands.append(self._unary())
        for level in _LEVELS:
            operands, signs = _bind(level, operands, signs)
        return operands[0]

    def _unary(self) -> Node:
        first, count = self._next, 0
        while first.text in ("!", "-") and self._accept(first.text):
            count += 1
        if first.text == "-" and count == 1 and self._next.kind == "literal" and self._next.text[-1].isdigit():
            return self._member(self._negative(first))
        node = self._member(self._negative(self.take()) if self._next.text == "-" else self._primary())
        # CEL's parser drops signs in pairs, so !!x is x, whatever its type.
        return _node("unary" if count % 2 else "group", first.text, [node], first, node) if count else node

    def _negative(self, minus: Token) -> Node:
        if self._next.kind != "literal":
            raise self._unexpected()
        return _node("literal", f"-{self.take().text}", [], minus, self._last)

    def _member(self, node: Node) -> Node:
        while self._next.text in (".", "["):
            if self.take().text == "[":
                node = _node("index", "[", [node, self.expression()], node, self.take("]"))
                if bare(node.children[1]).text == "null":
                    raise syntax_error("null cannot be a key", node.children[1])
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
            _check_escapes(first)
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
