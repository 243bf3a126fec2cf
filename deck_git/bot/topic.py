"""One run of the bot, and the issue or pull request that it is about."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from deck_git.agent.untrusted import visible, visible_markdown
from deck_git.ask.subject import Subject
from deck_git.bot.branch import Branch, fetch_ref
from deck_git.bot.forge import Forge
from deck_git.bot.origin import ORIGIN
from deck_git.bot.payloads import Event, Issue, Pull
from deck_git.bot.thread import Command, Thread
from deck_git.deck.layout import workspace_around, workspaces_below, workspaces_touched
from deck_git.errors import DeckGitError
from deck_git.git.history import fetch
from deck_git.git.repository import Repository
from deck_git.masking import Masker
from deck_git.report.markdown import code

if TYPE_CHECKING:
    from deck_git.agent.session import Model


class DeclinedError(DeckGitError):
    """A command that will not be carried out, however often it is tried. The message is its reply, in Markdown."""


class Reply(NamedTuple):
    text: str  # Markdown
    approved: str | None = None  # the digest of the plan
    pushed_files: str | None = None  # the commit
    links: Pull | None = None  # the pull request that it points an issue to
    failure: str | None = None  # what a rerun may get past


def link(what: str, pull: Pull) -> Reply:
    return Reply(f"{what} is in #{pull.number}; give further commands there.", links=pull)


@dataclass(frozen=True)
class Job:
    event: Event
    forge: Forge
    repository: Repository
    choose_model: Callable[[], "Model | None"]  # called late, so that a bad choice is told in a reply
    masker: Masker
    url: str | None  # of this run's page

    @cached_property
    def model(self) -> "Model | None":
        return self.choose_model()


class Topic(ABC):
    def __init__(self, job: Job, number: int, thread: Thread) -> None:
        self.job, self.number, self.thread = job, number, thread

    @cached_property
    def branch(self) -> Branch:
        """What commands work on. A push replaces it."""
        return self._fetch()

    @abstractmethod
    def _fetch(self) -> Branch: ...

    def request(self, command: Command) -> str:
        """The words that a command brings to the model."""
        return command.text

    def subject(self, command: Command) -> Subject:
        """The workspace that a command is about: that of its line, of the change, or the one that it names."""
        snapshot = self.branch.snapshot
        if command.path and (root := workspace_around(snapshot, command.path)) is not None:
            return Subject(snapshot, root)
        roots = workspaces_touched(snapshot, self.branch.changed, ()) or workspaces_below(snapshot) or [""]
        named = _named(roots, command.text) or _named(roots, self.request(command))
        if len(meant := named or ([""] if "" in roots else roots)) > 1:
            choices = ", ".join(map(code, meant[:20]))
            raise DeclinedError(f"Which workspace is meant? Give the command again, naming one of {choices}.")
        return Subject(snapshot, meant[0])


def _named(roots: Sequence[str], text: str) -> list[str]:
    found = [root for root in roots if root and re.search(rf"(?<![\w/-]){re.escape(root)}(?![\w-])", text, re.ASCII)]
    return [root for root in found if not any(other.startswith(f"{root}/") for other in found)]


class IssueTopic(Topic):
    def __init__(self, job: Job, issue: Issue) -> None:
        super().__init__(job, issue.number, Thread(job.event, job.forge.comments(issue.number), (), job.forge.is_own))
        self.issue = issue

    @cached_property
    def base_name(self) -> str:
        if name := self.job.event.repository.default_branch or self.job.repository.branch():
            return name
        raise DeckGitError("the event names no default branch, and none is checked out; check one out")

    def _fetch(self) -> Branch:
        tip = fetch_ref(self.job.repository, f"refs/heads/{self.base_name}")
        return Branch(self.job.repository, None, tip, tip)

    def request(self, command: Command) -> str:
        """The event holds the issue as its actor saw it. An outsider may have edited it since anyone else did."""
        if command.user.login != self.job.event.actor.login and not self.job.forge.may_command(self.issue.user):
            raise DeclinedError("The issue may have been edited since you read it. Read it, then repeat the command.")
        body = re.sub(
            r"(?m)^### .*\s+^_No response_\s*$", "", visible_markdown(self.issue.body)
        )  # a form's empty field
        return "\n\n".join(filter(None, (visible(self.issue.title).strip(), body.strip(), command.text)))


class PullTopic(Topic):
    def __init__(self, job: Job, pull: Pull) -> None:
        forge = job.forge
        comments = [*forge.comments(pull.number), *forge.line_comments(pull.number)]
        super().__init__(job, pull.number, Thread(job.event, comments, forge.reviews(pull.number), forge.is_own))
        self.pull = pull

    def _fetch(self) -> Branch:
        """From git, since the API learns of a push a moment later."""
        repository, name = self.job.repository, self.pull.head.ref
        base = fetch_ref(repository, f"refs/heads/{self.pull.base.ref}")
        if not self.pull.from_fork and (tip := fetch(repository, ORIGIN, f"refs/heads/{name}")):
            return Branch.fetched(repository, name, base, tip)
        return Branch.fetched(repository, None, base, fetch_ref(repository, f"refs/pull/{self.number}/head"))
