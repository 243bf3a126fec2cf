"""Tells the advice that a change brings from what was there before, which would drown it at every commit."""

from collections import Counter
from contextlib import suppress

from deck_git.deck.layout import workspace_around
from deck_git.errors import DeckGitError
from deck_git.lint.finding import Finding, Severity, Verdict
from deck_git.lint.judge import Options, judge
from deck_git.snapshot import Snapshot


def with_new_advice(verdict: Verdict, before: Snapshot | None, options: Options = Options()) -> Verdict:
    """Leave out the advice that the older tree has too. An error stays, even one that passes as old."""
    if before is None:
        return verdict
    known: Counter[object] = Counter()
    advised = {workspace_around(before, finding.path) for finding in verdict.findings if _is_advice(finding)}
    for root in (root for root in verdict.workspaces if root in advised):
        # If the older tree cannot be judged, as with a vars file that it lacks, all advice counts as new.
        with suppress(DeckGitError):
            known.update(_identity(each) for each in judge(before, [root], options).findings if _is_advice(each))
    findings = []
    for finding in verdict.findings:
        if _is_advice(finding) and known[_identity(finding)]:
            known[_identity(finding)] -= 1
        else:
            findings.append(finding)
    return verdict._replace(findings=tuple(findings), left_out=len(verdict.findings) - len(findings))


def _is_advice(finding: Finding) -> bool:
    return finding.severity is Severity.ADVISORY and not finding.old


def _identity(finding: Finding) -> object:
    """What stays the same when lines move or a host is added."""
    return finding.rule, finding.path, finding.step, finding.message
