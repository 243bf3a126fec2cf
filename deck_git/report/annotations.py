"""A verdict as the workflow commands that GitHub Actions shows beside the lines of a pull request."""

from deck_git.lint.finding import Finding, Severity, Verdict
from deck_git.report.terminal import printable
from deck_git.report.view import View
from deck_git.report.wording import level, notes, summary

# As escapeData and escapeProperty of actions/toolkit do it.
IN_MESSAGE = {ord(char): f"%{ord(char):02X}" for char in "%\r\n"}
IN_PROPERTY = {ord(char): f"%{ord(char):02X}" for char in "%\r\n:,"}


def as_annotations(verdict: Verdict, view: View) -> str:
    """Paths are relative to the repository, whatever the current folder."""
    errors_first = sorted(verdict.findings, key=lambda finding: finding.severity is not Severity.BLOCKING)
    lines = [_annotation(level(finding), finding, notes(finding)) for finding in errors_first]
    lines += (workflow_command("notice", change, title="loosens the checks") for change in verdict.loosened)
    lines += (_annotation("notice", finding, [f"silenced by {by}"]) for finding, by in verdict.silenced)
    return "\n".join([*lines, summary(verdict)])


def _annotation(name: str, finding: Finding, details: list[str]) -> str:
    return workflow_command(
        name,
        "\n".join([finding.message, *details]),
        file=finding.path,
        line=finding.line,
        col=finding.column,
        endLine=finding.line,
        endColumn=finding.column + max(finding.width, 1) - 1,
        title=finding.rule,
    )


def workflow_command(name: str, message: str, **properties: object) -> str:
    pairs = ",".join(f"{key}={printable(str(value)).translate(IN_PROPERTY)}" for key, value in properties.items())
    return f"::{name} {pairs}::{printable(message).translate(IN_MESSAGE)}"
