"""One event: answer every open command of its thread, oldest first, then run the gate."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from deck_git.bot.approval import is_plan_review
from deck_git.bot.branch import branch_of_issue
from deck_git.bot.form import fitted
from deck_git.bot.gating import Checked, check_merge_group, check_pull
from deck_git.bot.markers import Answered
from deck_git.bot.reviews import reviews_changed
from deck_git.bot.thread import Command, IssueThread, key_of
from deck_git.bot.topic import DeclinedError, IssueTopic, Job, PullTopic, Reply, Topic, link
from deck_git.errors import DeckGitError
from deck_git.report.markdown import prose

_EDITED = "This comment was edited after it was posted, so it is not carried out. Post the command in a new one."


@dataclass
class Handled:
    """Filled in as the run goes, so that what was done is still reported after a failure."""

    replies: list[Reply] = field(default_factory=list)
    checked: Checked | None = None
    own_account: str | None = None  # set if a person gave a command as the account that the bot writes as


def handle(job: Job, handled: Handled) -> None:
    _handle(job, handled)
    # The bot may learn who it is only by writing, and so find that another App's marker hid a command.
    if (
        job.forge.presumed
        and (handled.checked or job.forge.may_command(job.event.actor))
        and job.forge.presumed_wrongly()
    ):
        _handle(job, handled)


def _handle(job: Job, handled: Handled) -> None:
    event, issue = job.event, job.event.issue
    if issue and not issue.title and issue.pull_request is None:  # a payload that only names it
        issue = job.forge.issue(issue.number)
    if event.merge_group:
        handled.checked = check_merge_group(job, event.merge_group)
    elif issue and issue.pull_request is None:
        _on_issue(IssueTopic(job, issue), handled)
    elif about := event.pull_request or issue:
        _on_pull(PullTopic(job, job.forge.pull(about.number)), handled)


def _on_issue(topic: IssueTopic, handled: Handled) -> None:
    job = topic.job

    def carry_out(command: Command) -> Reply:
        pull = job.forge.open_pull_from(branch_of_issue(topic.number))
        reply = link("The plan", pull) if pull else _carry_out(topic, command)
        # Before the reply, which marks the command as done. The runner's token starts no run for what it opens.
        if reply.links:
            handled.checked = check_pull(PullTopic(job, reply.links))
        return reply

    _answer(topic, topic.thread.open_commands(), carry_out, handled)
    if handled.replies:
        IssueThread(job.event, job.forge, topic.number).remove_copies()


def _on_pull(topic: PullTopic, handled: Handled) -> None:
    job, event = topic.job, topic.job.event
    if topic.pull.state != "open":
        typed = (command for command in _commands_on(topic) if not command.review)
        _answer(topic, typed, lambda _: Reply("This pull request is closed, so nothing was done."), handled)
        return
    # Decided as each one's turn comes, since an earlier command may have approved the plan.
    meant = (each for each in _commands_on(topic) if not each.review or is_plan_review(topic, each))
    _answer(topic, meant, lambda command: _carry_out(topic, command), handled)
    is_due = handled.replies or not event.is_spoken or job.forge.may_command(event.actor)
    # An outsider's comment starts nothing, but its run may have displaced that of a review.
    if is_due or (topic.thread.form and reviews_changed(topic, topic.thread.form[0].approvals)):
        handled.checked = check_pull(topic)


def _carry_out(topic: IssueTopic | PullTopic, command: Command) -> Reply:
    from deck_git.bot.commands import carry_out  # the model's tasks are slow to import, and most runs only judge

    return carry_out(topic, command)


def _commands_on(topic: PullTopic) -> Iterator[Command]:
    """The gate's job has no model and cannot push, so it leaves commands to the job that their own events start."""
    found = topic.thread.open_commands()
    if found and (topic.job.event.is_spoken or topic.job.model):
        yield from found


def _answer(topic: Topic, found: Iterable[Command], carry_out: Callable[[Command], Reply], handled: Handled) -> None:
    job = topic.job
    for command in found:
        if job.forge.may_command(command.user):
            handled.replies.append(_outcome(job, command, carry_out))
            _post(topic, command, handled.replies[-1])
        elif command.user.login == job.event.actor.login == job.forge.login:
            handled.own_account = command.user.login


def _outcome(job: Job, command: Command, carry_out: Callable[[Command], Reply]) -> Reply:
    try:
        return Reply(_EDITED) if command.edited else carry_out(command)
    except DeclinedError as declined:
        return Reply(str(declined))
    except DeckGitError as error:
        reason = job.masker.mask(str(error))
        rerun = f"[re-run the job]({job.url})"
        text = f"`/deck {command.name}` failed: {prose(reason)}\n\nOnce that is mended, {rerun} or repeat the command."
        return Reply(text, failure=reason)


def _post(topic: Topic, command: Command, reply: Reply) -> None:
    job, thread = topic.job, topic.thread
    marker = Answered(
        command=command.key,
        by=command.user.login,
        approved=reply.approved,
        pushed_files=reply.pushed_files,
        failed_in=key_of(job.event) if reply.failure else None,
    )
    body = marker.above(fitted(reply.text, job.url))
    if command.key in thread.replies and job.forge.is_own(thread.replies[command.key][1].user):
        written = job.forge.edit(thread.replies[command.key][1], body)
    else:
        written = job.forge.post(topic.number, body, command.comment if command.path else None)
    thread.replies[command.key] = marker, written
