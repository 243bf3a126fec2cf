"""The tools that write, judge and end a draft. No other route is given them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from deck_git.agent.tools import Done, Tool
from deck_git.ask.authoring import guards
from deck_git.ask.authoring.draft import Draft
from deck_git.ask.briefing import findings_text
from deck_git.deck.catalog import KINDS
from deck_git.lint.finding import Finding, Severity, Stage, Verdict
from deck_git.report.kinds import kind_as_text

_MOST_SCHEMAS = 3
_UNFINISHED = ("plan-file", "scenario-missing")


class FileWrite(BaseModel):
    """Create a file, or replace all of it. The reply says what the gate finds."""

    path: str = Field(description="Such as workflows/scenarios/apply.yaml")
    content: str


class FileEdit(BaseModel):
    """Replace exact text in a file, and keep the rest. The reply says what the gate finds."""

    path: str
    old_string: str = Field(description="Text that is in the file exactly once, with its indentation")
    new_string: str
    replace_all: bool | None = Field(None, description="Replace it wherever it is")


class FileDelete(BaseModel):
    """Delete a file."""

    path: str


class Validate(BaseModel):
    """Run the gate on the files as they are now."""


class Init(BaseModel):
    """Start an empty workspace with vars.yaml and a placeholder scenario."""


class Finish(BaseModel):
    """End the work. Accepted only if a file changed and the gate passes."""

    summary: str = Field(description="One short line for the commit; then, for the reviewer, what you assumed")


class AskUser(BaseModel):
    """Stop, and ask for something that decides correctness and that neither the request nor the files say."""

    question: str = Field(min_length=1)


class Ended(NamedTuple):
    """One of the two is set. Neither is masked yet."""

    summary: str = ""
    question: str = ""


class Writer:
    """`explained` are the kinds whose fields the model has been shown."""

    def __init__(self, draft: Draft, explained: Iterable[str]) -> None:
        self._draft, self._explained = draft, set(explained)

    def tools(self) -> list[Tool[Any, Ended]]:
        draft = self._draft
        tools: list[Tool[Any, Ended]] = [
            Tool("file_write", FileWrite, self._write),
            Tool("file_edit", FileEdit, self._edit),
            Tool("file_delete", FileDelete, lambda call: self._after(f"Deleted {draft.delete(call.path)}.")),
            Tool("validate", Validate, self._validate),
            Tool("finish", Finish, self._finish),
            Tool("ask_user", AskUser, lambda call: Done(Ended(question=call.question))),
        ]
        return [*tools, Tool("init", Init, self._init)] if draft.start.empty else tools

    def _init(self, _: Init) -> str:
        path = self._draft.init()
        return f"Wrote an empty workflows/vars.yaml, and this placeholder in {path}:\n{self._draft.text(path)}"

    def _write(self, call: FileWrite) -> str:
        path = self._draft.write(call.path, call.content)
        original, text = self._draft.start.document(path), self._draft.text(path)
        comments = (line.strip() for line in (original.lines if original else ()) if line.lstrip().startswith("#"))
        lost = sum(comment not in text for comment in comments)
        note = f" It lost {lost} of its comment lines; put back those that still hold." if lost else ""
        return self._after(f"Wrote {path}.{note}")

    def _edit(self, call: FileEdit) -> str:
        path = self._draft.edit(call.path, call.old_string, call.new_string, everywhere=bool(call.replace_all))
        return self._after(f"Edited {path}.")

    def _after(self, done: str) -> str:
        """While planned files are yet to be written, saying so is of more use than a refusal."""
        blocking = self._draft.shown_verdict.blocking
        if blocking and all(finding.rule in _UNFINISHED for finding in blocking):
            return f"{done} No fault so far. Still to do: {'; '.join(finding.message for finding in blocking)}."
        return f"{done} {self._report()}"

    def _validate(self, _: Validate) -> str:
        self._require_pass(self._draft.shown_verdict)
        return self._report()

    def _require_pass(self, verdict: Verdict) -> None:
        guards.gate_passes(verdict, self._report() if self._draft.shown_verdict.blocking else "")
        if verdict.loosened:
            guards.nothing_loosened(verdict, self._draft.first_verdict.loosened)

    def _finish(self, call: Finish) -> Done[Ended]:
        guards.something_changed(self._draft.files)
        self._require_pass(self._draft.verdict)
        return Done(Ended(summary=call.summary))

    def _report(self) -> str:
        verdict, root = self._draft.shown_verdict, self._draft.start.root
        if blocking := verdict.blocking:
            return "\n\n".join(["The gate refuses:", findings_text(blocking, root), *self._schemas(blocking)])
        if not self._draft.written:
            return "The gate passes, but no file has changed yet."
        if advice := self._new_advice():
            words = "The gate passes. Follow this advice where you can without inventing a value, then finish:"
            return f"{words}\n\n{findings_text(advice, root)}"
        return "The gate passes. If the request is met in full, call finish."

    def _new_advice(self) -> list[Finding]:
        advice = [finding for finding in self._draft.shown_verdict.findings if finding.severity is Severity.ADVISORY]
        old = {(each.rule, each.path, each.step) for each in self._draft.first_verdict.findings} if advice else ()
        return [each for each in advice if (each.rule, each.path, each.step) not in old]

    def _schemas(self, findings: Iterable[Finding]) -> list[str]:
        """The fields of each kind that was written wrongly, once."""
        wrong = {(finding.path, finding.step) for finding in findings if finding.stage is Stage.FORMAT and finding.step}
        steps = self._draft.present.workspace.steps if wrong else []
        kinds = {step.kind.name for step in steps if step.kind and (step.place.document.path, step.id) in wrong}
        new = sorted(kinds - self._explained)[:_MOST_SCHEMAS]
        self._explained.update(new)
        return [kind_as_text(KINDS[name]) for name in new]
