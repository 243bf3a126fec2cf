"""Where Gitea's API differs from GitHub's."""

from typing import Any, ClassVar

from deck_git.agent.retries import TransientError
from deck_git.bot.api import RETRIES, Api, ForgeError
from deck_git.bot.forge import WORK_IN_PROGRESS, Forge
from deck_git.bot.payloads import Comment, Pull, Review
from deck_git.errors import DeckGitError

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
        """They are listed by review, and give a line of the old file as `original_position`."""
        reviews = self._items(f"pulls/{number}/reviews")
        ids = [review["id"] for review in reviews if review.get("comments_count") and review["state"] != "PENDING"]
        items = (item for review in ids for item in self._items(f"pulls/{number}/reviews/{review}/comments"))
        return [Comment.model_validate(item | {"original_commit_id": None}) for item in items]

    def _review(self, item: dict[str, Any]) -> Review:
        state = "DISMISSED" if item.get("dismissed") else _REVIEW_STATES.get(item["state"], item["state"])
        return Review.model_validate(item | {"state": state})

    def open_draft(self, branch: str, base: str, title: str, body: str) -> Pull:
        """The title makes a draft. A pushed branch is unknown to the API for a moment."""

        def attempt() -> Pull:
            try:
                return self._open(branch, {"base": base, "title": WORK_IN_PROGRESS + title, "body": body})
            except ForgeError as error:
                if error.status != 404:
                    raise
                raise TransientError(f"{error} Check that pull requests are enabled, then re-run this job.") from error

        return RETRIES.call(attempt)

    def post(self, number: int, body: str, under: Comment | None = None) -> Comment:
        """The API cannot reply to a comment on a line, so the reply goes in the conversation."""
        return super().post(number, body)

    def dismiss(self, number: int, review: Review, message: str, method: str = "POST") -> None:
        super().dismiss(number, review, message, method)
