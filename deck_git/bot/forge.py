"""What the bot asks of a forge, in GitHub's dialect. `gitea.py` holds all that differs there."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from typing import Any, ClassVar
from urllib.parse import quote

from deck_git.bot.api import Api, ForgeError
from deck_git.bot.payloads import Comment, Happening, Issue, Pull, Review, User
from deck_git.errors import DeckGitError

STATUS_CONTEXT = "deck-git/gate"
MAX_STATUS_LENGTH = 140
WORK_IN_PROGRESS = "WIP: "
WRITING = ("write", "admin", "owner")

_IN_REPOSITORY = "query($owner:String!,$name:String!,$number:Int!){repository(owner:$owner,name:$name){it:%s}}"
_EDITS = (
    "issue(number:$number){lastEditedAt "
    "timelineItems(itemTypes:[RENAMED_TITLE_EVENT],last:1){nodes{...on RenamedTitleEvent{createdAt}}}}"
)
_PROTECTION = "pullRequest(number:$number){reviewDecision baseRef{refUpdateRule{requiredApprovingReviewCount}}}"


class Forge:
    RUNNER_LOGIN: ClassVar = "github-actions[bot]"
    PAGE: ClassVar[dict[str, int]] = {"per_page": 100}
    DISMISSING: ClassVar = "PUT"
    HOW_TO_ALLOW_PULLS: ClassVar = (
        "turn on Settings > Actions > General > Allow GitHub Actions to create and approve pull requests"
    )
    RUN_IN_URL: ClassVar = "GITHUB_RUN_ID"  # the runner's variable that names a run's page

    def __init__(self, api: Api, repository: str, bot_login: str = "") -> None:
        self.api, self.repository, self.bot_login = api, repository, bot_login
        self.root = f"/repos/{repository}"
        self._accounts = {self.RUNNER_LOGIN, bot_login.lower()}
        self._writers: dict[str, bool] = {}
        self.presumed: dict[str, User] = {}  # the Apps that it took for itself, for want of knowing

    @property
    def home(self) -> str:
        """The repository's page."""
        return re.sub(r"/api/v\d$|(?<=://)api\.", "", self.api.url) + f"/{self.repository}"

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
        viewer = (self._query("{viewer{login}}") or {}).get("viewer")
        return viewer["login"].removesuffix("[bot]") + "[bot]" if viewer else None

    @property
    def uses_runner_token(self) -> bool:
        return not self.bot_login and (self.login or self._app_login) in (None, self.RUNNER_LOGIN)

    def adopt(self, account: User) -> None:
        """Count this account as the bot's from now on."""
        self._accounts.add(account.login.lower())

    def is_own(self, user: User) -> bool:
        """Whether the bot writes as this account, in this job or in the workflow's other one."""
        if user.login.lower() in self._accounts or user.login == self.login:
            return True
        return user.is_app and not self.login and user.login == self._app_login

    def may_be_own(self, user: User) -> bool:
        """While nothing says which App the bot is, it must not take its own replies for another's and repeat them."""
        if self.is_own(user):
            return True
        if presumed := user.is_app and not self._knows_itself:
            self.presumed[user.login] = user
        return presumed

    @property
    def _knows_itself(self) -> bool:
        return bool(self.login or self.bot_login or self._app_login)

    def presumed_wrongly(self) -> bool:
        """Whether another App's comments were taken for the bot's. Raises if there is still no telling."""
        others = [login for login, user in self.presumed.items() if not self.is_own(user)]
        if others and not self._knows_itself:
            raise _unidentified(others[0])
        return bool(others)

    def can_write(self, user: User) -> bool:
        """Whether this is a person with write access, as the forge says now."""
        if user.login not in self._writers:
            self._writers[user.login] = not user.is_app and self._has_write_access(user.login)
        return self._writers[user.login]

    def may_command(self, user: User) -> bool:
        return not self.is_own(user) and self.can_write(user)

    def _has_write_access(self, login: str) -> bool:
        try:
            reply = self.api.send("GET", f"{self.root}/collaborators/{quote(login, safe='')}/permission")
        except ForgeError as error:
            if error.status == 404:
                return False
            raise
        return reply.get("permission") in WRITING

    # Reading

    def _items(self, path: str, **query: str) -> Iterator[Any]:
        return self.api.items(f"{self.root}/{path}", self.PAGE | query)

    def _items_if_served(self, path: str) -> list[Any]:
        """For what an older forge lacks, or a token may not read, and the bot can do without."""
        with suppress(ForgeError):
            return list(self._items(path))
        return []

    def _query(self, query: str, **variables: str | int) -> Any:
        """GraphQL's data, or None where it is refused."""
        url = self.api.url.removesuffix("/v3") + "/graphql"
        with suppress(DeckGitError):
            return (self.api.send("POST", url, {"query": query, "variables": variables}) or {}).get("data")
        return None

    def _query_about(self, number: int, fields: str) -> Any:
        owner, _, name = self.repository.partition("/")
        data = self._query(_IN_REPOSITORY % fields, owner=owner, name=name, number=number)
        return ((data or {}).get("repository") or {}).get("it")

    def issue(self, number: int) -> Issue:
        return Issue.model_validate(self.api.send("GET", f"{self.root}/issues/{number}"))

    def labellings(self, number: int) -> list[Happening]:
        """Each time that a label was added to an issue, oldest first."""
        history = map(Happening.model_validate, self._items_if_served(f"issues/{number}/events"))
        return [each for each in history if each.event == "labeled"]

    def edited_since(self, number: int, moment: datetime) -> bool | None:
        """Whether an issue's title or text has changed, or None if the forge does not tell."""
        if not (issue := self._query_about(number, _EDITS)):
            return None
        times = [issue["lastEditedAt"], *(rename["createdAt"] for rename in issue["timelineItems"]["nodes"])]
        return any(datetime.fromisoformat(time) >= moment for time in times if time)

    def requires_review(self, pull: Pull) -> bool:
        """Whether a ruleset or a branch protection, which only GraphQL shows to a job, asks for an approval."""
        rules = self._items_if_served(f"rules/branches/{quote(pull.base.ref, safe='')}")
        if any((rule.get("parameters") or {}).get("required_approving_review_count") for rule in rules):
            return True
        found = self._query_about(pull.number, _PROTECTION) or {}
        rule = (found.get("baseRef") or {}).get("refUpdateRule") or {}
        return bool(rule.get("requiredApprovingReviewCount")) or found.get("reviewDecision") == "REVIEW_REQUIRED"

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
        find = partial(self.open_pull_from, branch)
        try:
            return Pull.model_validate(self.api.create(f"{self.root}/pulls", fields | {"head": branch}, find))
        except ForgeError as error:
            if error.status in (409, 422) and (by_another_run := find()):
                return by_another_run
            raise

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
            return next((comment for comment in alike if self.may_be_own(comment.user)), None)

        made = self.api.create(f"{self.root}/{path}", {"body": body}, find)
        if isinstance(made, Comment):  # only found, which does not prove whose it is
            return made
        posted = Comment.model_validate(made)
        self.adopt(posted.user)
        if posted.user.is_app:
            self._app_login = posted.user.login
        return posted

    def edit(self, comment: Comment, body: str) -> Comment:
        if not self.is_own(comment.user):
            raise _unidentified(comment.user.login)
        self.api.send("PATCH", self._path_of(comment), {"body": body})
        return comment.model_copy(update={"body": body})

    def delete(self, comments: Collection[Comment]) -> None:
        for comment in comments:
            with suppress(ForgeError):  # another run was quicker
                self.api.send("DELETE", self._path_of(comment))

    def _path_of(self, comment: Comment) -> str:
        return f"{self.root}/{'pulls' if comment.path else 'issues'}/comments/{comment.id}"

    def dismiss(self, number: int, review: Review, message: str) -> None:
        path = f"{self.root}/pulls/{number}/reviews/{review.id}/dismissals"
        self.api.send(self.DISMISSING, path, {"message": message})

    def set_status(self, commit: str, state: str, description: str, url: str) -> None:
        fields = {"context": STATUS_CONTEXT, "state": state, "description": description[:MAX_STATUS_LENGTH]}
        made = self.api.send("POST", f"{self.root}/statuses/{commit}", fields | {"target_url": url})
        if creator := made and made.get("creator"):
            self._app_login = creator["login"]


def _unidentified(login: str) -> DeckGitError:
    return DeckGitError(
        f"the forge does not tell whether the comments of {login} are the bot's own, so a command may be left open; "
        "set the variable DECK_BOT_LOGIN to the account that the bot writes as, and re-run this job"
    )
