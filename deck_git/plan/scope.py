"""Which files a plan lets a change touch. The model's tools and the gate both ask here."""

import posixpath
from collections.abc import Collection

from deck_git.deck.layout import COMPONENTS, SCENARIOS, WORKFLOWS
from deck_git.errors import UnreadableError
from deck_git.plan.plan import Plan, is_yaml
from deck_git.snapshot import Snapshot, is_within


def is_scenario(path: str) -> bool:
    return is_within(path, SCENARIOS) and is_yaml(path)


def is_component(path: str) -> bool:
    return is_within(path, COMPONENTS) and is_yaml(path)


def workflow_files(snapshot: Snapshot, root: str) -> list[str]:
    """Everything in a workspace's `workflows/`, by its path in the workspace."""
    return [posixpath.relpath(path, root or ".") for path in snapshot.paths(posixpath.join(root, WORKFLOWS))]


def changed_files(before: Snapshot, after: Snapshot, root: str) -> list[str]:
    """The files of `workflows/` that differ by more than the line ends that a checkout may give them."""
    names = sorted({*workflow_files(before, root), *workflow_files(after, root)})
    paths = {name: posixpath.join(root, name) for name in names}
    before.prefetch(paths.values())
    return [name for name, path in paths.items() if _content(before, path) != _content(after, path)]


def _content(snapshot: Snapshot, path: str) -> bytes | str | None:
    try:
        content = snapshot.read(path)
    except UnreadableError as error:
        return str(error)
    return content and content.replace(b"\r\n", b"\n")


def stand_ins(plan: Plan, added: Collection[str]) -> list[str]:
    """The scenarios that were added in place of a renamable one. A cluster may take one for each of its roles."""
    planned = {file.path for file in plan.files}
    absent = [file.path for file in plan.files if file.renamable and file.path not in added]
    others = [path for path in sorted(added) if is_scenario(path) and path not in planned]
    return others if len(others) <= len(absent) * max(1, len({phase.role for phase in plan.phases})) else []


def alternatives(plan: Plan, added: Collection[str]) -> set[str]:
    """The files that may change for as long as no scenario is added."""
    return set() if any(map(is_scenario, added)) else {path for file in plan.files for path in file.instead}


def allows(plan: Plan, path: str, added: Collection[str]) -> bool:
    """Whether a change that adds these files may touch this one."""
    if path in (*plan.companions, *(file.path for file in plan.files), *alternatives(plan, added)):
        return True
    return path in added and (is_component(path) or path in stand_ins(plan, added))
