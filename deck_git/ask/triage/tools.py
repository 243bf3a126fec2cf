"""The three tools of a triage. They read from git, and a patch touches no branch and no file."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Never

from pydantic import BaseModel, Field

from deck_git.agent.session import Session
from deck_git.agent.tools import Arguments, FailedValidationError, Tool, ToolError
from deck_git.ask.triage.report import Patch, Report
from deck_git.ask.triage.views import changes
from deck_git.deck import layout
from deck_git.gate.judgement import judge_change
from deck_git.git.commits import make_commit
from deck_git.git.repository import Repository
from deck_git.git.snapshots import Commit
from deck_git.lint.finding import Verdict
from deck_git.report.text import as_text
from deck_git.report.view import View
from deck_git.snapshot import Entry, Snapshot


class RecentChanges(BaseModel):
    """The commits that changed what the failed step does, up to the bundle's, newest first, with what changed."""


class ReadFile(BaseModel):
    """Read a file under workflows/, as it was in the bundle's commit."""

    path: str = Field(description="relative to the workspace, such as workflows/vars.yaml")
    current: bool = Field(False, description="read today's version, to which a patch applies")


class ProposePatch(BaseModel):
    """Propose one change to today's version of a file under workflows/. It is checked, and a person decides."""

    path: str
    old_string: str = Field(description="text that occurs exactly once in the file")
    new_string: str


@dataclass
class Tools:
    report: Report
    repository: Repository
    root: str
    session: Session
    patch: Patch | None = None
    refused: bool = False
    fault: str | None = None

    def all(self) -> list[Tool[Any, Never]]:
        return [
            self._tool("recent_changes", RecentChanges, self._recent_changes),
            self._tool("read_file", ReadFile, self._read_file),
            self._tool("propose_patch", ProposePatch, self._propose_patch),
        ]

    def _tool(self, name: str, arguments: type[Arguments], run: Callable[[Arguments], str]) -> Tool[Arguments, Never]:
        def watched(given: Arguments) -> str:
            try:
                return run(given)
            except ToolError:
                raise
            except Exception as error:
                self.fault = self.session.mask(f"the tool {name} failed: {error}")
                raise

        return Tool(name, arguments, watched)

    def _recent_changes(self, _: RecentChanges) -> str:
        return "\n".join(changes(self.report, in_full=len(self.report.suspects))) or "None."

    def _read_file(self, given: ReadFile) -> str:
        snapshot = Commit(self.repository, self.repository.commit("HEAD") if given.current else self.report.commit)
        return (snapshot.read(guarded_path(snapshot, self.root, given.path)) or b"").decode(errors="replace")

    def _propose_patch(self, given: ProposePatch) -> str:
        self.refused = self.patch is None
        head = self.repository.commit("HEAD")
        snapshot = Commit(self.repository, head)
        path = guarded_path(snapshot, self.root, given.path)
        current = (snapshot.read(path) or b"").decode()
        masked = self.session.placeholders.mask(current)
        if masked.count(given.old_string) != 1 or given.old_string == given.new_string:
            raise ToolError("old_string must occur exactly once in today's file, and differ from new_string")
        written = self.session.placeholders.restore(path, masked.replace(given.old_string, given.new_string), current)
        title = f"Mend {(self.report.failure and self.report.failure.step) or 'the failed run'}"
        commit = make_commit(self.repository, head, {path: written.encode()}, title)
        require_pass(judge_change(self.repository, head, commit).verdict, self.root)
        self.patch, self.refused = Patch(head, commit, title), False
        return "The patch passed the gate. Give your answer now."


def guarded_path(snapshot: Snapshot, root: str, name: str) -> str:
    path = posixpath.join(root, posixpath.normpath(name))
    inside = path.startswith(posixpath.join(root, layout.WORKFLOWS, "")) and path.endswith(layout.YAML_SUFFIXES)
    if not inside or snapshot.entry(path) is not Entry.FILE or snapshot.resolve(path)[0] != path:
        raise ToolError(f"{name} is not a YAML file under workflows/")
    return path


def require_pass(verdict: Verdict, root: str) -> None:
    if not verdict.passed or verdict.loosened:
        raise FailedValidationError(as_text(verdict, View(root)))
