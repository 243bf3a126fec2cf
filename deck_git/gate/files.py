"""Narrows a workspace's verdict to the files that a user asked about."""

from collections.abc import Collection

from deck_git.deck.layout import workspace_around
from deck_git.deck.workspace import Workspace
from deck_git.lint.analysis import Options, analyse
from deck_git.lint.finding import Finding, Severity, Stage, Verdict
from deck_git.snapshot import Snapshot


def concerning(verdict: Verdict, snapshot: Snapshot, root: str, files: Collection[str], options: Options) -> Verdict:
    """Keep the findings in these files, and the blocking ones in whatever runs together with them."""
    elsewhere = {
        finding
        for finding in verdict.findings
        if finding.path not in files and workspace_around(snapshot, finding.path) == root
    }
    if blocking := [finding for finding in elsewhere if finding.severity is Severity.BLOCKING]:
        elsewhere -= _reached(analyse(snapshot, root, options).workspace, files, blocking)
    return verdict._replace(findings=tuple(finding for finding in verdict.findings if finding not in elsewhere))


def _reached(workspace: Workspace, files: Collection[str], findings: list[Finding]) -> set[Finding]:
    """The findings that a change to one of the files could have caused, or that stop a run of it."""
    with_steps = {document.path for document in workspace.step_documents}
    if not with_steps.issuperset(files):  # variables and settings reach every step
        return set(findings)
    reached = {finding for finding in findings if finding.path not in with_steps}
    for workflow in workspace.workflows:
        parts = {workflow.document.path, *(each.component.document.path for each in workflow.imports if each.component)}
        if not parts.isdisjoint(files):
            reached.update(finding for finding in findings if finding.path in parts)
            if workflow is workspace.prepare:  # every scenario lives on what it puts in the bundle
                reached.update(finding for finding in findings if finding.stage is not Stage.FORMAT)
    return reached
