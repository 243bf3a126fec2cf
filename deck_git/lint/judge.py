"""The one function that judges a tree. The hook, the agent, a merge and a pull request all call it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from deck_git.deck.layout import SETTINGS
from deck_git.lint.analysis import Analysis, Options, analyse
from deck_git.lint.baseline import Baseline
from deck_git.lint.causes import Cause, gather
from deck_git.lint.finding import Finding, Severity, Silenced, Stage, Verdict, by_place, joined
from deck_git.lint.ignores import Ignore
from deck_git.lint.rules import RULES, Problem
from deck_git.lint.settings_file import SettingsFile
from deck_git.snapshot import Snapshot

__all__ = ["Demand", "Options", "judge"]

# Finds what only the caller can ask for, such as where a workspace differs from its plan.
Demand = Callable[[Analysis], Iterable[Problem]]


def judge(
    snapshot: Snapshot,
    roots: Sequence[str],
    options: Options = Options(),
    base: Snapshot | None = None,
    demand: Demand | None = None,
) -> Verdict:
    verdicts = [
        _judge(analyse(snapshot, root, options), Baseline(base, root, options) if base else None, demand)
        for root in roots
    ]
    return joined(verdicts)


def _judge(head: Analysis, base: Baseline | None, demand: Demand | None) -> Verdict:
    rules = (base if base and base.sets_rules else head).settings_file.settings.rules
    findings, ignored = [], []
    covering = _by_file_and_rule(head.ignores)
    for cause in head.causes:
        finding = head.finding(cause, rules)
        if ignores := _ignores_of(cause, covering):
            ignored += [(ignore, finding) for ignore in ignores]
        elif finding:
            findings.append(_aged(finding, cause, head, base))
    used = {ignore for ignore, _ in ignored}
    extra = [ignore.unused() for ignore in head.ignores if ignore not in used] + list(demand(head) if demand else ())
    findings += filter(None, (head.finding(cause, rules) for cause in gather(head.dry_run, extra)))
    if base is None:
        return Verdict((head.workspace.root,), tuple(findings))
    new = {ignore: f"{ignore.place} ignores {ignore.rule}" for ignore in base.new_ignores(head)}
    silenced = [Silenced(finding, new[ignore]) for ignore, finding in ignored if finding and ignore in new]
    changed = list(base.changed_settings(head))
    if changed:
        silenced += _silenced_by_settings(head, base, findings)
    return Verdict((head.workspace.root,), tuple(findings), (*changed, *new.values()), tuple(silenced))


def _aged(finding: Finding, cause: Cause, head: Analysis, base: Baseline | None) -> Finding:
    old = base and finding.severity is Severity.BLOCKING and base.has(head, cause)
    return finding._replace(severity=Severity.ADVISORY, old=True) if old else finding


def _by_file_and_rule(ignores: list[Ignore]) -> dict[tuple[str, str], list[Ignore]]:
    covering: dict[tuple[str, str], list[Ignore]] = {}
    for ignore in ignores:
        covering.setdefault((ignore.place.document.path, ignore.rule), []).append(ignore)
    return covering


def _ignores_of(cause: Cause, covering: Mapping[tuple[str, str], list[Ignore]]) -> list[Ignore]:
    problem = cause[0].problem
    candidates = covering.get((problem.place.document.path, problem.rule))
    if not candidates or not RULES[problem.rule].can_be_silenced or any(each.stage is Stage.FORMAT for each in cause):
        return []
    line = problem.place.line
    return [ignore for ignore in candidates if line in ignore.lines]


def _silenced_by_settings(head: Analysis, base: Baseline, shown: list[Finding]) -> Iterator[Silenced]:
    """The findings that the same files would have, or that would block, under the base's settings."""
    workspace = head.workspace
    before = Analysis(workspace.snapshot, workspace.root, head.options, SettingsFile(base.settings_file.settings))
    still = {(by_place(finding), finding.old or finding.severity is Severity.BLOCKING) for finding in shown}
    for finding in _judge(before, None, None).findings:
        place = by_place(finding)
        weaker = (place, True) not in still and (finding.severity is Severity.BLOCKING or (place, False) not in still)
        if weaker:
            yield Silenced(finding, workspace.path(SETTINGS))
