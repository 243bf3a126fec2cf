"""The candidate while it is being written. It lives in memory, and nothing here touches a disk."""

import re
from collections.abc import Callable
from functools import cache, cached_property, partial

from deck_git.agent.placeholders import Placeholders
from deck_git.agent.tools import ToolError
from deck_git.ask.authoring import guards
from deck_git.ask.authoring.masked import Masked, masked_file
from deck_git.ask.reading import inside_workspace, text_document
from deck_git.ask.subject import Subject
from deck_git.deck.layout import VARS
from deck_git.deck.scaffold import MINIMAL
from deck_git.lint.finding import Verdict
from deck_git.lint.judge import Options, judge
from deck_git.plan.contract import contract
from deck_git.plan.plan import Plan
from deck_git.plan.scope import is_scenario, workflow_files
from deck_git.snapshot import Overlay, Snapshot


class Draft:
    """`start` is what is edited. The gate compares with `base`, and the plan covers what differs from `planned_on`."""

    def __init__(self, start: Subject, plan: Plan, base: Snapshot, planned_on: Snapshot, secrets: Placeholders) -> None:
        self.start, self.plan = start, plan
        self.written: dict[str, bytes | None] = {}
        self.refused: dict[str, None] = {}  # the paths that a wider plan would have allowed
        self._base = None if Subject(base, start.root).empty else base
        self._planned_on, self._secrets = planned_on, secrets
        self._scaffold = {VARS: MINIMAL[VARS]} if start.empty else {}
        self._placeholder: str | None = None
        self._masked = partial(Masked, mask=cache(partial(masked_file, secrets.mask)))
        self._judged: tuple[dict[str, bytes | None], dict[str, Verdict]] = {}, {}

    @property
    def files(self) -> dict[str, bytes | None]:
        """What differs from the start, by its path in the snapshot. None is a deletion."""
        changes = {**self._scaffold, **self.written} if self.written else {}
        return {self.start.path(path): content for path, content in changes.items()}

    @property
    def present(self) -> Subject:
        return Subject(Overlay(self.files, self.start.snapshot), self.start.root)

    @property
    def verdict(self) -> Verdict:
        """Always of the files as they are now."""
        return self._current("real", lambda snapshot: snapshot)

    @property
    def shown_verdict(self) -> Verdict:
        """What a model may be told: the same, of files that hold no secret."""
        return self._current("shown", self._masked)

    @cached_property
    def first_verdict(self) -> Verdict:
        """As it may be shown, before any change."""
        return self._judge(self.start.snapshot, self._masked)

    def _current(self, name: str, view: Callable[[Snapshot], Snapshot]) -> Verdict:
        if self._judged[0] != self.files:
            self._judged = self.files, {}
        if name not in self._judged[1]:
            self._judged[1][name] = self._judge(self.present.snapshot, view)
        return self._judged[1][name]

    def _judge(self, snapshot: Snapshot, view: Callable[[Snapshot], Snapshot]) -> Verdict:
        options, base = Options(rules_from_base=self._base is not None), self._base and view(self._base)
        return judge(view(snapshot), [self.start.root], options, base, contract(self.plan, view(self._planned_on)))

    def init(self) -> str:
        """Write the least scenario that passes, where the plan wants one."""
        path = next((file.path for file in self.plan.files if is_scenario(file.path)), None)
        if path is None or any(map(is_scenario, self.present.files)):
            raise ToolError("there is nothing to set up; write the planned files with file_write")
        self.written[path] = next(content for name, content in MINIMAL.items() if is_scenario(name))
        self._placeholder = path
        return path

    def write(self, path: str, text: str) -> str:
        path = self._permitted(path)
        current = self.text(path)
        text = text.removeprefix("\ufeff")
        self._store(path, _with_line_ends(text if text.endswith("\n") or not text else f"{text}\n", current), current)
        return path

    def edit(self, path: str, old: str, new: str, *, everywhere: bool) -> str:
        path = self._permitted(path)
        current = text_document(self.present, path).text
        masked = self._secrets.mask(current)
        pattern = r"\r?\n".join(map(re.escape, re.split(r"\r?\n", old)))
        edited, count = re.subn(pattern, _with_line_ends(new, current).replace("\\", r"\\"), masked) if old else ("", 0)
        if not count:
            raise ToolError(f"old_string is not in {path}. {_near_miss(masked, old)}")
        if count > 1 and not everywhere:
            raise ToolError(f"old_string is in {path} {count} times; add the lines around it, or set replace_all")
        self._store(path, edited, current)
        return path

    def delete(self, path: str) -> str:
        # Taking back its own file is always allowed, even if later writes have put that out of scope.
        path = inside_workspace(path) if inside_workspace(path) in self.written else self._permitted(path)
        if path not in self.present.files:
            raise ToolError(f"there is no file {path}")
        self._set(path, None)
        return path

    def text(self, path: str) -> str:
        present = self.present
        return text_document(present, path).text if path in present.files else ""

    def _permitted(self, given: str) -> str:
        path, present = inside_workspace(given), self.present
        guards.only_workflows(path)
        guards.only_plain_files(present, path)
        added = {path, *present.files} - {*workflow_files(self._planned_on, self.start.root)}
        if self._replaces_placeholder(path):
            added.discard(self._placeholder or "")
        try:
            guards.only_in_scope(self.plan, path, added)
        except guards.OutOfScopeError:
            self.refused[path] = None
            raise
        return path

    def _replaces_placeholder(self, path: str) -> bool:
        return is_scenario(path) and any(file.renamable and file.path == self._placeholder for file in self.plan.files)

    def _store(self, path: str, masked: str, current: str) -> None:
        original = self.start.document(path)
        text = self._secrets.restore(path, masked, (current or original.text) if original else current)
        guards.no_new_ignores(original.text if original else "", text)
        guards.nothing_hidden(original.text if original else "", text)
        content = original.encode(text) if original else text.encode()
        guards.within_size(path, content)
        if self._placeholder and (path == self._placeholder or self._replaces_placeholder(path)):
            self._set(self._placeholder, None)
        self._set(path, content)

    def _set(self, path: str, content: bytes | None) -> None:
        self._placeholder = None if path == self._placeholder else self._placeholder
        self.written[path] = content
        if content == self.start.snapshot.read(self.start.path(path)):
            del self.written[path]


def _with_line_ends(text: str, like: str) -> str:
    return re.sub(r"\r?\n", "\r\n" if like.count("\r\n") * 2 > like.count("\n") else "\n", text)


def _near_miss(text: str, old: str) -> str:
    first = old.strip().partition("\n")[0].strip()
    lines = text.splitlines()
    at = next((number for number, line in enumerate(lines) if first and first in line), None)
    if at is None:
        return "Read the file, and copy the text exactly."
    return f"From line {at + 1}, the file has:\n" + "\n".join(lines[at : at + old.count("\n") + 2])
