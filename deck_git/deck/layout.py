"""Where Deck keeps things, and how to find workspaces. Light enough for a commit that touches none."""

import posixpath

from deck_git.snapshot import Entry, Snapshot

WORKFLOWS = "workflows"
SCENARIOS = "workflows/scenarios"
COMPONENTS = "workflows/components"
PREPARE = "workflows/prepare.yaml"
VARS = "workflows/vars.yaml"
SETTINGS = ".deck-git.yaml"
DECKIGNORE = ".deckignore"
YAML_SUFFIXES = (".yaml", ".yml")


def is_workspace(snapshot: Snapshot, root: str) -> bool:
    if posixpath.basename(root) == ".github":
        return False
    scenarios, prepare = (snapshot.entry(posixpath.join(root, name)) for name in (SCENARIOS, PREPARE))
    return scenarios in (Entry.FOLDER, Entry.LINK) or prepare is not None


def workspaces_below(snapshot: Snapshot, folder: str = "") -> list[str]:
    """The roots of the workspaces at or below a folder."""
    roots = {posixpath.dirname(path) for path in snapshot.folders_named(WORKFLOWS, folder)}
    return sorted(root for root in roots if is_workspace(snapshot, root))


def workspace_around(snapshot: Snapshot, path: str) -> str | None:
    """The root of the nearest workspace that is, or holds, a path."""
    while not is_workspace(snapshot, path):
        if not path:
            return None
        path = posixpath.dirname(path)
    return path
