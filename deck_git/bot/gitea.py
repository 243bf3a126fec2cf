"""Where Gitea's API differs from GitHub's."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from typing import Any, ClassVar, TypeVar
from urllib.parse import quote

from deck_git.agent.retries import Retries, TransientError
from deck_git.bot.api import Api, ForgeError
from deck_git.bot.forge import WORK_IN_PROGRESS, WRITING, Forge
from deck_git.bot.payloads import Comment, Happening, Pull, Review
from deck_git.errors import DeckGitError

T = TypeVar("T")

_OWN_ACCOUNT = (
    "give the bot an account that administers this repository, with its token in the secret DECK_BOT_TOKEN "
    "and its name in the variable DECK_BOT_LOGIN"
)
_REVIEW_STATES = {"REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED", "REQUEST_REVIEW": "PENDING"}


def connect(api: Api, repository: str, bot_login: str = "") -> Forge:
    """The forge that an API's address belongs to."""
    return (Gitea if api.url.endswith("/api/v1") else Forge)(api, repository, bot_login)


class Gitea(Forge):
    RUNNER_LOGIN: ClassVar = "gitea-actions"
    PAGE: ClassVar[dict[str, int]] = {"limit": 50}
    DISMISSING: ClassVar = "POST"
    HOW_TO_ALLOW_PULLS: ClassVar = _OWN_ACCOUNT  # the runner's token cannot
    RUN_IN_URL: ClassVar = "GITHUB_RUN_NUMBER"

    def _has_write_access(self, login: str) -> bool:
        """Only an administrator may ask. Anyone may list the assignees: the writers, and the teams that only read."""
        try:
            return super()._has_write_access(login)
        except ForgeError as error:
            if error.status != 403:
                raise
        if login not in self._assignees:
            return False
        if self._every_team_writes:
            return True
        raise DeckGitError(f"Gitea tells only an administrator whether {login} can write; {_OWN_ACCOUNT}")

    @cached_property
    def _assignees(self) -> set[str]:
        return {user["login"] for user in self._items("assignees")}

    @cached_property
    def _every_team_writes(self) -> bool:
        try:
            return all((team.get("units_map") or {}).get("repo.code") in WRITING for team in self._items("teams"))
        except ForgeError as error:
            return error.status == 405  # a person's repository, which has no teams

    def labellings(self, number: int) -> list[Happening]:
        """An entry's body is "1" for a label that was added, and empty for one that was removed."""
        history = self._items_if_served(f"issues/{number}/timeline")
        return [Happening.model_validate(each) for each in history if (each["type"], each["body"]) == ("label", "1")]

    def edited_since(self, number: int, moment: datetime) -> None:
        """The API has no history of an issue's text."""

    def requires_review(self, pull: Pull) -> bool:
        with suppress(ForgeError):
            return bool(self.api.send("GET", f"{self.root}/branches/{quote(pull.base.ref)}").get("required_approvals"))
        return False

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
