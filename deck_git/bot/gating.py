"""Runs the gate on a pull request or a merge queue's commit, and brings the forge up to date with the result."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from deck_git.bot.api import ForgeError
from deck_git.bot.form import OTHER_CHECKS, clipped, description, form
from deck_git.bot.markers import Shown
from deck_git.bot.origin import ORIGIN
from deck_git.bot.payloads import MergeGroup, Review
from deck_git.bot.reviews import sole_approver_who_ordered, standing_approvals
from deck_git.bot.standing import SHORT_DIGEST, Standing, State, standing_of
from deck_git.bot.topic import Job, PullTopic
from deck_git.errors import DeckGitError
from deck_git.gate.judgement import judge_change
from deck_git.git.commits import Trailer
from deck_git.git.history import fetch_commit

_DISMISSAL = "This review approved the plan, which stays approved. The files have arrived, and need their own review."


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
    job, branch, forge = topic.job, topic.branch, topic.job.forge
    try:
        standing = _with_reviews(topic, standing_of(branch, topic.thread.approver_of))
    except DeckGitError:
        # The commit may be green from before it was retargeted or reviewed.
        forge.set_status(branch.tip, State.FAILURE, "The gate could not run; see the job's log.", job.url)
        raise
    by_model = [each.commit for each in branch.commits if Trailer.ORDERER in each.trailers]
    pushed_last = bool(branch.commits) and Trailer.COMMAND in branch.commits[0].trailers
    text = form(standing, by_model, [OTHER_CHECKS] if pushed_last and forge.uses_runner_token else [])
    unwritten: list[str] = []
    with _unless_forbidden(unwritten):
        forge.set_status(branch.tip, standing.step.state, standing.step.headline, job.url)
    with _unless_forbidden(unwritten):
        if standing.plan and branch.issue and standing.plan.digest[:SHORT_DIGEST] not in topic.pull.body:
            forge.describe(topic.number, description(topic.pull.body, branch.issue, standing.plan))
        if standing.concerns_deck or topic.thread.forms:
            _keep_form(topic, text, standing.plan.digest if standing.plan else None)
    return Checked(standing, text, topic.number, tuple(unwritten))


def where_the_rest_is(job: Job) -> str:
    return f"It is in [the job's summary]({job.url})." if job.url else "It is in the job's summary."


@contextmanager
def _unless_forbidden(unwritten: list[str]) -> Iterator[None]:
    try:
        yield
    except ForgeError as error:
        if error.status != 403:
            raise
        unwritten.append(str(error))


def _with_reviews(topic: PullTopic, standing: Standing) -> Standing:
    """Dismisses the approvals that saw only the plan, and notes what still holds the status back."""
    branch, plan = topic.branch, standing.plan
    orderers = topic.thread.orderers() | {each.trailers.get(Trailer.ORDERER, "") for each in branch.commits} - {""}
    # Until the plan's approval is on record, a review of the plan may be the only trace of it.
    if not (standing.approver and standing.holds_files if plan else orderers):
        return standing
    approvals = [each for each in standing_approvals(topic.thread.reviews) if topic.job.forge.may_command(each.user)]
    early = [
        each for each in approvals if plan and not ((seen := branch.at(each.commit_id)) and seen.holds_files(plan))
    ]
    return replace(
        standing,
        plan_reviews=[review for review in early if not _dismissed(topic, review)],
        sole_approver=sole_approver_who_ordered((each for each in approvals if each not in early), orderers),
    )


def _dismissed(topic: PullTopic, review: Review) -> bool:
    with suppress(ForgeError):
        topic.job.forge.dismiss(topic.number, review, _DISMISSAL)
        return True
    return False


def _keep_form(topic: PullTopic, text: str, digest: str | None) -> None:
    forge = topic.job.forge
    # Asked again, since setting the status may have told the forge's client who it is.
    forms = [(shown, comment) for shown, comment in topic.thread.forms if forge.is_own(comment.user)]
    shown = forms[0][0] if forms else None
    if shown is None or shown.plan != digest:
        # Listed again: a comment made while the model worked has not seen this plan either.
        ids = [comment.id for comment in forge.comments(topic.number)] if digest else []
        shown = Shown(since=max(ids, default=0), plan=digest)
    body = shown.above(clipped(text, where_the_rest_is(topic.job)))
    if not forms:
        forge.post(topic.number, body)
        return
    first, *copies = (comment for _, comment in forms)
    if first.body != body:
        forge.edit(first, body)
    forge.delete(copies)  # the gate's job and the commands' job can both have posted one
