"""Applies the edits that have one right answer, and gives the files' new bytes."""

from collections.abc import Iterable, Sequence

from deck_git.deck.document import Document
from deck_git.lint.analysis import Analysis, Options
from deck_git.lint.finding import Edit
from deck_git.snapshot import Overlay, Snapshot

# One mend uncovers the next: quotes, then a kind, then its fields, then their values.
_ROUNDS = 8


def fixed_files(snapshot: Snapshot, roots: Sequence[str], options: Options) -> dict[str, bytes]:
    """By real path, so that a link stays a link."""
    fixed: dict[str, bytes] = {}
    for root in roots:
        for _ in range(_ROUNDS):
            edits: dict[Document, set[Edit]] = {}
            for cause in Analysis(Overlay(fixed, snapshot), root, options).causes:
                if fix := cause[0].problem.fix:
                    edits.setdefault(cause[0].problem.place.document, set()).add(fix)
            if not edits:
                break
            for document, own in edits.items():
                fixed[snapshot.resolve(document.path)[0]] = document.encode(_edited(document.text, own))
    return fixed


def _edited(text: str, edits: Iterable[Edit]) -> str:
    """Of two edits that overlap, the later waits for the next round."""
    parts, done = [], 0
    for start, end, new in sorted(edits):
        if start >= done:
            parts += [text[done:start], new]
            done = end
    return "".join(parts) + text[done:]
