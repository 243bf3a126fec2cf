"""Where Gitea's API differs from GitHub's."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, TypeVar

from deck_git.agent.retries import Retries, TransientError
from deck_git.bot.api import Api, ForgeError
from deck_git.bot.forge import WORK_IN_PROGRESS, Forge
from deck_git.bot.payloads import Comment, Pull, Review
from deck_git.errors import DeckGitError

T = TypeVar("T")

_REVIEW_STATES = {"REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED", "REQUEST_REVIEW": "PENDING"}


def connect(api: Api, repository: str, bot_login: str = "") -> Forge:
    """The forge that an API's address belongs to."""
    return (Gitea if api.url.endswith("/api/v1") else Forge)(api, repository, bot_login)


class Gitea(Forge):
    RUNNER_LOGIN: ClassVar = "gitea-actions"
    PAGE: ClassVar[dict[str, int]] = {"limit": 50}

    def _permission(self, login: str) -> str | None:
        try:
            return super()._permission(login)
        except ForgeError as error:
            if error.status != 403:
                raise
            raise DeckGitError(
                "Gitea tells only a repository's administrators who has write access. "
                "Make the token's account an administrator of this repository, then re-run this job."
            ) from error

    def line_comments(self, number: int) -> list[Comment]:
        """They are listed by review, and only the review names the commit that their author saw."""
        return [
            Comment.model_validate(item | {"original_commit_id": review.get("commit_id")})
            for review in self._items(f"pulls/{number}/reviews")
            if review.get("comments_count") and review["state"] != "PENDING"
            for item in self._items(f"pulls/{number}/reviews/{review['id']}/comments")
        ]

    def _review(self, item: dict[str, Any]) -> Review:
        state = "DISMISSED" if item.get("dismissed") else _REVIEW_STATES.get(item["state"], item["state"])
        return Review.model_validate(item | {"state": state})

    def open_pull_from(self, branch: str) -> Pull | None:
        return _once_pushes_are_in(partial(super().open_pull_from, branch))

    def open_draft(self, branch: str, base: str, title: str, body: str) -> Pull:
        """Only the title makes a draft."""
        fields = {"base": base, "title": WORK_IN_PROGRESS + title, "body": body}
        return _once_pushes_are_in(partial(self._open, branch, fields))

    def post(self, number: int, body: str, under: Comment | None = None) -> Comment:
        """The API cannot reply to a comment on a line, so the reply goes in the conversation."""
        return super().post(number, body)

    def dismiss(self, number: int, review: Review, message: str, method: str = "POST") -> None:
        super().dismiss(number, review, message, method)


def _once_pushes_are_in(request: Callable[[], T]) -> T:
    """The API learns of a push a moment later, and answers 404 until then."""

    def attempt() -> T:
        try:
            return request()
        except ForgeError as error:
            if error.status != 404:
                raise
            raise TransientError(f"{error} Check that pull requests are enabled, then re-run this job.") from error

    return Retries(attempts=6).call(attempt)
