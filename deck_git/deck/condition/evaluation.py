"""A condition's value. Logic and lookups are done here, since the library knows neither unknowns nor paths."""

from collections.abc import Iterable
from typing import TypeAlias

from deck_git.deck.condition import cel, operators
from deck_git.deck.condition.operators import ANYTHING, MAYBE, SIZE
from deck_git.deck.condition.reads import MACROS
from deck_git.deck.condition.syntax import Node, bare
from deck_git.deck.expression import MAX_ITERATIONS, ExpressionError, brief, either, kind_of, undefined, unknown_part
from deck_git.deck.values import Path, Unknown, Value, type_name

# A value, and where in the data it came from.
Traced: TypeAlias = tuple[Value, Path | None]
Scope: TypeAlias = dict[str, Traced]

_REASONS = {
    "by zero": "divides by zero",
    "overflow": "gives too large a number",
    "regular expression": "has a pattern that is not a valid regular expression",
}


def _weight(value: Value) -> int:
    """The steps that a built value counts for, since nested macros can double one at every level."""
    if isinstance(value, list | dict):
        return 1 + sum(map(_weight, value.values() if isinstance(value, dict) else value))
    return 1 + len(value) // 16 if isinstance(value, str) else 1


class Evaluation:
    def __init__(self, text: str) -> None:
        self._text = text
        self._steps = 0

    def truth(self, node: Node, scope: Scope) -> bool | None:
        value = self._value(node, scope)
        if isinstance(value, bool):
            return value
        if value is SIZE:  # certainly a number, though Unknown has no such type
            value = 0
        if kind_of(value) in ("bool", "any"):
            return None
        source = self._source(node)
        example = {"string": '== "yes"', "int": "> 0", "float": "> 0", "list": "!= []"}.get(kind_of(value), "!= null")
        if value in ("true", "false"):
            example = '== "true"'
        message = f"{source} is {type_name(value)}, but true or false is needed"
        raise self._failure(message, node, f"compare it with something, as in {source} {example}")

    def _source(self, node: Node) -> str:
        return brief(self._text[node.start : node.end])

    @staticmethod
    def _failure(message: str, node: Node, hint: str | None = None) -> ExpressionError:
        return ExpressionError("when-error", message, node.start, node.end, hint=hint)

    def _value(self, node: Node, scope: Scope) -> Value:
        return self._traced(node, scope)[0]

    def _traced(self, node: Node, scope: Scope) -> Traced:
        children = node.children
        match node.kind:
            case "name":
                return scope[node.text]
            case "field":
                return self._part(self._traced(children[0], scope), node.text, node)
            case "literal":
                return cel.literal(node.text), None
            case "index":
                return self._part(self._traced(children[0], scope), self._value(children[1], scope), node)
            case "group":
                return self._traced(children[0], scope)
            case "logic":
                return self._logic(node.text == "||", ((child, scope) for child in children)), None
            case "choice":
                return self._choice(node, scope)
            case "unary" if node.text == "!":
                holds = self.truth(children[0], scope)
                return MAYBE if holds is None else not holds, None
            case "method" if node.text in MACROS:
                return self._macro(node, scope), None
        result = self._operation(node, [self._traced(child, scope)[0] for child in children])
        self._spend(_weight(result), node)
        return result, None

    def _spend(self, steps: int, node: Node) -> None:
        self._steps += steps
        if self._steps > MAX_ITERATIONS:
            raise ExpressionError("limit", "the condition takes more than a million steps", node.start, node.end)

    def _logic(self, decisive: bool, operands: Iterable[tuple[Node, Scope]]) -> Value:
        """One decisive operand hides the errors of all others, wherever it stands. An unknown one hides none."""
        error, undecided = None, False
        for operand, scope in operands:
            try:
                holds = self.truth(operand, scope)
            except ExpressionError as raised:
                if raised.rule == "limit":
                    raise
                error = error or raised
                continue
            if holds is decisive:
                return decisive
            undecided |= holds is None
        if error:
            raise error
        return MAYBE if undecided else not decisive

    def _choice(self, node: Node, scope: Scope) -> Traced:
        test, chosen, otherwise = node.children
        if (holds := self.truth(test, scope)) is not None:
            return self._traced(chosen if holds else otherwise, scope)
        return either(self._value(chosen, scope), self._value(otherwise, scope), ANYTHING.shown), None

    def _part(self, holder: Traced, key: Value, node: Node) -> Traced:
        value, path = holder
        kind = kind_of(value)
        if isinstance(key, float) and key.is_integer():
            key = int(key)
        if isinstance(key, Unknown):
            if kind in ("map", "any") or (kind == "list" and key.type == "any"):
                return ANYTHING, None
        elif kind == "map" and not isinstance(key, list | dict) and key in value:
            return value[key], path and (*path, key)
        elif kind == "any" or (kind == "list" and kind_of(key) == "int" and key >= 0 and isinstance(value, Unknown)):
            return unknown_part(value, key if isinstance(key, int) else str(key)), None
        elif isinstance(key, str):
            raise undefined(value, path, key, node, "when-error")
        elif kind == "list" and kind_of(key) == "int" and key >= 0 and key < len(value):
            return value[key], path and (*path, key)
        size = f" of length {len(value)}" if isinstance(value, list) else ""
        holder_text, key_text = map(self._source, node.children)
        raise self._failure(f"{holder_text} is {type_name(value)}{size}, and has no item {key_text}", node)

    def _operation(self, node: Node, operands: list[Value]) -> Value:
        try:
            match node.kind:
                case "list":
                    return operands
                case "map":
                    keys = operands[::2]
                    is_plain = all(isinstance(key, str | int) for key in keys)
                    return dict(zip(keys, operands[1::2], strict=True)) if is_plain else ANYTHING
                case "unary":
                    return operators.negative(*operands)
                case "method":
                    return operators.method(node.text, operands)
            return operators.binary(node.text, *operands)
        except cel.OperatorError as error:
            raise self._explained(str(error), node, operands) from None

    def _explained(self, report: str, node: Node, operands: list[Value]) -> ExpressionError:
        if "overload" not in report:
            fallback = _REASONS["regular expression"] if node.text == "matches" else "cannot be worked out"
            reason = next((reason for words, reason in _REASONS.items() if words in report), fallback)
            return self._failure(f"{self._source(node)} {reason}", node)
        described = " and ".join(
            f"{self._source(child)} ({type_name(value)})" for child, value in zip(node.children, operands, strict=True)
        )
        kinds, hint = {*map(kind_of, operands)}, None
        if kinds == {"int", "float"}:
            hint = "write both with a decimal point, or both without"
        elif "string" in kinds and kinds & {"int", "float"}:
            hint = "a number in quotes is text, and so is every fact about the host"
        return self._failure(f"{node.text} cannot be used with {described}", node, hint)

    def _macro(self, node: Node, scope: Scope) -> Value:
        """Deck's pre-scan lets a macro through if its variable borrows a root's name: `vars.l.all(context, ...)`."""
        target, variable, *bodies = node.children
        source = self._value(target, scope)
        if kind_of(source) not in ("list", "map", "any"):
            raise self._failure(f"{self._source(target)} is {type_name(source)}, but {node.text} needs a list", target)
        items = [unknown_part(source, 0)] if isinstance(source, Unknown) else source
        self._spend(len(items) * (node.end - variable.start), node)
        scopes = [scope | {bare(variable).text: (item, None)} for item in items]
        if node.text in ("all", "exists"):
            result = self._logic(node.text == "exists", ((bodies[0], inner) for inner in scopes))
            return MAYBE if isinstance(source, Unknown) else result
        kept = [(node.text == "map" and len(bodies) == 1) or self.truth(bodies[0], inner) for inner in scopes]
        taken = bodies[-1] if node.text == "map" else variable
        values = [self._value(taken, inner) for inner, keep in zip(scopes, kept, strict=True) if keep is not False]
        if isinstance(source, Unknown) or None in kept:
            return MAYBE if node.text == "exists_one" else ANYTHING
        return len(values) == 1 if node.text == "exists_one" else values
