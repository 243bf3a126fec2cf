"""Expressions compiled to closures."""

from collections.abc import Callable
from typing import TypeAlias

from deck_git.deck.expression import Span, either, kind_of, named, unbracketed
from deck_git.deck.template.functions import FUNCTIONS
from deck_git.deck.template.logic import truth
from deck_git.deck.template.lookup import field_or_method
from deck_git.deck.template.nodes import DOT, Call, Constant, Expression, Fields, Group, Invalid, Misapplied, Variable
from deck_git.deck.template.printing import plain
from deck_git.deck.template.rendering import Rendering, Traced, failure
from deck_git.deck.template.texts import admit
from deck_git.deck.values import Unknown, type_name

Evaluate: TypeAlias = Callable[[Rendering, Traced], Traced]


def compile_expression(node: Expression) -> Evaluate:
    match node:
        case Constant(value):
            constant = Traced(value)
            return lambda run, dot: constant
        case Variable():
            return _variable(node)
        case Fields():
            return _fields(node)
        case Call():
            return _call(node)
        case Group():
            return _group(node)
        case Misapplied():
            return _misapplied(node)
        case Invalid(message):
            return _failing(message, node)


def _failing(message: str, at: Span, hint: str | None = None) -> Evaluate:
    def fail(run: Rendering, dot: Traced) -> Traced:
        raise failure(message, at, hint)

    return fail


def _variable(node: Variable) -> Evaluate:
    if (slot := node.slot) == DOT:
        return lambda run, dot: dot
    undeclared = _failing("this variable is not declared on the way here", node)
    return lambda run, dot: run.variables.get(slot) or undeclared(run, dot)


def _fields(node: Fields) -> Evaluate:
    base, keys = compile_expression(node.base), node.keys

    def fields(run: Rendering, dot: Traced) -> Traced:
        found = base(run, dot)
        value, path, _ = found
        try:
            for key in keys:
                value = value[key]
        except (KeyError, TypeError):
            for key in keys:
                found = field_or_method(found, key, node)
            return found
        return Traced(value, None if path is None else path + keys)

    return fields


def _group(node: Group) -> Evaluate:
    evaluate = compile_expression(node.value)

    def assign(run: Rendering, dot: Traced) -> Traced:
        result = evaluate(run, dot)
        for slot in node.slots:
            run.variables[slot] = result
        return result

    return assign if node.slots else evaluate


def _misapplied(node: Misapplied) -> Evaluate:
    target = compile_expression(node.target)

    def misapplied(run: Rendering, dot: Traced) -> Traced:
        found = target(run, dot)
        if isinstance(node.target, Fields) and kind_of(found.value) == "any" and found.path is None:
            return found
        message = f"{named(found.path)} is {type_name(found.value)}, not a function, so nothing can be passed to it"
        raise failure(message, node, "a function comes before its values, as in eq A B; use print A B to join values")

    return misapplied


def _call(node: Call) -> Evaluate:
    apply, least, most = FUNCTIONS[node.function]
    arguments = list(map(compile_expression, node.arguments))
    piped = compile_expression(node.piped) if node.piped else None
    count = len(arguments) + bool(piped)
    if count < least or (most is not None and count > most):
        wanted = f"{least}" if least == most else f"at least {least}" if count < least else f"at most {most}"
        message = f"{node.function} takes {wanted} value{'' if wanted.endswith('1') else 's'}, but is given {count}"
        return _failing(message, node, "put an inner call in parentheses, as in not (eq A B)")
    if apply is None:
        return _short_circuit(node, arguments, piped)

    def call(run: Rendering, dot: Traced) -> Traced:
        last = [piped(run, dot)] if piped else []
        return apply(run, node, [argument(run, dot) for argument in arguments] + last)

    return call


def _short_circuit(node: Call, arguments: list[Evaluate], piped: Evaluate | None) -> Evaluate:
    stops_at = node.function == "or"

    def short_circuit(run: Rendering, dot: Traced) -> Traced:
        last = piped(run, dot) if piped else None
        undecided = []
        for argument in arguments if piped else arguments[:-1]:
            result = argument(run, dot)
            if (holds := truth(result.value)) is stops_at:
                break
            if holds is None:
                undecided.append(result.value)
        else:
            result = last or arguments[-1](run, dot)
        for earlier in reversed(undecided):
            admit(run, [earlier, result.value], node)
            result = _first_or_second(earlier, result, node.function)
        return result

    return short_circuit


def _first_or_second(first: Unknown, second: Traced, function: str) -> Traced:
    # If `first` is the result, it is true for `or` and false for `and`.
    stopped = {"bool": function == "or", "string": first if function == "or" else ""}.get(first.type, first)
    shown = f"<{unbracketed(f'{first.shown} {function} {plain(second.value)}')}>"
    return Traced(either(stopped, second.value, shown), None, second.notes)
