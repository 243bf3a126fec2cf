"""Whether a command or a review approves the plan as it is now. An approval is of the plan that its author saw."""

import re
from contextlib import suppress

from deck_git.bot.branch import Branch
from deck_git.bot.reviews import standing_approvals
from deck_git.bot.standing import SHORT_DIGEST
from deck_git.bot.thread import Command
from deck_git.bot.topic import DeclinedError, PullTopic
from deck_git.plan.plan import Plan
from deck_git.plan.stored import PlanError
from deck_git.report.markdown import code

_DIGEST = re.compile(r"`?([0-9a-f]{7,64})\b", re.IGNORECASE)


def is_plan_review(topic: PullTopic, command: Command) -> bool:
    """Whether a review's verdict is a command: it approves a plan that nobody had, and it saw no files."""
    branch = topic.branch
    if not (plan := _readable_plan(branch)) or not topic.job.forge.may_command(command.user):
        return False
    if branch.commit_for(command.key):  # the forge may have dismissed it as the bot pushed
        return True
    if command.review not in standing_approvals(topic.thread.reviews):
        return False
    seen = branch.at(command.commit)
    if not seen or seen.holds_files(plan):
        return False
    return not topic.thread.approver_of((_readable_plan(seen) or plan).digest)


def require_approvable(topic: PullTopic, command: Command, plan: Plan) -> None:
    if questions := plan.open_questions:
        ids = ", ".join(code(question.id) for question in questions)
        raise DeclinedError(f"A plan with open questions cannot be approved. Answer {ids} first.")
    if not _saw(topic, command, plan.digest):
        raise DeclinedError(
            "This approval does not count: the plan has changed since it was given. Read the plan again, "
            f"then comment `/deck approve {plan.digest[:SHORT_DIGEST]}`."
        )


def _saw(topic: PullTopic, command: Command, digest: str) -> bool:
    if named := _DIGEST.match(command.text):
        return digest.startswith(named[1].lower())
    if command.comment is None or command.path:
        seen = topic.branch.at(command.commit)
        plan = _readable_plan(seen) if seen else None
        return plan is not None and plan.digest == digest
    # Ids give the order. A commit's time is whatever its author wrote, and a forge's counts only seconds.
    shown = topic.thread.shown
    return shown is not None and shown.plan == digest and command.comment.id > shown.since


def _readable_plan(branch: Branch) -> Plan | None:
    with suppress(PlanError):
        return branch.plan
    return None
