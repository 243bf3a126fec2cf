"""Values that differ between targets, and how to do work once for all the targets that agree.

A target is one host with one OS family and one architecture. A set of targets is a bit mask.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import reduce
from itertools import repeat
from operator import is_, or_
from typing import Any, TypeAlias, TypeVar

from deck_git.deck.values import Value, fingerprint

Targets: TypeAlias = int
ALL: Targets = -1
# Up to this many distinct values, it is not worth saving work on each.
FEW = 16
T = TypeVar("T")


class Spread:
    """Each of several values with its targets. Every target has exactly one."""

    __slots__ = ("_by_target", "_mapped", "variants")

    def __init__(self, variants: list[tuple[Targets, Value]]) -> None:
        self.variants = variants
        self._by_target: dict[int, tuple[Targets, Value]] = {}
        self._mapped: dict[Hashable, Value] = {}

    def at(self, target: int) -> tuple[Targets, Value]:
        """One target's value, with all the targets that share it."""
        if not self._by_target:
            self._by_target = {first(variant[0]): variant for variant in self.variants}
        if target not in self._by_target:
            bit = 1 << target
            self._by_target[target] = next(variant for variant in self.variants if variant[0] & bit)
        return self._by_target[target]

    def map(self, function: Callable[..., Any], *args: Hashable) -> Value:
        """`function(value, *args)` for each value. Remembered, so pass a module-level function, not a lambda."""
        key = (function, *args)
        if key not in self._mapped:
            values = [value for _, value in self.variants]
            results = [function(value, *args) for value in values] if args else list(map(function, values))
            if all(map(is_, results, repeat(results[0]))):
                self._mapped[key] = results[0]
            elif all(map(is_, results, values)):
                self._mapped[key] = self
            else:
                self._mapped[key] = spread_of(zip((targets for targets, _ in self.variants), results, strict=True))
        return self._mapped[key]


def spread_of(variants: Iterable[tuple[Targets, Value]]) -> Value:
    """The Spread of these values, or the plain value where all are equal."""
    merged: dict[object, tuple[Targets, Value]] = {}
    for variant in variants:
        key = fingerprint(variant[1])
        if (earlier := merged.setdefault(key, variant)) is not variant:
            merged[key] = (earlier[0] | variant[0], earlier[1])
    distinct = list(merged.values())
    return distinct[0][1] if len(distinct) == 1 else Spread(distinct)


def variants_of(value: Value) -> list[tuple[Targets, Value]]:
    """Of a Spread or of a plain value, which every target has."""
    return value.variants if type(value) is Spread else [(ALL, value)]


def mapped(value: Value, function: Callable[..., Any], *args: Hashable) -> Value:
    """`Spread.map`, for a plain value too."""
    return value.map(function, *args) if type(value) is Spread else function(value, *args)


def union(sets: Iterable[Targets]) -> Targets:
    return reduce(or_, sets, 0)


def first(targets: Targets) -> int:
    return (targets & -targets).bit_length() - 1


class Probe:
    """Stands for one target, and keeps track of the others that gave the same answer to all it was asked."""

    __slots__ = ("alike", "target")

    def __init__(self, targets: Targets) -> None:
        self.alike = targets
        self.target = first(targets)

    def pick(self, value: Value) -> Value:
        """This target's value, if it is a Spread."""
        if type(value) is not Spread:
            return value
        targets, picked = value.at(self.target)
        self.alike &= targets
        return picked

    def among(self, targets: Targets) -> bool:
        inside = bool(targets >> self.target & 1)
        self.alike &= targets if inside else ~targets
        return inside

    def split(self, by: Spread | Targets) -> None:
        if isinstance(by, Spread):
            self.pick(by)
        else:
            self.among(by)


def explore(targets: Targets, work: Callable[[Probe], T]) -> Iterator[tuple[Targets, T]]:
    """Do `work`, written for one target, once for each group of targets that it cannot tell apart."""
    while targets:
        probe = Probe(targets)
        result = work(probe)
        yield probe.alike, result
        targets &= ~probe.alike
