"""Narrows a workspace's verdict to the files that a user asked about."""

import posixpath
from collections.abc import Collection
from dataclasses import replace

from deck_git.deck.layout import SCENARIOS, workspace_around
from deck_git.lint.finding import Finding, Severity, Verdict
from deck_git.snapshot import Snapshot, is_within


def concerning(verdict: Verdict, snapshot: Snapshot, root: str, files: Collection[str]) -> Verdict:
    """Keep the findings in these files, and the blocking ones elsewhere that they may have caused."""
    scenarios = posixpath.join(root, SCENARIOS)

    def kept(finding: Finding) -> bool:
        if finding.path in files or workspace_around(snapshot, finding.path) != root:
            return True
        apart = all(is_within(path, scenarios) for path in (finding.path, *files))
        return finding.severity is Severity.BLOCKING and not apart

    return replace(verdict, findings=tuple(filter(kept, verdict.findings)))
