"""The CEL library: it checks a condition's types and applies each operator. It is loaded on first use."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from deck_git.deck.condition.syntax import Node, Token, syntax_error
from deck_git.deck.expression import ROOTS, ExpressionError, brief
from deck_git.deck.values import Value

if TYPE_CHECKING:
    from cel_expr_python.cel import Env, Expression

_OPERANDS = ("a", "b", "c")
_TYPES = {
    "string": "text",
    "int": "a whole number",
    "double": "a number with a decimal point",
    "bool": "true or false",
    "null_type": "null",
    "list": "a list",
    "map": "a map",
    "dyn": "a variable",
}


class OperatorError(Exception):
    """CEL's reason for having no result."""


@cache
def _environment() -> "Env":
    from cel_expr_python import cel

    roots = dict.fromkeys(ROOTS, cel.Type.Map(cel.Type.STRING, cel.Type.DYN))
    return cel.NewEnv(variables=roots | dict.fromkeys(_OPERANDS, cel.Type.DYN))


@lru_cache(maxsize=4096)
def _compiled(source: str) -> "Expression":
    return _environment().compile(source.encode(errors="replace").decode())


def apply(source: str, *operands: Value) -> Value:
    """The value of a small expression over a, b and c."""
    result = _compiled(source).eval(data=dict(zip(_OPERANDS, operands, strict=False)))
    if result.type().name() == "ERROR":
        raise OperatorError(str(result.value()))
    return result.plain_value()


@lru_cache(maxsize=4096)
def literal(source: str) -> Value:
    return apply(source)


def check(text: str, node: Node) -> None:
    """Raise where CEL's parser or type checker refuses this part of the text."""
    source = text[node.start : node.end]
    try:
        _compiled(source)
    except RuntimeError as error:
        if "limit" not in str(error).partition("\n")[0].rpartition("'")[2]:
            raise _explained(str(error), source, node.start) from None
        # The library stops at 32 levels, where Deck goes on, so the parts are checked one by one.
        for child in node.children:
            check(text, child)


def _explained(report: str, source: str, offset: int) -> ExpressionError:
    start, reason = offset, report
    if place := re.search(r"<input>:(\d+):(\d+): (.*)", report):
        lines_before = source.split("\n")[: int(place[1]) - 1]
        start += min(sum(len(line) + 1 for line in lines_before) + max(int(place[2]) - 1, 0), len(source) - 1)
        reason = place[3]
    at = Token("sign", "", start, start + 1)
    if name := re.match(r"undeclared reference to '(.*?)'", reason):
        hint = "the functions are size, contains, startsWith, endsWith and matches"
        return syntax_error(f"conditions have no function {brief(name[1])}", at, hint)
    if overload := re.match(r"found no matching overload for '(.*?)' applied to '(.*)'", reason):
        outermost = overload[2]
        while (shorter := re.sub(r"(?<=list|.map)\([^()]*\)", "", f" {outermost}").strip()) != outermost:
            outermost = shorter
        types = " and ".join(_TYPES.get(name, name) for name in re.findall(r"\w+", outermost))
        return syntax_error(f"{overload[1].replace('_', '')} cannot be used with {types}", at)
    return syntax_error(f"the condition is not valid CEL: {brief(reason.removeprefix('Syntax error: '))}", at)
