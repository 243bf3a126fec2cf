"""The rules, for `deck-git rules` and the manual."""

from collections.abc import Iterable
from textwrap import fill

from deck_git.lint.finding import Stage
from deck_git.lint.rules import Rule
from deck_git.report.terminal import Style, paint
from deck_git.report.view import View

STAGES = {
    Stage.FORMAT: "what Deck's own lint rejects",
    Stage.DRY_RUN: "what fails when a scenario runs on one of its hosts",
    Stage.CRITIC: "what runs, but is wrong or unwise",
    Stage.CONTRACT: "what differs from the change's plan",
}
EXAMPLE_STYLES = {"-": Style.RED, "+": Style.GREEN, "@": Style.CYAN}


def by_stage(rules: Iterable[Rule]) -> dict[Stage, list[Rule]]:
    """In the order in which the stages run, and by id within each."""
    ordered = sorted(rules, key=lambda rule: rule.id)
    return {stage: found for stage in Stage if (found := [rule for rule in ordered if rule.stage is stage])}


def rules_as_text(rules: Iterable[Rule], view: View) -> str:
    sections = []
    for stage, found in by_stage(rules).items():
        width = max(len(rule.id) for rule in found)
        lines = (f"  {rule.id:{width}}  {rule.severity}  {rule.summary}" for rule in found)
        sections.append("\n".join([paint(f"{stage}: {STAGES[stage]}", Style.BOLD, view.colour), *lines]))
    return "\n\n".join([*sections, "deck-git rules ID explains one, with an example."])


def rule_as_text(rule: Rule, view: View) -> str:
    example = (
        paint(line, style, view.colour) if (style := EXAMPLE_STYLES.get(line[:1])) else line
        for line in rule.example.splitlines()
    )
    sections = [
        f"{paint(rule.id, Style.BOLD, view.colour)}: {rule.severity}, stage {rule.stage}",
        fill(" ".join(rule.reason.split()), 100, break_long_words=False, break_on_hyphens=False),
        "This example is failing with the - lines, and passing with the + lines:",
        "\n".join(example),
    ]
    return "\n\n".join(sections)


def rule_data(rule: Rule) -> dict[str, object]:
    return {
        "id": rule.id,
        "stage": rule.stage,
        "severity": rule.severity,
        "summary": rule.summary,
        "reason": " ".join(rule.reason.split()),
        "failing": {path: content.decode(errors="backslashreplace") for path, content in rule.failing.items()},
        "passing": {path: content.decode(errors="backslashreplace") for path, content in rule.passing.items()},
    }
