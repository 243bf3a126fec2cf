"""Finds the plan that a candidate says it was made from."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from deck_git.deck.layout import workspaces_below
from deck_git.git.candidates import PREFIX
from deck_git.git.commits import Trailer, log
from deck_git.git.repository import Repository
from deck_git.git.snapshots import Commit
from deck_git.snapshot import Folder

if TYPE_CHECKING:
    from deck_git.plan.plan import Plan


def promised_plan(repository: Repository, base: str | None, tip: str, branch: str) -> "Plan | str | None":
    """The plan that the newest trailer names, or only its digest if it is missing or has changed.

    A candidate, also as origin/deck/NAME, stays bound whatever is added to it. Another branch may have merged one
    on its way, and moved on.
    """
    commits = log(repository, base, tip)[: None if f"/{PREFIX}" in f"/{branch}" else 1]
    digest = next((each.trailers[Trailer.PLAN] for each in commits if Trailer.PLAN in each.trailers), None)
    if digest is None:
        return None
    return next((plan for plan in _kept_plans(repository, tip) if plan.digest == digest), digest)


def _kept_plans(repository: Repository, tip: str) -> "Iterator[Plan]":
    """The bot commits its plans, and the command line keeps them on disk."""
    from deck_git.plan.stored import plans_in

    committed = Commit(repository, tip)
    for snapshot in (committed, Folder(repository.folder)):
        for root in dict.fromkeys(("", *workspaces_below(committed))):
            yield from plans_in(snapshot, root)
