"""Runs the gate on a pull request or a merge queue's commit, and brings the forge up to date with the result."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from deck_git.bot.api import ForgeError
from deck_git.bot.form import OTHER_CHECKS, description, fitted, form
from deck_git.bot.markers import Shown
from deck_git.bot.origin import ORIGIN
from deck_git.bot.payloads import MergeGroup
from deck_git.bot.reviews import reviews_changed, with_reviews
from deck_git.bot.standing import Standing, State, standing_of
from deck_git.bot.topic import Job, PullTopic
from deck_git.errors import DeckGitError
from deck_git.gate.judgement import judge_change
from deck_git.git.commits import Trailer
from deck_git.git.history import fetch_commit

_ROUNDS = 3
_NO_STATUS = "This job's token may not set the status `deck-git/gate`. Give the job one that may, and re-run it."


@dataclass(frozen=True)
class Checked:
    """One run of the gate. `unwritten` holds what the forge refused to take, as it does from a read-only token."""

    standing: Standing
    text: str
    pull: int | None
    unwritten: tuple[str, ...]


def check_merge_group(job: Job, group: MergeGroup) -> Checked:
    """Each pull request in the queue has had its plan and its reviews checked already."""
    base, head = (fetch_commit(job.repository, ORIGIN, commit) for commit in (group.base_sha, group.head_sha))
    standing = Standing(judge_change(job.repository, base, head))
    unwritten: list[str] = []
    with _unless_forbidden(unwritten):
        job.forge.set_status(head, standing.step.state, standing.step.headline, job.url)
    return Checked(standing, form(standing), None, tuple(unwritten))


def check_pull(topic: PullTopic) -> Checked:
    """Another job may be at work on the same pull request. Each looks again after writing, so the last one is right."""
    job = topic.job
    for _ in range(_ROUNDS):
        checked = _check_once(topic)
        if checked.unwritten:
            break
        judged, topic = topic, PullTopic(job, job.forge.pull(topic.number))
        topic.thread.remove_copies()
        if topic.pull.state != "open" or not _is_stale(checked.standing, judged, topic):
            break
    return checked


def _is_stale(standing: Standing, then: PullTopic, now: PullTopic) -> bool:
    return (
        now.branch != then.branch
        or now.thread.approver_of(then.branch.edition) != standing.approver
        or reviews_changed(now, standing.approvals)
    )


def _check_once(topic: PullTopic) -> Checked:
    job, forge = topic.job, topic.job.forge
    try:
        standing = _with_twins(topic, _standing(topic))
    except DeckGitError:
        # The commit may be green from before it was retargeted or reviewed.
        with suppress(ForgeError):
            forge.set_status(topic.pull.head.sha, State.FAILURE, "The gate could not run; see the job's log.", job.url)
        raise
    branch, plan = topic.branch, standing.plan
    unwritten: list[str] = []
    with _unless_forbidden(unwritten):
        forge.set_status(branch.tip, standing.step.state, standing.step.headline, job.url)
    notes = [_NO_STATUS] if unwritten else []
    if branch.commits and Trailer.COMMAND in branch.commits[0].trailers and forge.uses_runner_token:
        notes.append(OTHER_CHECKS)
    text = form(standing, [each.commit for each in branch.commits if Trailer.ORDERER in each.trailers], notes)
    with _unless_forbidden(unwritten):
        if plan and branch.issue and plan.short_digest not in topic.pull.body:
            forge.describe(topic.number, description(topic.pull.body, branch.issue, plan))
        if standing.concerns_deck or topic.thread.form:
            _keep_form(topic, standing, text)
    return Checked(standing, text, topic.number, tuple(unwritten))


def _standing(topic: PullTopic) -> Standing:
    return with_reviews(topic, replace(standing_of(topic.branch, topic.approver), draft=topic.pull.draft))


def _with_twins(topic: PullTopic, standing: Standing) -> Standing:
    """A status belongs to a commit, so a copy from another branch, or for another base, must not turn it green."""
    if standing.step.state is not State.SUCCESS:
        return standing
    twins = (PullTopic(topic.job, pull) for pull in map(topic.job.forge.pull, topic.twins) if pull.state == "open")
    held = (twin.number for twin in twins if _standing(twin).step.state is not State.SUCCESS)
    return replace(standing, twin=next(held, None))


@contextmanager
def _unless_forbidden(unwritten: list[str]) -> Iterator[None]:
    try:
        yield
    except ForgeError as error:
        if error.status != 403:
            raise
        unwritten.append(str(error))


def _keep_form(topic: PullTopic, standing: Standing, text: str) -> None:
    forge, edition = topic.job.forge, topic.branch.edition
    shown, comment = topic.thread.form or (Shown(since=0), None)
    since = shown.since
    if edition and shown.plan != edition:
        # Listed again: a comment made while the model worked has not seen this plan either.
        since = max((each.id for each in forge.comments(topic.number)), default=0)
    # Kept here since a forced push can bring back an approved plan, and leave no trace in git.
    void = {*shown.void, *(each.command for each in topic.thread.plan_approvals() if each.approved != edition)}
    marker = Shown(since=since, plan=edition, void=tuple(sorted(void)), approvals=standing.approvals)
    body = marker.above(fitted(text, topic.job.url))
    if comment is None:
        forge.post(topic.number, body)
    elif comment.body != body:
        forge.edit(comment, body)
