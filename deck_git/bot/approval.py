"""Whether a command or a review approves the plan as it is now. An approval is of the plan that its author saw."""

import re

from deck_git.bot.thread import Command
from deck_git.bot.topic import DeclinedError, PullTopic
from deck_git.plan.plan import Plan
from deck_git.report.markdown import code

_DIGEST = re.compile(r"`?([0-9a-f]{7,64})\b", re.IGNORECASE)


def is_plan_review(topic: PullTopic, command: Command) -> bool:
    """Whether a review's verdict is a command: it approves a plan that nobody had, and it saw no files."""
    branch = topic.branch
    if not (plan := branch.readable_plan) or not topic.job.forge.may_command(command.user):
        return False
    if branch.commit_for(command.key):  # the forge may have dismissed it as the bot pushed
        return True
    if command.review not in topic.thread.standing_approvals():
        return False
    seen = branch.at(command.commit)
    if not seen or seen.holds_files(plan):
        return False
    if seen.edition in (None, branch.edition):
        return not topic.approver
    return all(each.approved != seen.edition for each in topic.thread.plan_approvals())


def require_approvable(topic: PullTopic, command: Command, plan: Plan) -> None:
    if questions := plan.open_questions:
        ids = ", ".join(code(question.id) for question in questions)
        raise DeclinedError(f"A plan with open questions cannot be approved. Answer {ids} first.")
    if not _saw(topic, command, plan.digest):
        raise DeclinedError(
            "This approval does not count: it was given before the bot showed the plan as it is now. "
            f"Read the plan again, then comment `/deck approve {plan.short_digest}`."
        )


def _saw(topic: PullTopic, command: Command, digest: str) -> bool:
    if named := _DIGEST.match(command.text):
        return digest.startswith(named[1].lower())
    if command.comment is None or command.path:
        seen = topic.branch.at(command.commit)
        return seen is not None and seen.edition == topic.branch.edition
    # Ids give the order. A commit's time is whatever its author wrote, and a forge's counts only seconds.
    shown = topic.thread.form[0] if topic.thread.form else None
    return shown is not None and shown.plan == topic.branch.edition and command.comment.id > shown.since
