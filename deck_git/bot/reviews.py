"""Keeps the bot from weakening review: which approvals stand, and why they may not be enough."""

from contextlib import suppress
from dataclasses import replace

from deck_git.bot.api import ForgeError
from deck_git.bot.payloads import Review
from deck_git.bot.standing import Standing
from deck_git.bot.topic import PullTopic
from deck_git.git.commits import Trailer

_DISMISSAL = "This review approved the plan, which stays approved. The files have arrived, and need their own review."


def with_reviews(topic: PullTopic, standing: Standing) -> Standing:
    """Dismisses the approvals that saw only the plan, and notes what still holds the status back."""
    branch, plan = topic.branch, standing.plan
    orderers = topic.thread.orderers() | {each.trailers.get(Trailer.ORDERER, "") for each in branch.commits} - {""}
    # Until the plan's approval is on record, a review of the plan may be the only trace of it.
    if not (standing.approver and standing.holds_files if plan else orderers):
        return standing
    approvals = topic.thread.standing_approvals()
    of_files = [
        each for each in approvals if not plan or ((seen := branch.at(each.commit_id)) and seen.holds_files(plan))
    ]
    of_plan = [each for each in approvals if each not in of_files and not _dismissed(topic, each)]
    approvers = {review.user.login for review in of_files}
    if approvers:
        alone = approvers if len(approvers) == 1 and approvers <= orderers else set()
    else:
        # Were the status green, an orderer's approval would allow a merge until the job of that review had run.
        alone = orderers if orderers and topic.job.forge.requires_review(topic.pull) else set()
    return replace(
        standing,
        approvals=tuple(sorted(review.id for review in (*of_files, *of_plan))),
        plan_reviews=of_plan,
        cannot_approve_alone=sorted(alone),
    )


def reviews_changed(topic: PullTopic, weighed: tuple[int, ...] | None) -> bool:
    """Whether the approving reviews are others than those that a status was set by."""
    return weighed is not None and set(weighed) != {review.id for review in topic.thread.standing_approvals()}


def _dismissed(topic: PullTopic, review: Review) -> bool:
    with suppress(ForgeError):
        topic.job.forge.dismiss(topic.number, review, _DISMISSAL)
        return True
    return False
