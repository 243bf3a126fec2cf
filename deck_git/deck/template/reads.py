"""Which parts of the data a template depends on, found without running it."""

from deck_git.deck.expression import ROOTS, Read
from deck_git.deck.template.nodes import (
    DOLLAR,
    DOT,
    Action,
    Body,
    Call,
    Choice,
    Constant,
    Expression,
    Fields,
    Group,
    Include,
    Loop,
    Misapplied,
    Tree,
    Variable,
)
from deck_git.deck.values import MAX_DEPTH, Path


def find_reads(tree: Tree) -> tuple[Read, ...]:
    finder = _Finder(tree)
    finder.pending.append((tree.body, ()))
    while finder.pending:
        body, dot = finder.pending.pop()
        finder.aliases = {}
        finder.bind(DOLLAR, dot, Read((), 0, 0))
        finder.walk(body, dot)
    return tuple(sorted(finder.reads, key=lambda read: read.start))


def _always_set(path: Path | None) -> bool:
    return path is not None and len(path) <= 1 and all(key in ROOTS for key in path)


class _Finder:
    """Follows paths through the tree. A path of None is a value whose sources are already recorded."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._included: set[tuple[str, Path | None]] = set()
        self.reads: dict[Read, None] = {}
        self.aliases: dict[int, Path | None] = {}
        self.pending: list[tuple[Body, Path | None]] = []

    def walk(self, body: Body, dot: Path | None) -> None:
        for node in body:
            match node:
                case Action(value, prints=True):
                    self._use(value, dot)
                case Action(value):
                    self._follow(value, dot)
                case Choice(moves_dot, branches, otherwise):
                    for branch in branches:
                        tested = self._use(branch.test, dot)
                        self.walk(branch.body, tested if moves_dot else dot)
                    self.walk(otherwise, dot)
                case Loop():
                    self._use(node.over, dot)
                    self.aliases.update(dict.fromkeys(node.slots))
                    self.walk(node.body, None)
                    self.walk(node.otherwise, dot)
                case Include():
                    self._include(node, dot)

    def bind(self, slot: int, path: Path | None, at: Expression | Read) -> None:
        """`$root := .` reads nothing by itself, so that what is read through it stays narrow."""
        settled = slot not in self._tree.reassigned
        self.aliases[slot] = path if settled else None
        if not (settled and _always_set(path)):
            self._record(path, at)

    def _include(self, node: Include, dot: Path | None) -> None:
        path = self._follow(node.value, dot)
        if not _always_set(path):
            self._record(path, node.value)
            path = None
        if node.name in self._tree.definitions and (node.name, path) not in self._included:
            self._included.add((node.name, path))
            self.pending.append((self._tree.definitions[node.name].body, path))

    def _record(self, path: Path | None, at: Expression | Read) -> None:
        if path is not None:
            self.reads[Read(path, at.start, at.end)] = None

    def _use(self, node: Expression, dot: Path | None) -> Path | None:
        path = self._follow(node, dot)
        self._record(path, node)
        return path if path is None or len(path) < MAX_DEPTH else None

    def _follow(self, node: Expression, dot: Path | None) -> Path | None:
        match node:
            case Variable(slot):
                return dot if slot == DOT else self.aliases.get(slot)
            case Fields(base, keys):
                path = self._follow(base, dot)
                return None if path is None else (*path, *keys)[: MAX_DEPTH + 1]
            case Group(value, slots):
                path = self._follow(value, dot)
                for slot in slots:
                    self.bind(slot, path, value)
                return path
            case Call("index", (_, *_), None):
                return self._index(node, dot)
            case Call(_, arguments, piped):
                for argument in (piped, *arguments) if piped else arguments:
                    self._use(argument, dot)
            case Misapplied(target):
                self._use(target, dot)
        return None

    def _index(self, node: Call, dot: Path | None) -> Path | None:
        base, *keys = node.arguments
        path, end = self._follow(base, dot), base.end
        for key in keys:
            if path is not None and isinstance(key, Constant) and type(key.value) in (str, int):
                path, end = (*path, key.value)[: MAX_DEPTH + 1], key.end
            else:
                self._record(path, Read((), base.start, end))
                self._use(key, dot)
                path = None
        return path
