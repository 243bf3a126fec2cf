"""What the bot asks of a forge, in GitHub's dialect. `gitea.py` holds all that differs there."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import quote

from deck_git.bot.api import Api, ForgeError
from deck_git.bot.payloads import Comment, Pull, Review, User
from deck_git.errors import DeckGitError

STATUS_CONTEXT = "deck-git/gate"
MAX_STATUS_LENGTH = 140
WORK_IN_PROGRESS = "WIP: "


class Forge:
    RUNNER_LOGIN: ClassVar = "github-actions[bot]"
    PAGE: ClassVar[dict[str, int]] = {"per_page": 100}

    def __init__(self, api: Api, repository: str, bot_login: str = "") -> None:
        self.api, self.repository, self.bot_login = api, repository, bot_login
        self.root = f"/repos/{repository}"
        self._writers: dict[str, bool] = {}

    # Who is who

    @cached_property
    def login(self) -> str | None:
        """The token's account. An installation's token, the runner's included, may not ask."""
        try:
            return User.model_validate(self.api.send("GET", "/user")).login
        except ForgeError:
            return None

    @cached_property
    def _app_login(self) -> str | None:
        """Whose installation the token is. Where GraphQL does not tell, the first status that is set does."""
        url = self.api.url.removesuffix("/v3") + "/graphql"
        with suppress(DeckGitError, KeyError, TypeError):
            name: str = self.api.send("POST", url, {"query": "{viewer{login}}"})["data"]["viewer"]["login"]
            return name.removesuffix("[bot]") + "[bot]"
        return None

    @property
    def uses_runner_token(self) -> bool:
        return not self.bot_login and self.login in (None, self.RUNNER_LOGIN)

    def is_own(self, user: User) -> bool:
        """Whether the bot writes as this account, in this job or in the workflow's other one.

        While its own App is unknown, any App passes: no person can write as one.
        """
        if user.login.lower() in (self.RUNNER_LOGIN, self.bot_login.lower(), (self.login or "").lower()):
            return True
        if user.type != "Bot" or self.login or self.bot_login:
            return False
        return self._app_login in (user.login, None)

    def may_command(self, user: User) -> bool:
        """Whether this is a person with write access, as the forge says now."""
        if user.login not in self._writers:
            is_person = user.type != "Bot" and not self.is_own(user)
            self._writers[user.login] = is_person and self._permission(user.login) in ("write", "admin", "owner")
        return self._writers[user.login]

    def _permission(self, login: str) -> str | None:
        try:
            reply = self.api.send("GET", f"{self.root}/collaborators/{quote(login, safe='')}/permission")
        except ForgeError as error:
            if error.status == 404:
                return None
            raise
        permission: str | None = reply.get("permission")
        return permission

    # Reading

    def _items(self, path: str, **query: str) -> Iterator[Any]:
        return self.api.items(f"{self.root}/{path}", self.PAGE | query)

    def pull(self, number: int) -> Pull:
        return Pull.model_validate(self.api.send("GET", f"{self.root}/pulls/{number}"))

    def open_pull_from(self, branch: str) -> Pull | None:
        owner = self.repository.partition("/")[0]
        pulls = map(Pull.model_validate, self._items("pulls", state="open", head=f"{owner}:{branch}"))
        return next((pull for pull in pulls if pull.head.ref == branch and not pull.from_fork), None)

    def comments(self, number: int) -> list[Comment]:
        return [Comment.model_validate(item) for item in self._items(f"issues/{number}/comments")]

    def line_comments(self, number: int) -> list[Comment]:
        return [Comment.model_validate(item) for item in self._items(f"pulls/{number}/comments")]

    def reviews(self, number: int) -> list[Review]:
        """The submitted reviews, oldest first."""
        reviews = map(self._review, self._items(f"pulls/{number}/reviews"))
        return [review for review in reviews if review.state != "PENDING"]

    def _review(self, item: dict[str, Any]) -> Review:
        return Review.model_validate(item)

    # Writing

    def open_draft(self, branch: str, base: str, title: str, body: str) -> Pull:
        """A draft pull request, or one marked as work in progress where the repository has no drafts."""
        try:
            return self._open(branch, {"base": base, "title": title, "body": body, "draft": True})
        except ForgeError as error:
            if error.status != 422 or "draft" not in error.reason.lower():
                raise
        return self._open(branch, {"base": base, "title": WORK_IN_PROGRESS + title, "body": body})

    def _open(self, branch: str, fields: dict[str, Any]) -> Pull:
        opened = self.api.create(f"{self.root}/pulls", fields | {"head": branch}, lambda: self.open_pull_from(branch))
        return Pull.model_validate(opened)

    def describe(self, number: int, body: str) -> None:
        self.api.send("PATCH", f"{self.root}/pulls/{number}", {"body": body})

    def post(self, number: int, body: str, under: Comment | None = None) -> Comment:
        """A new comment in the conversation, or below a comment on a line. Its first line is unique to it."""
        if under:
            path, listed = f"pulls/{number}/comments/{under.in_reply_to_id or under.id}/replies", self.line_comments
        else:
            path, listed = f"issues/{number}/comments", self.comments

        def find() -> Comment | None:
            alike = (comment for comment in listed(number) if comment.body.startswith(body.partition("\n")[0]))
            return next((comment for comment in alike if self.is_own(comment.user)), None)

        return Comment.model_validate(self.api.create(f"{self.root}/{path}", {"body": body}, find))

    def edit(self, comment: Comment, body: str) -> Comment:
        self.api.send("PATCH", self._path_of(comment), {"body": body})
        return comment.model_copy(update={"body": body})

    def delete(self, comments: Collection[Comment]) -> None:
        for comment in comments:
            with suppress(ForgeError):  # another run was quicker
                self.api.send("DELETE", self._path_of(comment))

    def _path_of(self, comment: Comment) -> str:
        return f"{self.root}/{'pulls' if comment.path else 'issues'}/comments/{comment.id}"

    def dismiss(self, number: int, review: Review, message: str, method: str = "PUT") -> None:
        self.api.send(method, f"{self.root}/pulls/{number}/reviews/{review.id}/dismissals", {"message": message})

    def set_status(self, commit: str, state: str, description: str, url: str | None) -> None:
        fields = {"context": STATUS_CONTEXT, "state": state, "description": description[:MAX_STATUS_LENGTH]}
        made = self.api.send("POST", f"{self.root}/statuses/{commit}", fields | ({"target_url": url} if url else {}))
        if creator := made and made.get("creator"):
            self._app_login = creator["login"]
