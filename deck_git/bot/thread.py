"""An issue's or a pull request's thread, read as the bot's memory: what was asked, answered, shown and approved."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from deck_git.bot.forge import Forge
from deck_git.bot.markers import OPENING, Answered, Shown, marker_of
from deck_git.bot.payloads import LONG_AGO, Comment, Event, Label, Review, User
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
    in_event: bool = False  # it started this run, so the event holds what its author saw
    edited: bool = False

    @property
    def path(self) -> str:
        """The file that it was written on, if any."""
        return self.comment.path if self.comment else ""


class Thread:
    def __init__(self, event: Event, forge: Forge, number: int, comments: Iterable[Comment]) -> None:
        self.event, self.forge, self.number = event, forge, number
        self.replies: dict[str, tuple[Answered, Comment]] = {}
        self._forms: list[tuple[Shown, Comment]] = []
        self._others: list[Comment] = []
        self._answers: list[tuple[Answered, Comment]] = []
        for comment in comments:
            marker = marker_of(comment.body)
            # All that the bot writes is marked, if perhaps by another version.
            if not (comment.body.lstrip().startswith(OPENING) and forge.may_be_own(comment.user)):
                self._others.append(comment)
            elif isinstance(marker, Answered):
                self._answers.append((marker, comment))
            elif marker:
                self._forms.append((marker, comment))
        # Of two replies to a command, every job chooses alike: the one that got furthest, and then the oldest.
        for marker, comment in sorted(self._answers, key=lambda pair: pair[0].shortfall):
            self.replies.setdefault(marker.command, (marker, comment))

    def remove_copies(self) -> None:
        """Two jobs that run at once can each post the form, or each answer a command."""
        forms = [comment for _, comment in self._forms if self.forge.is_own(comment.user)]
        rivals = [(comment, self.replies[marker.command][1]) for marker, comment in self._answers]
        copies = (each for each, kept in rivals if each != kept and each.user == kept.user)
        self.forge.delete([*forms[1:], *(each for each in copies if self.forge.is_own(each.user))])

    @property
    def form(self) -> tuple[Shown, Comment] | None:
        """The comment that tells the state. Asked late, since setting a status can tell the bot who it is."""
        tests = (self.forge.is_own, self.forge.may_be_own)
        return next((pair for is_ours in tests for pair in self._forms if is_ours(pair[1].user)), None)

    def open_commands(self) -> list[Command]:
        """Whoever gave them, oldest first. One that failed is open again only to a rerun of the same event."""
        return sorted((each for each in self._commands() if self._is_open(each.key)), key=lambda each: each.at)

    def _is_open(self, key: str) -> bool:
        return key not in self.replies or self.replies[key][0].failed_in == key_of(self.event)

    def _commands(self) -> Iterator[Command]:
        posted = self.event.comment if self.event.action == "created" else None
        for comment in self._others:
            command = Command(
                key_of_comment(comment), "", "", comment.user, comment.created_at, comment, comment.commit
            )
            if posted and posted.body and command.key == key_of_comment(posted):
                yield from _typed_in(posted.body, replace(command, in_event=True))
            else:
                # Submitting a review also touches the comments on its lines.
                edited = not comment.path and comment.updated_at > comment.created_at
                yield from _typed_in(comment.body, replace(command, edited=edited))


class IssueThread(Thread):
    def __init__(self, event: Event, forge: Forge, number: int, labels: Iterable[Label] = ()) -> None:
        super().__init__(event, forge, number, forge.comments(number))
        self._is_labelled = any(map(_is_ours, labels))

    def _commands(self) -> Iterator[Command]:
        typed = list(super()._commands())
        if any(map(_is_ours, self.event.added_labels)):
            yield Command("label", "plan", "", self.event.sender, in_event=True)
        elif self._is_labelled and self._is_open("label") and not any(map(self._asks_for_plan, typed)):
            # The label's own run was dropped.
            labellings = [each for each in self.forge.labellings(self.number) if each.label and _is_ours(each.label)]
            yield from (Command("label", "plan", "", each.actor, each.created_at) for each in labellings[-1:])
        yield from typed

    def _asks_for_plan(self, command: Command) -> bool:
        return command.name == "plan" and self.forge.may_command(command.user)


class PullThread(Thread):
    def __init__(self, event: Event, forge: Forge, number: int) -> None:
        super().__init__(event, forge, number, [*forge.comments(number), *forge.line_comments(number)])

    @cached_property
    def reviews(self) -> list[Review]:
        return self.forge.reviews(self.number)

    def standing_approvals(self) -> list[Review]:
        """The approvals that a forge counts: each writer's last word. A review that only comments is no word."""
        last = {review.user.login: review for review in self.reviews if review.state != "COMMENTED"}
        return [each for each in last.values() if each.state == "APPROVED" and self.forge.can_write(each.user)]

    def plan_approvals(self) -> list[Answered]:
        """The replies that record an approval, void ones too. Only an account that is surely the bot's can."""
        return [each for each, reply in self.replies.values() if each.approved and self.forge.is_own(reply.user)]

    def approver_of(self, edition: str | None) -> str | None:
        void = self.form[0].void if self.form else ()
        valid = (each for each in self.plan_approvals() if each.command not in void)
        return next((each.by for each in valid if each.approved == edition), None)

    def orderers(self) -> set[str]:
        """Those who had the bot push files."""
        return {answered.by for answered, _ in self.replies.values() if answered.pushed_files}

    def _commands(self) -> Iterator[Command]:
        yield from super()._commands()
        submitted = self.event.review if self.event.action == "submitted" else None
        for review in self.reviews:
            command = Command(f"review-{review.id}", "approve", "", review.user, review.submitted_at)
            command = replace(command, commit=review.commit_id)
            body = submitted.body if submitted and submitted.id == review.id else review.body
            yield from _typed_in(body, replace(command, key=f"{command.key}-text"))
            if review.state in ("APPROVED", "DISMISSED"):
                yield replace(command, review=review)


def _is_ours(label: Label) -> bool:
    return label.name.lower() == LABEL


def _typed_in(body: str, source: Command) -> Iterator[Command]:
    for index, (name, text) in enumerate(commands_in(body)):
        yield replace(source, key=f"{source.key}.{index}" if index else source.key, name=name, text=text)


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
