"""What a model may not do. Each guard raises a ToolError that says what to do instead."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection

from deck_git.agent.tools import FailedValidationError, ToolError
from deck_git.agent.untrusted import visible
from deck_git.ask.subject import Subject
from deck_git.deck.layout import COMPONENTS, SETTINGS, WORKFLOWS
from deck_git.deck.spelling import listed
from deck_git.lint.finding import Verdict
from deck_git.lint.ignores import IGNORE_COMMENT
from deck_git.plan.plan import Plan, is_workflow_path
from deck_git.plan.scope import allows
from deck_git.snapshot import MAX_FILE_BYTES, Entry


class OutOfScopeError(ToolError):
    """A wider plan could allow this."""


def only_workflows(path: str) -> None:
    if posixpath.basename(path) == SETTINGS:
        raise ToolError(f"refused: only a person may change {SETTINGS}; mend the workflows instead")
    if not is_workflow_path(path) or any(name.startswith(".") for name in path.split("/")):
        hint = (
            f"; did you mean {WORKFLOWS}/{path}?" if re.match(r"scenarios/|components/|(vars|prepare)\.", path) else ""
        )
        raise ToolError(f"refused: {path} is not a plain path below {WORKFLOWS}/{hint}")


def only_in_scope(plan: Plan, path: str, added: Collection[str]) -> None:
    if not allows(plan, path, added):
        may = listed([*(file.path for file in plan.files), *plan.companions, f"new .yaml files in {COMPONENTS}/"])
        raise OutOfScopeError(
            f"refused: {path} is outside the plan. You may change {may}. If the request cannot be met without it, "
            "call ask_user; otherwise finish, and say in the summary what else should change"
        )


def only_plain_files(subject: Subject, path: str) -> None:
    """A link could lead out of the scope, and a file cannot replace a folder or lie inside another file."""
    folder, names = "", subject.path(path).split("/")
    for depth, name in enumerate(names, 1):
        entries = subject.snapshot.entries(folder)
        folder = posixpath.join(folder, name)
        if name not in entries and name.lower() in map(str.lower, entries):
            raise ToolError(f"refused: {path} differs only in letter case from what is there")
        if entries.get(name) not in (None, Entry.FILE if depth == len(names) else Entry.FOLDER):
            raise ToolError(f"refused: {subject.name(folder)} is a {entries[name].value}, which cannot be written")


def within_size(path: str, content: bytes) -> None:
    if len(content) > MAX_FILE_BYTES:
        raise ToolError(f"refused: {path} would pass the limit of {MAX_FILE_BYTES >> 20} MiB")


def no_new_ignores(before: str, after: str) -> None:
    had, has = (Counter(match[0].strip() for match in re.finditer(IGNORE_COMMENT, text)) for text in (before, after))
    if has - had:
        raise ToolError("refused: only a person may add or change a deck-git ignore comment; mend the finding instead")


def nothing_hidden(before: str, after: str) -> None:
    """The joiner and the selector that emoji need hide nothing."""
    if hidden := set(after) - set(visible(after)) - set(before) - set("\r\u200d\ufe0f"):
        raise ToolError(f"refused: a reviewer could not see U+{ord(min(hidden)):04X}; leave it out, or escape it")


def nothing_loosened(verdict: Verdict, already: Collection[str]) -> None:
    """Catches an old ignore comment that was moved onto something else."""
    if len(verdict.loosened) > len(already):
        raise FailedValidationError(
            f"refused: put each ignore comment back where it was: {'; '.join(verdict.loosened)}"
        )


def something_changed(changed: Collection[str]) -> None:
    if not changed:
        raise ToolError("refused: no file has changed. Write the change first; if none is needed, say so with ask_user")


def gate_passes(verdict: Verdict, report: str) -> None:
    """`report` is empty if the files that the model sees show no fault."""
    if not verdict.passed:
        rule = verdict.blocking[0].rule
        raise FailedValidationError(report or f"The gate refuses by its rule {rule}, over text that you may not see.")
