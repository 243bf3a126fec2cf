"""One event: answer every open command of its thread, oldest first, then run the gate."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from deck_git.bot.approval import is_plan_review
from deck_git.bot.branch import branch_of_issue
from deck_git.bot.form import clipped
from deck_git.bot.gating import Checked, check_merge_group, check_pull, where_the_rest_is
from deck_git.bot.markers import Answered
from deck_git.bot.thread import Command, key_of
from deck_git.bot.topic import DeclinedError, IssueTopic, Job, PullTopic, Reply, Topic, link
from deck_git.errors import DeckGitError
from deck_git.report.markdown import prose

_EDITED = "This comment was edited after it was posted, so it is not carried out. Post the command in a new one."


@dataclass
class Handled:
    """Filled in as the run goes, so that what was done is still reported after a failure."""

    replies: list[Reply] = field(default_factory=list)
    checked: Checked | None = None


def handle(job: Job, handled: Handled) -> None:
    event = job.event
    if event.merge_group:
        handled.checked = check_merge_group(job, event.merge_group)
    elif event.issue and event.issue.pull_request is None:
        _on_issue(IssueTopic(job, event.issue), handled)
    elif about := event.pull_request or event.issue:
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


def _on_pull(topic: PullTopic, handled: Handled) -> None:
    job, event = topic.job, topic.job.event
    if topic.pull.state != "open":
        typed = (command for command in _commands_on(topic) if not command.review)
        _answer(topic, typed, lambda _: Reply("This pull request is closed, so nothing was done."), handled)
        return
    # Decided as each one's turn comes, since an earlier command may have approved the plan.
    meant = (each for each in _commands_on(topic) if not each.review or is_plan_review(topic, each))
    _answer(topic, meant, lambda command: _carry_out(topic, command), handled)
    if handled.replies or not event.is_spoken or job.forge.may_command(event.actor):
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
    for command in found:
        if topic.job.forge.may_command(command.user):
            handled.replies.append(_outcome(topic.job, command, carry_out))
            _post(topic, command, handled.replies[-1])


def _outcome(job: Job, command: Command, carry_out: Callable[[Command], Reply]) -> Reply:
    try:
        return Reply(_EDITED) if command.edited else carry_out(command)
    except DeclinedError as declined:
        return Reply(str(declined))
    except DeckGitError as error:
        reason = job.masker.mask(str(error))
        rerun = f"[re-run the job]({job.url})" if job.url else "re-run the job"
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
    body = marker.above(clipped(reply.text, where_the_rest_is(job)))
    if command.key in thread.replies:
        thread.remember(job.forge.edit(thread.replies[command.key][1], body))
    else:
        thread.remember(job.forge.post(topic.number, body, command.comment if command.path else None))
