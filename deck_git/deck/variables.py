"""The vars files of a workspace, and each host's variables by Deck's order of precedence."""

from collections.abc import Sequence
from functools import reduce

from deck_git.deck.document import Document, Place
from deck_git.deck.values import Path, Unknown, Value, has_path

UNLISTED = 0


def merge(lower: Value, upper: Value) -> Value:
    """Map onto map merges deeply; anything else replaces."""
    if type(upper) is not dict:
        return upper
    if type(lower) is not dict:
        return lower if type(lower) is Unknown and lower.type == "any" else upper
    return lower | {key: merge(lower[key], value) if key in lower else value for key, value in upper.items()}


def is_plain_map(value: Value) -> bool:
    """Go gives a map another type as soon as one key is not text, and Deck then takes it for no map at all."""
    return type(value) is dict and all(type(key) is str for key in value)


class Variables:
    """Hosts are numbered. Number 0 is any host that `hosts` does not list."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.merged: dict[str, Value] = reduce(merge, (d.value for d in documents if type(d.value) is dict), {})
        self.scoped = "hosts" in self.merged
        entries, everyone = (self.merged["hosts"], self.merged.get("all", {})) if self.scoped else ({}, {})
        parsed = all(document.parsed and isinstance(document.value, dict | None) for document in documents)
        self.readable = parsed and is_plain_map(entries) and is_plain_map(everyone)
        self.shared: Value = self.merged
        if not self.readable:
            # The cause is reported once. Nothing that reads a variable should be reported along with it.
            self.shared, entries = Unknown("any", "<vars>"), {}
        elif self.scoped:
            self.shared = merge({k: v for k, v in self.merged.items() if k not in ("all", "hosts")}, everyone)
        self.hosts: list[str] = ["", *entries]
        self.own: list[dict[str, Value]] = [{}, *(own if type(own) is dict else {} for own in entries.values())]
        self.unusable = [number for number, own in enumerate(entries.values(), 1) if not is_plain_map(own)]
        self._of: dict[int, Value] = {}

    def of(self, host: int) -> Value:
        if host not in self._of:
            self._of[host] = merge(self.shared, self.own[host])
        return self._of[host]

    def matching(self, hostname: str) -> int:
        """The host that Deck takes a machine for: by its whole name, or else by the part before the first dot."""
        names = (hostname, hostname.partition(".")[0])
        return next((self.hosts.index(name) for name in names if name in self.hosts), UNLISTED)

    def origin(self, path: Path, host: int = UNLISTED) -> Place | None:
        """Where a host gets the variable at a path from."""
        layers: list[Path] = [("hosts", self.hosts[host]), ("all",), ()] if self.scoped else [()]
        return next((place for layer in layers if (place := self.written((*layer, *path)))), None)

    def written(self, path: Path) -> Place | None:
        """A path's place in the last vars file that has it."""
        for document in reversed(self.documents):
            if has_path(document.value, path):
                return Place(document, path)
        return None
