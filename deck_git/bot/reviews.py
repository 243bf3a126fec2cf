"""Keeps the bot from weakening review: which approvals stand, and why they may not be enough."""

from collections.abc import Collection, Iterable

from deck_git.bot.payloads import Review


def standing_approvals(reviews: Iterable[Review]) -> list[Review]:
    """The approvals that a forge counts: each person's last word. A review that only comments is no word."""
    last = {review.user.login: review for review in reviews if review.state != "COMMENTED"}
    return [review for review in last.values() if review.state == "APPROVED"]


def sole_approver_who_ordered(approvals: Iterable[Review], orderers: Collection[str]) -> str | None:
    """The person who would pass a two-person rule alone, having had the bot write what they then approved."""
    approvers = {review.user.login for review in approvals}
    return min(approvers) if len(approvers) == 1 and approvers <= set(orderers) else None
