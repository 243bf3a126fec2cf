"""What templates and conditions can read at one point of one workflow, and how results are shared between scopes."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Generic, TypeVar

from deck_git.deck.fleet import HOST_FACTS, Fleet, host_of, platform_of
from deck_git.deck.spread import Probe, Targets
from deck_git.deck.values import Path, Unknown, Value, fingerprint, follow
from deck_git.deck.variables import merge
from deck_git.deck.workflow import Workflow

T = TypeVar("T")

# Stands for the folder that holds workflows/ and outputs/ on site. The bundle rules look for it in paths.
BUNDLE_ROOT = Unknown("string", "<bundleRoot>")
_OUTPUT_ROOT = Unknown("string", "<outputRoot>")


def _context(workflow: Workflow) -> dict[str, Value]:
    preparing = workflow.role == "prepare"
    paths = {
        "bundleRoot": _OUTPUT_ROOT if preparing else BUNDLE_ROOT,
        "outputRoot": _OUTPUT_ROOT if preparing else "",
        "stateFile": "" if preparing else Unknown("string", "<stateFile>"),
    }
    about = {
        "source": "filesystem",
        "isServer": False,
        "path": Unknown("string", "<workflow.path>"),
        "scenario": "" if preparing else workflow.name or Unknown("string", "<scenario>"),
    }
    aliases = {key: paths[key] for key in ("bundleRoot", "stateFile")}
    return {"command": workflow.role or Unknown("string", "<command>"), "workflow": about, "paths": paths, **aliases}


class Scope:
    """`given` are the variables from the command line, which beat all others."""

    def __init__(self, fleet: Fleet, workflow: Workflow, given: Mapping[str, Value]) -> None:
        self.fleet = fleet
        self.context = _context(workflow)
        self.overlay: dict[str, Value] = merge(workflow.vars, dict(given))
        self.registered: dict[str, tuple[Unknown, Targets]] = {}
        self._vars: dict[int, Value] = {}
        self._stamps: dict[Path, Hashable] = {}

    def vars(self, host: int) -> Value:
        if not self.overlay:
            return self.fleet.variables.of(host)
        if host not in self._vars:
            self._vars[host] = merge(self.fleet.variables.of(host), self.overlay)
        return self._vars[host]

    def data(self, target: int) -> dict[str, Value]:
        runtime: dict[str, Value] = {"host": HOST_FACTS[platform_of(target)]}
        for name, (value, targets) in self.registered.items():
            if targets >> target & 1:
                runtime[name] = value
        return {"vars": self.vars(host_of(target)), "runtime": runtime, "context": self.context}

    def narrow(self, probe: Probe, path: Path) -> None:
        """Keep in the probe only the targets that have the same at this path."""
        if _overlaps(path, ("vars",)):
            probe.pick(self.fleet.classes(path[1:]))
            if path:
                return
        if reads_os(path):
            probe.pick(self.fleet.by_family)
        if _overlaps(path, ("runtime", "host", "arch")):
            probe.pick(self.fleet.by_arch)
        for _, targets in self._registered_at(path).values():
            probe.among(targets)

    def stamp(self, path: Path) -> Hashable:
        """What this scope adds at a path. Scopes with equal stamps read the same there, on every target."""
        if not path:
            return tuple(self.stamp((root,)) for root in ("vars", "runtime", "context"))
        if path[0] == "runtime":
            return tuple(self._registered_at(path).items())
        if path not in self._stamps:
            depth, value = follow({"vars": self.overlay, "context": self.context}, path)
            self._stamps[path] = depth, None if depth < len(path) and type(value) is dict else fingerprint(value)
        return self._stamps[path]

    def _registered_at(self, path: Path) -> dict[str, tuple[Unknown, Targets]]:
        if path in ((), ("runtime",)):
            return self.registered
        name = str(path[1]) if path[0] == "runtime" else ""
        return {name: self.registered[name]} if name in self.registered else {}


def reads_os(path: Path) -> bool:
    return any(_overlaps(path, ("runtime", "host", "os", key)) for key in ("family", "id", "idLike"))


def _overlaps(one: Path, other: Path) -> bool:
    return one[: len(other)] == other[: len(one)]


class Shared(Generic[T]):
    """Results that are worked out once for all the scopes that agree on what was read."""

    def __init__(self) -> None:
        self._known: dict[Hashable, dict[tuple[Path, ...], dict[Hashable, T]]] = {}

    def get(self, key: Hashable, scope: Scope, work: Callable[[], T], reads: Callable[[T], Iterable[Path]]) -> T:
        by_reads = self._known.setdefault(key, {})
        for paths, results in by_reads.items():
            if (stamps := tuple(map(scope.stamp, paths))) in results:
                return results[stamps]
        result = work()
        paths = tuple(reads(result))
        by_reads.setdefault(paths, {})[tuple(map(scope.stamp, paths))] = result
        return result
