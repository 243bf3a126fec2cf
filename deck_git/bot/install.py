"""The files that put the bot in a repository."""

import json
import re
from importlib import metadata, resources

from deck_git.errors import DeckGitError

WORKFLOW = ".github/workflows/deck-git.yml"
ISSUE_FORM = ".github/ISSUE_TEMPLATE/deck.yml"
UNKNOWN_ACTION = f"OWNER/deck-git@{'0' * 40}"

_ACTION = re.compile(r"(?:https?://[\w.:-]+/)?[\w.-]+/[\w./-]+@[\w./-]+|\./[\w./-]*")


def files(action: str) -> dict[str, bytes]:
    """The workflow and the issue form, by their paths from the top of the repository."""
    if not _ACTION.fullmatch(action):
        raise DeckGitError(f"{action!r} does not name an action; write it as OWNER/REPOSITORY@COMMIT")
    templates = resources.files(__package__) / "templates"
    return {
        WORKFLOW: (templates / "workflow.yml").read_bytes().replace(b"DECK_GIT_ACTION", action.encode()),
        ISSUE_FORM: (templates / "issue-form.yml").read_bytes(),
    }


def installed_action() -> str:
    """The repository and commit that pip installed this program from, or a placeholder."""
    origin = json.loads(metadata.distribution("deck-git").read_text("direct_url.json") or "{}")
    repository = re.fullmatch(r"(?:https?|ssh)://[^/]+/([\w.-]+/[\w.-]+?)(?:\.git)?/?", origin.get("url", ""))
    commit = origin.get("vcs_info", {}).get("commit_id")
    return f"{repository[1]}@{commit}" if repository and commit else UNKNOWN_ACTION
