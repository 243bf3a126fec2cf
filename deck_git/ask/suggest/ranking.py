"""Retrieves and ranks items for a request, with SQLite's full-text search: BM25 over stemmed words."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

from deck_git.ask.suggest.items import Item, component_item, kind_item
from deck_git.ask.suggest.words import words
from deck_git.deck.catalog import KINDS, Kind
from deck_git.deck.values import leaves
from deck_git.deck.workflow import Component
from deck_git.deck.workspace import Workspace

MOST_ITEMS = 30
WEAKEST = 0.2  # of the best score: below it, a match is one stray word
MOST_WORDS = 200

_SIDE_CLAUSE = re.compile(r"(?<=\w )(?:after|before|because|so|once|when|while|since|if)\b", re.IGNORECASE)
# Everything runs on a node, so saying so tells nothing about the kinds that add or reset one.
_ON_NODES = re.compile(r"\bon (?:\w+ ){0,2}nodes?\b|(?:모든|각)\s*노드\S*|노드(?:에|마다)\S*", re.IGNORECASE)
_FAMILY_NAMES = {
    "debian": re.compile(r"\b(?:debian|ubuntu)\d*\b|우분투|데비안", re.IGNORECASE | re.ASCII),
    "rhel": re.compile(
        r"\b(?:rhel|red ?hat|(?:rocky|alma)(?:linux)?|centos|fedora)\d*\b|레드햇", re.IGNORECASE | re.ASCII
    ),
}


class Entry(NamedTuple):
    """An item's text, from what says most about it to what says least."""

    item: Item
    name: str
    about: str
    detail: str


def shortlist(
    request: str, workspace: Workspace | None, *, role: str | None = None, family: str | None = None
) -> list[Item]:
    """The items that match, best first. Without `family`, a request that names just one is held to it."""
    family = family or _family_named(request)
    kinds = [_kind_entry(kind) for kind in KINDS.values()]
    components = [_component_entry(each, workspace) for each in workspace.components.values()] if workspace else []

    def matches(entries: list[Entry]) -> list[Item]:
        scored = [(item, score) for item, score in _search(request, entries) if within_limits(item, role, family)]
        return [item for item, score in scored if score >= WEAKEST * scored[0][1]]

    found = _merged(matches(kinds), matches(kinds + components))
    return sorted(found, key=lambda item: item.id.casefold() != request.strip().casefold())[:MOST_ITEMS]


def _merged(kinds: list[Item], everything: list[Item]) -> list[Item]:
    """Kinds keep the order that they have alone, and the first two give way to one component at most."""
    components = [(place, item) for place, item in enumerate(everything) if item.type == "component"]
    placed = [(max(place, 2 if number else 0), item) for number, (place, item) in enumerate(components)]
    return [item for _, item in sorted([*placed, *enumerate(kinds)], key=lambda pair: pair[0])]


def within_limits(item: Item, role: str | None, family: str | None) -> bool:
    return role in (None, *item.roles) and family in (None, *item.families)


def families_named(request: str) -> list[str]:
    return [family for family, names in _FAMILY_NAMES.items() if names.search(request)]


def _family_named(request: str) -> str | None:
    named = families_named(request)
    return named[0] if len(named) == 1 else None


def _terms(request: str) -> list[str]:
    """Words and pairs of words. Those of the main clause come twice: the rest mostly says when, or why."""
    request = _ON_NODES.sub("", request)
    asked, main = (words(text)[:MOST_WORDS] for text in (request, _SIDE_CLAUSE.split(request)[0]))
    return [term for each in (asked, main) for term in dict.fromkeys([*each, *map(" ".join, pairwise(each))])]


def _search(request: str, entries: list[Entry]) -> Iterator[tuple[Item, float]]:
    # Words hold only letters and digits, so quotes keep them from being read as the query's own syntax.
    query = " OR ".join(f'"{term}"' for term in _terms(request))
    if not query:
        return
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE items USING fts5(name, about, detail, tokenize=porter)")
        rows = ([" ".join(words(text)) for text in (each.name, each.about, each.detail)] for each in entries)
        index.executemany("INSERT INTO items VALUES (?, ?, ?)", rows)
        ranked = "SELECT rowid, -bm25(items, 3, 1.5, 0.2) AS score FROM items(?) ORDER BY score DESC, rowid"
        for row, score in index.execute(ranked, (query,)):
            yield entries[row - 1].item, score


def _kind_entry(kind: Kind) -> Entry:
    about = " ".join((kind.summary, *kind.commands, kind.keywords))
    return Entry(kind_item(kind), kind.name, about, " ".join(kind.spec.get("properties", ())) + kind.example)


def _component_entry(component: Component, workspace: Workspace) -> Entry:
    steps = component.steps
    kinds = (step.kind.name for step in steps if step.kind)
    values = (value for step in steps for _, value in leaves(step.spec) if isinstance(value, str))
    name = component.name.rpartition(".")[0]
    about = _once([*(step.id for step in steps), *kinds])
    return Entry(component_item(component, workspace), name, about, _once(values))


def _once(texts: Iterable[str]) -> str:
    """Each word once, so that a long component does not win by repeating itself."""
    return " ".join(dict.fromkeys(words(" ".join(texts))))
