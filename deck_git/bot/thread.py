"""An issue's or a pull request's thread, read as the bot's memory: what was asked, answered, shown and approved."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from deck_git.bot.markers import Answered, Shown, marker_of
from deck_git.bot.payloads import LONG_AGO, Comment, Event, Review, User
from deck_git.bot.syntax import commands_in

LABEL = "deck"


@dataclass(frozen=True)
class Command:
    key: str  # names it in the marker of its reply, and in the commit that it leads to
    name: str
    text: str
    user: User
    at: datetime = LONG_AGO
    comment: Comment | None = None
    commit: str = ""  # what its author was looking at, where the forge records that
    review: Review | None = None  # set if a review's verdict is the command, and nothing was typed
    edited: bool = False

    @property
    def path(self) -> str:
        """The file that it was written on, if any."""
        return self.comment.path if self.comment else ""


class Thread:
    def __init__(
        self, event: Event, comments: Iterable[Comment], reviews: Iterable[Review], is_own: Callable[[User], bool]
    ) -> None:
        self.event, self.reviews = event, list(reviews)
        self.forms: list[tuple[Shown, Comment]] = []
        self.replies: dict[str, tuple[Answered, Comment]] = {}
        self._others: list[Comment] = []
        for comment in comments:
            if marker_of(comment.body) and is_own(comment.user):
                self.remember(comment)
            else:
                self._others.append(comment)

    def remember(self, own: Comment) -> None:
        marker = marker_of(own.body)
        if isinstance(marker, Answered):
            self.replies[marker.command] = marker, own
        elif marker:
            self.forms.append((marker, own))

    @property
    def shown(self) -> Shown | None:
        return self.forms[0][0] if self.forms else None

    def approver_of(self, digest: str) -> str | None:
        return next((answered.by for answered, _ in self.replies.values() if answered.approved == digest), None)

    def orderers(self) -> set[str]:
        """Those who had the bot push files."""
        return {answered.by for answered, _ in self.replies.values() if answered.pushed_files}

    def open_commands(self) -> list[Command]:
        """Whoever gave them, oldest first. One that failed is open again only to a rerun of the same event."""
        commands = [*self._label(), *self._in_comments(), *self._in_reviews()]
        return sorted(filter(self._is_open, commands), key=lambda command: command.at)

    def _is_open(self, command: Command) -> bool:
        return command.key not in self.replies or self.replies[command.key][0].failed_in == key_of(self.event)

    def _label(self) -> Iterator[Command]:
        event = self.event
        # Gitea's event does not say which label changed.
        labels = (event.label,) if event.label else event.issue.labels if event.issue else ()
        added = event.action in ("labeled", "label_updated") and any(label.name.lower() == LABEL for label in labels)
        if added and event.issue and event.issue.pull_request is None:
            yield Command("label", "plan", "", event.sender)

    def _in_comments(self) -> Iterator[Command]:
        posted = self.event.comment if self.event.action == "created" else None
        for comment in self._others:
            key = key_of_comment(comment)
            if posted and key == key_of_comment(posted):
                body, edited = posted.body, False
            else:
                # Submitting a review also touches the comments on its lines.
                body, edited = comment.body, not comment.path and comment.updated_at > comment.created_at
            for numbered, name, text in _numbered(key, body):
                at = comment.created_at
                yield Command(numbered, name, text, comment.user, at, comment, comment.commit, edited=edited)

    def _in_reviews(self) -> Iterator[Command]:
        submitted = self.event.review if self.event.action == "submitted" else None
        for review in self.reviews:
            key, at = f"review-{review.id}", review.submitted_at
            body = submitted.body if submitted and submitted.id == review.id else review.body
            for numbered, name, text in _numbered(f"{key}-text", body):
                yield Command(numbered, name, text, review.user, at, commit=review.commit_id)
            if review.state in ("APPROVED", "DISMISSED"):
                yield Command(key, "approve", "", review.user, at, commit=review.commit_id, review=review)


def _numbered(key: str, body: str) -> Iterator[tuple[str, str, str]]:
    for index, (name, text) in enumerate(commands_in(body)):
        yield f"{key}.{index}" if index else key, name, text


def key_of_comment(comment: Comment) -> str:
    """GitHub numbers the comments on lines apart from the others."""
    return f"{'line' if comment.path else 'comment'}-{comment.id}"


def key_of(event: Event) -> str:
    """The same for every run of one event."""
    if event.comment:
        return key_of_comment(event.comment)
    if event.review:
        return f"review-{event.review.id}"
    return f"{event.action} {event.sender.login} {event.pull_request.head.sha if event.pull_request else ''}".strip()
