"""Where Deck keeps things, and how to find workspaces. Light enough for a commit that touches none."""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from deck_git.errors import UnreadableError
from deck_git.snapshot import NEVER_SEARCHED, Entry, Snapshot, is_within

WORKFLOWS = "workflows"
SCENARIOS = "workflows/scenarios"
COMPONENTS = "workflows/components"
PREPARE = "workflows/prepare.yaml"
VARS = "workflows/vars.yaml"
OUTPUTS = "outputs"
OUTPUT_FOLDERS = {"file": "files", "image": "images", "packages": "packages"}  # in outputs/, by an artifact's type
SETTINGS = ".deck-git.yaml"
DECKIGNORE = ".deckignore"
YAML_SUFFIXES = (".yaml", ".yml")
# What a verdict can depend on, of all that lies in a workspace's root.
_JUDGED = (WORKFLOWS, SETTINGS, DECKIGNORE, OUTPUTS)


def is_workspace(snapshot: Snapshot, root: str) -> bool:
    if posixpath.basename(root) == ".github":
        return False
    scenarios, prepare = (snapshot.entry(posixpath.join(root, name)) for name in (SCENARIOS, PREPARE))
    return scenarios in (Entry.FOLDER, Entry.LINK) or prepare is not None


def workspaces_below(snapshot: Snapshot, folder: str = "") -> list[str]:
    """The roots of the workspaces at or below a folder."""
    roots = {posixpath.dirname(path) for path in snapshot.folders_named(WORKFLOWS, folder)}
    return _workspaces_among(snapshot, roots)


def workspace_around(snapshot: Snapshot, path: str) -> str | None:
    """The root of the nearest workspace that is, or holds, a path."""
    while not is_workspace(snapshot, path):
        if not path:
            return None
        path = posixpath.dirname(path)
    return path


def workspaces_touched(snapshot: Snapshot, changed: Collection[str], links: Collection[str]) -> list[str]:
    """The roots of the workspaces that read a changed path, directly or through one of the snapshot's links."""
    roots = set(_roots_over(changed))
    for root in set(_roots_over(links)) - roots:
        reached = _reached_by_links(snapshot, root, links)
        if any(is_within(path, other) or is_within(other, path) for other in reached for path in changed):
            roots.add(root)
    emptied = (root for root in roots if _lost_its_scenarios(snapshot, root, changed))
    return sorted({*_workspaces_among(snapshot, roots), *emptied})


def _lost_its_scenarios(snapshot: Snapshot, root: str, changed: Collection[str]) -> bool:
    """A change that misnames or empties `scenarios/`, but keeps the rest, must not slip out of being judged."""
    scenarios = posixpath.join(root, SCENARIOS)
    return (
        any(is_within(path, scenarios) for path in changed)
        and snapshot.entry(scenarios) is None
        and any(snapshot.entry(posixpath.join(root, name)) for name in (COMPONENTS, VARS))
    )


def _workspaces_among(snapshot: Snapshot, folders: Iterable[str]) -> list[str]:
    """Copies of the workflows in what Deck generated for another of them do not count."""
    roots = sorted(folder for folder in folders if is_workspace(snapshot, folder))
    generated = tuple(posixpath.join(root, OUTPUTS, "") for root in roots)
    return [root for root in roots if not f"{root}/".startswith(generated)]


def _roots_over(paths: Iterable[str]) -> Iterator[str]:
    """The folders that would read these paths, were they workspaces."""
    for path in paths:
        names = path.split("/")
        for depth, name in enumerate(names):
            if name in NEVER_SEARCHED:
                break
            if name in _JUDGED:
                yield "/".join(names[:depth])


def _reached_by_links(snapshot: Snapshot, root: str, links: Collection[str]) -> set[str]:
    """Where a workspace's links lead, and the links on the way."""
    followed: list[str] = []
    targets: set[str] = set()
    pending = [posixpath.join(root, name) for name in _JUDGED]
    while pending:
        folder = pending.pop()
        for link in (link for link in links if is_within(link, folder)):
            with suppress(UnreadableError):
                target, entry = snapshot.resolve(link, followed)
                if entry is Entry.FOLDER and target not in targets:
                    pending.append(target)
                targets.add(target)
    return targets.union(followed)
