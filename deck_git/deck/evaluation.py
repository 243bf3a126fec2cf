"""Evaluates one template or condition for every target, once for each distinct set of values that it reads."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from deck_git.deck.condition import compile_condition
from deck_git.deck.expression import MAX_TEXT, ExpressionError, Note
from deck_git.deck.scope import Scope
from deck_git.deck.spread import Probe, Targets, explore, spread_of
from deck_git.deck.template import Template, parse
from deck_git.deck.values import MAX_DEPTH, MAX_NODES, Path, Unknown, Value, dotted, follow, leaves

FAILED = Unknown("any", "<error>")


class Remark(NamedTuple):
    """A failure, or a silent wrong result, in a text. `via` is the variable that holds the text, if one does."""

    what: ExpressionError | Note
    via: Path | None = None


class Outcome(NamedTuple):
    value: Value  # a Spread, where targets differ; FAILED for a target on which it fails
    remarks: list[tuple[Targets, Remark]]
    reads: tuple[Path, ...]


class _Evaluation:
    """For one probe's target. Deck renders a whole-value template's value again, through lists and maps."""

    __slots__ = ("_data", "_done", "_open", "_probe", "_reads", "_scope", "_size", "remarks")

    def __init__(self, scope: Scope, probe: Probe, reads: dict[Path, None]) -> None:
        self._scope, self._probe, self._reads = scope, probe, reads
        self._data = scope.data(probe.target)
        self.remarks: list[Remark] = []
        self._open: list[Path] = []
        self._done: dict[Path, tuple[Value, float]] = {}
        self._size = 0.0  # as a share of the limits

    def _read(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self._reads[path] = None
            self._scope.narrow(self._probe, path)

    def condition(self, text: str) -> Value:
        try:
            condition = compile_condition(text)
            self._read(read.path for read in condition.reads)
            return condition.evaluate(self._data)
        except ExpressionError as error:
            self.remarks.append(Remark(error))
            return FAILED

    def template(self, text: str) -> Value:
        try:
            return self._text(text, None, 0)
        except ExpressionError as endless:
            self.remarks = [Remark(ExpressionError(endless.rule, endless.message, 0, len(text)))]
            return FAILED

    def _text(self, text: str, via: Path | None, depth: int) -> Value:
        try:
            template = parse(text)
            self._read(read.path for read in template.reads)
            value, notes = template.render(self._data)
        except ExpressionError as error:
            if error.rule == "limit":
                raise
            self.remarks.append(Remark(error, via))
            return FAILED
        self.remarks += (Remark(note, via) for note in notes)
        if template.whole:
            return self._injected(value, template.reads[0].path, depth + 1)
        if type(value) is str and "{{" in value:
            self.remarks += (Remark(note, via) for note in self._left_as_text(template, value))
        return value

    def _injected(self, value: Value, path: Path, depth: int) -> Value:
        if path in self._done:
            value, size = self._done[path]
            self._grow(size)
            return value
        if path in self._open:
            cycle = " -> ".join(dotted(each) for each in (*self._open[self._open.index(path) :], path))
            raise ExpressionError("var-cycle", f"variables refer to each other without end: {cycle}", 0, 0)
        before = self._size
        self._open.append(path)
        value = self._again(value, path, depth)
        self._open.pop()
        self._done[path] = (value, self._size - before)
        return value

    def _again(self, value: Value, path: Path, depth: int) -> Value:
        if depth > MAX_DEPTH:
            raise ExpressionError("limit", f"variables nest deeper than the limit of {MAX_DEPTH} levels", 0, 0)
        self._grow(1 / MAX_NODES)
        if type(value) is dict:
            return {key: self._again(child, (*path, key), depth + 1) for key, child in value.items()}
        if type(value) is list:
            return [self._again(child, (*path, index), depth + 1) for index, child in enumerate(value)]
        if type(value) is str and "{{" in value:
            value = self._text(value, path, depth)
        if type(value) is str:
            self._grow(len(value) / MAX_TEXT)
        return value

    def _grow(self, size: float) -> None:
        self._size += size
        if self._size > 1:
            raise ExpressionError("limit", f"variables expand past the limit of {MAX_NODES:,} values or 16 MiB", 0, 0)

    def _left_as_text(self, template: Template, result: str) -> Iterable[Note]:
        for read in template.reads:
            for _, text in leaves(follow(self._data, read.path)[1]):
                if type(text) is str and "{{" in text and (".vars" in text or ".runtime" in text) and text in result:
                    message = f"{dotted(read.path)} holds a template, which stays unrendered inside other text"
                    hint = "Deck renders a variable again only where it is the whole value; spell it out here"
                    yield Note("template-in-text", message, hint, read.start, read.end, read.path)
                    return


def _for_everyone(scope: Scope, text: str, how: Callable[[_Evaluation, str], Value]) -> Outcome:
    reads: dict[Path, None] = {}
    variants = []
    remarks: dict[object, tuple[Targets, Remark]] = {}

    def work(probe: Probe) -> tuple[Value, list[Remark]]:
        evaluation = _Evaluation(scope, probe, reads)
        return how(evaluation, text), evaluation.remarks

    for targets, (value, found) in explore(scope.fleet.everyone, work):
        variants.append((targets, value))
        for remark in found:
            key = (remark.what.rule, remark.what.start, remark.via, getattr(remark.what, "missing", None))
            earlier, remark = remarks.get(key, (0, remark))
            remarks[key] = (earlier | targets, remark)
    return Outcome(spread_of(variants), list(remarks.values()), tuple(reads))


render_text = partial(_for_everyone, how=_Evaluation.template)
decide = partial(_for_everyone, how=_Evaluation.condition)
