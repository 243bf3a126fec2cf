"""git's access to the repository on the forge. The token stays in its environment variable."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from deck_git.git.repository import Repository

ORIGIN = "origin"
_HELPER = '!f() { printf "username=x-access-token\\npassword=%s\\n" "$GITHUB_TOKEN"; }; f'


def checkout(folder: str, environment: Mapping[str, str]) -> Repository:
    """The runner's checkout, where git gives the token to origin's host alone and no other helper can store it."""
    repository = Repository(folder, environment)
    url = urlsplit(repository.text("remote", "get-url", ORIGIN))
    settings = {"credential.helper": ""}
    if url.scheme in ("http", "https"):
        settings[f"credential.{url.scheme}://{url.netloc}.helper"] = _HELPER
    first = int(environment.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_COUNT": str(first + len(settings))}
    for index, (key, value) in enumerate(settings.items(), first):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    repository.environment = {**repository.environment, **variables}
    return repository


def push(repository: Repository, commit: str, branch: str) -> None:
    """Never forced, so the forge refuses it if someone else pushed first."""
    repository.run("push", "--quiet", "--no-follow-tags", ORIGIN, f"{commit}:refs/heads/{branch}")
