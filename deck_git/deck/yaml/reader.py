"""Builds values from libyaml's events as Go's yaml.v3 does, within limits.

PyYAML's own composer will not do: it refuses a reused anchor, which Go takes, and cannot stop at a depth.
"""

import math
import re
from typing import Any, NamedTuple

from yaml import (
    AliasEvent,
    CBaseLoader,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    StreamEndEvent,
)

from deck_git.deck.values import MAX_DEPTH, MAX_NODES, Value, type_name
from deck_git.deck.yaml.scalars import plain_scalar, tagged_scalar

# Stand-ins, one character each, for a backslash and a colon that Go reads and libyaml refuses.
DROPPED, COLON = "\U000ffff0", "\U000ffff1"
_MAX_REPEATED = 64 << 20
_MOST_FLAWS = 100
TOO_DEEP = f"the file is nested deeper than the limit of {MAX_DEPTH} levels"


class Span(NamedTuple):
    """Character offsets in a file's text."""

    start: int
    end: int


class Flaw(NamedTuple):
    """A reason why Deck cannot load a file."""

    rule: str
    span: Span
    message: str
    hint: str | None = None
    fix: str | None = None  # replaces the span


class _Anchored(NamedTuple):
    value: Value
    nodes: int
    height: int
    characters: int


class UnparsableError(Exception):
    def __init__(self, flaw: Flaw) -> None:
        self.flaw = flaw


class Reader:
    """Reads the first document of a text. `strict` is for workflows, which Deck also turns into JSON."""

    def __init__(self, text: str, strict: bool, marking: bool = False) -> None:
        self.flaws: list[Flaw] = []
        # By id() of a map or list, then by key: the spans of the key and of the value. Only when marking.
        self.marks: dict[int, dict[Any, tuple[Span, Span]]] = {}
        self._text = text
        self._odd = any(each in text for each in (DROPPED, COLON, "\\/"))
        self._next = CBaseLoader(text).get_event
        self._strict, self._marking = strict, marking
        self._anchors: dict[str, _Anchored | None] = {}
        self._nodes = self._deepest = self._repeated = 0
        self._last: Any = None  # the event that ended the latest node
        self._kept: list[Value] = []  # keeps the id() of a merged or repeated map from being used again

    def read(self) -> Value:
        self._next()
        start: Any = self._next()
        if type(start) is StreamEndEvent:
            return None
        if start.version not in (None, (1, 1)):
            raise _stop(start, "Deck reads only YAML 1.1", "remove the %YAML line")
        if (stray := ("\n" + self._text).find("\n\ufeff")) >= 0:
            message = "a second byte-order mark, which Deck reads as text"
            raise UnparsableError(Flaw("yaml-syntax", Span(stray, stray + 1), message, "remove it", ""))
        value = self._node(self._next(), 0)
        self._next()
        return value

    def _node(self, event: Any, depth: int, in_flow: bool = False) -> Value:
        kind, before = type(event), self._nodes
        self._nodes += 1
        if before >= MAX_NODES:
            raise _stop(event, f"the file holds more than the limit of {MAX_NODES:,} values", rule="limit")
        if kind is AliasEvent:
            return self._alias(event, depth)
        anchor = event.anchor
        if anchor:
            self._anchors[anchor], outer_deepest, self._deepest = None, self._deepest, depth
            start = event.start_mark.index + self._repeated
        if kind is ScalarEvent:
            self._last = event
            value = self._scalar(event, in_flow)
        else:
            self._reach(event, depth + 1)
            value = self._mapping(event, depth + 1) if kind is MappingStartEvent else self._sequence(event, depth + 1)
        if anchor:
            characters = self._last.end_mark.index + self._repeated - start
            self._anchors[anchor] = _Anchored(value, self._nodes - before, self._deepest - depth, characters)
            self._deepest = max(self._deepest, outer_deepest)
        return value

    def _reach(self, event: Any, depth: int) -> None:
        if depth > self._deepest:
            self._deepest = depth
            if depth > MAX_DEPTH:
                raise _stop(event, TOO_DEEP, rule="limit")

    def _alias(self, event: Any, depth: int) -> Value:
        anchored = self._anchors.get(event.anchor)
        if anchored is None:
            cause = "is inside its own anchor" if event.anchor in self._anchors else "has no anchor before it"
            raise _stop(event, f"the alias *{event.anchor} {cause}", "quote text that starts with *")
        value, nodes, height, characters = anchored
        self._last = event
        self._nodes += nodes - 1
        self._repeated += characters
        if self._nodes > MAX_NODES or self._repeated > _MAX_REPEATED:
            limit = f"{MAX_NODES:,} values or {_MAX_REPEATED >> 20} MiB"
            raise _stop(event, f"aliases expand the file past the limit of {limit}", rule="limit")
        self._reach(event, depth + height)
        return value

    def _scalar(self, event: Any, in_flow: bool) -> Value:
        text = self._as_go_reads(event) if self._odd else event.value
        if event.tag and event.tag != "!":
            try:
                return tagged_scalar(event.tag, text)
            except ValueError as error:
                raise _stop(event, f"the value does not fit its tag: {error}") from error
        if event.style:
            return text
        if in_flow and "?" in text:
            self._flaw(event, "yaml-syntax", "Deck cannot read an unquoted ? inside [ ] or { }", quoted(text))
        value = plain_scalar(text)
        if type(value) is float and self._strict and not math.isfinite(value):
            self._flaw(event, "yaml-syntax", f"Deck cannot use the number {text}", quoted(text))
        return value

    def _as_go_reads(self, event: Any) -> str:
        written = self._text[slice(*_span_of(event))]
        if event.style == '"':
            for escape in re.finditer(r"(?s)\\.", written):
                if escape[0] == "\\/":
                    span = Span(*(event.start_mark.index + offset for offset in escape.span()))
                    self.flaws.append(Flaw("yaml-syntax", span, "Deck's YAML has no escape \\/", "write /", "/"))
        return str(event.value).replace(DROPPED, "").replace(COLON, ":")

    def _sequence(self, start: Any, depth: int) -> list[Value]:
        items: list[Value] = []
        marks = self._marks_of(items)
        while type(event := self._next()) is not SequenceEndEvent:
            items.append(self._node(event, depth, start.flow_style))
            if marks is not None:
                marks[len(items) - 1] = (self._span(event),) * 2
        if start.flow_style:
            self._last = event
        return items

    def _mapping(self, start: Any, depth: int) -> dict[Any, Value]:
        entries: dict[Any, Value] = {}
        marks = self._marks_of(entries)
        merged: list[Value] | None = None
        key_event: Any
        while type(key_event := self._next()) is not MappingEndEvent:
            key = self._node(key_event, depth, start.flow_style)
            if type(key) is not str:
                key = self._odd_key(key_event, key, depth)
            event = self._next()
            value = self._node(event, depth, start.flow_style)
            is_merge = key == "<<" and not getattr(key_event, "style", None)
            if key in entries or (is_merge and merged is not None):
                self._kept.append(value)
                self._flaw(key_event, "duplicate-key", f"{key} is set twice in one map")
            elif is_merge:
                merged = value if type(value) is list else [value]
                if not all(type(source) is dict for source in merged):
                    raise _stop(key_event, "<< merges only a map, or a list of maps")
            else:
                entries[key] = value
                if marks is not None:
                    marks[key] = (_span_of(key_event), self._span(event))
        if start.flow_style:
            self._last = key_event
        for source in merged or ():
            self._kept.append(source)
            for key in [key for key in source if key not in entries]:
                entries[key] = source[key]
                if marks is not None:
                    marks[key] = self.marks[id(source)][key]
        return entries

    def _odd_key(self, event: Any, key: Value, depth: int) -> Value:
        if isinstance(key, dict | list):
            raise _stop(event, f"a key is {type_name(key)}")
        if depth > 1 and not self._strict:
            return key
        text = str(getattr(event, "value", key))
        if self._strict:
            self._flaw(event, "yaml-syntax", f"the key {text} is {type_name(key)}, and keys must be text", quoted(text))
        return text

    def _marks_of(self, container: Value) -> dict[Any, tuple[Span, Span]] | None:
        return self.marks.setdefault(id(container), {}) if self._marking else None

    def _span(self, first: Any) -> Span:
        return Span(first.start_mark.index, self._last.end_mark.index)

    def _flaw(self, event: Any, rule: str, message: str, fix: str | None = None) -> None:
        # An anchor or a tag is part of the span, and would be lost with it.
        plain = not (event.anchor or getattr(event, "tag", None))
        self.flaws.append(Flaw(rule, _span_of(event), message, f"write {fix}" if fix else None, fix if plain else None))
        if len(self.flaws) > _MOST_FLAWS:
            raise UnparsableError(self.flaws[0])


def quoted(text: str) -> str:
    """One line of text as a quoted YAML scalar."""
    return "'" + text.replace("'", "''") + "'" if '"' in text or "\\" in text else f'"{text}"'


def _span_of(event: Any) -> Span:
    return Span(event.start_mark.index, event.end_mark.index)


def _stop(event: Any, message: str, hint: str | None = None, rule: str = "yaml-syntax") -> UnparsableError:
    return UnparsableError(Flaw(rule, _span_of(event), message, hint))
