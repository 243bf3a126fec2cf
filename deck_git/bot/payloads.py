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


class Label(Payload):
    name: str


class Repo(Payload):
    full_name: str = ""
    default_branch: str = ""
    html_url: str = ""


class Issue(Payload):
    number: int
    title: str = ""
    body: str = ""
    state: str = "open"
    user: User = User()
    labels: tuple[Label, ...] = ()
    pull_request: dict[str, Any] | None = None


class End(Payload):
    """The head or the base of a pull request."""

    ref: str
    sha: str = ""
    repo: Repo | None = None


class Pull(Payload):
    number: int
    head: End
    base: End
    title: str = ""
    body: str = ""
    state: str = "open"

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


class Event(Payload):
    """The payload that started this run."""

    name: str = ""  # the runner gives it beside the payload
    action: str = ""
    sender: User = User()
    repository: Repo = Repo()
    issue: Issue | None = None
    pull_request: Pull | None = None
    merge_group: MergeGroup | None = None
    comment: Comment | None = None
    review: Review | None = None
    label: Label | None = None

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
    def _review_needs_an_id(cls, data: Any) -> Any:
        """Gitea's event describes a review without saying which."""
        if isinstance(data, dict) and isinstance(review := data.get("review"), dict) and "id" not in review:
            return data | {"review": None}
        return data
