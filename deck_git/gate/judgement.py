"""Judges what a commit or a tree would change, as a candidate, a pull request and a push all are judged."""

from dataclasses import dataclass

from deck_git.deck.layout import workspaces_touched
from deck_git.git.repository import Repository
from deck_git.git.snapshots import Commit
from deck_git.lint.finding import Verdict
from deck_git.lint.judge import Options, judge


@dataclass(frozen=True, slots=True)
class Judgement:
    """A verdict, with the exact trees that it is about. `after.tree` is the id of what was judged."""

    before: Commit | None
    after: Commit
    changed: tuple[str, ...]
    verdict: Verdict

    def patch(self) -> str:
        return self.after.repository.patch(self.before.tree if self.before else None, self.after.tree)


def judge_change(repository: Repository, base: str | None, tree: str) -> Judgement:
    """Judge each workspace that differs from the base. Its old faults are advice, and its `rules` hold."""
    before = Commit(repository, base) if base else None
    after = Commit(repository, tree)
    changed = repository.changed_paths(base, tree)
    roots = workspaces_touched(after, changed, after.links())
    verdict = judge(after, roots, Options(rules_from_base=before is not None), before)
    return Judgement(before, after, tuple(changed), verdict)
