"""What a forge sends, in events and in replies. Only the fields that the bot reads, and most are optional."""

from datetime import UTC, datetime
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

LONG_AGO = datetime.fromtimestamp(0, UTC)


class Payload(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class User(Payload):
    login: str = "ghost"  # what both forges call a deleted account
    type: str = "User"

    @property
    def is_app(self) -> bool:
        return self.type == "Bot" or self.login.endswith("[bot]")


class Label(Payload):
    name: str


class Happening(Payload):
    """An entry in an issue's history."""

    event: str = ""
    actor: User = Field(User(), validation_alias=AliasChoices("actor", "user"))
    label: Label | None = None
    created_at: datetime = LONG_AGO


class Repo(Payload):
    full_name: str = ""
    default_branch: str = ""
    html_url: str = ""


class Issue(Payload):
    number: int
    title: str = ""
    body: str = ""
    user: User = User()
    labels: tuple[Label, ...] = ()
    pull_request: dict[str, Any] | None = None


class End(Payload):
    """The head or the base of a pull request."""

    ref: str = ""
    sha: str = ""
    repo: Repo | None = None


class MentionedPull(Payload):
    """A pull request in an event, which is out of date by the time that a job runs."""

    number: int
    head: End = End()


class Pull(Payload):
    number: int
    head: End
    base: End
    body: str = ""
    state: str = "open"
    draft: bool = False
    user: User = User()

    @property
    def from_fork(self) -> bool:
        """A head whose repository was deleted has none, and was a fork's."""
        head, base = (end.repo and end.repo.full_name.lower() for end in (self.head, self.base))
        return base is not None and head != base


class Comment(Payload):
    """A comment in the conversation, or on a line if it has a `path`."""

    id: int
    body: str = ""
    user: User = User()
    created_at: datetime = LONG_AGO
    updated_at: datetime = LONG_AGO
    path: str = ""
    line: int = Field(0, validation_alias=AliasChoices("original_line", "line", "position"))
    side: str = "RIGHT"
    commit: str = Field("", validation_alias=AliasChoices("original_commit_id", "commit_id"))
    in_reply_to_id: int = 0


class Review(Payload):
    id: int
    state: str = ""
    body: str = ""
    user: User = User()
    commit_id: str = ""
    submitted_at: datetime = LONG_AGO


class MergeGroup(Payload):
    head_sha: str
    base_sha: str


class Changes(Payload):
    added_labels: tuple[Label, ...] = ()


class Event(Payload):
    """The payload that started this run."""

    name: str = ""  # the runner gives it beside the payload
    action: str = ""
    sender: User = User()
    repository: Repo = Repo()
    issue: Issue | None = None
    pull_request: MentionedPull | None = None
    merge_group: MergeGroup | None = None
    comment: Comment | None = None
    review: Review | None = None
    label: Label | None = None
    changes: Changes | None = None

    @property
    def added_labels(self) -> tuple[Label, ...]:
        """Gitea's action is `label_updated`, and its older versions do not say which label changed."""
        if self.issue is None or self.action not in ("opened", "labeled", "label_updated"):
            return ()
        return (self.label,) if self.label else self.changes.added_labels if self.changes else self.issue.labels

    @property
    def is_spoken(self) -> bool:
        """Whether it is a comment or a review, and not a change to the pull request itself."""
        return self.name not in ("pull_request", "pull_request_target")

    @property
    def actor(self) -> User:
        """Who caused it. Whoever edits a comment or dismisses a review need not be its author."""
        written = self.comment or self.review
        return written.user if written and self.action in ("created", "submitted") else self.sender

    @model_validator(mode="before")
    @classmethod
    def _texts_need_an_id(cls, data: Any) -> Any:
        """Gitea's event describes a review without saying which. The thread has it."""
        if not isinstance(data, dict):
            return data
        written = {key: data[key] for key in ("comment", "review") if isinstance(data.get(key), dict)}
        return data | {key: None for key, fields in written.items() if "id" not in fields}
