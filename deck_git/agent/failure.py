"""Why a model gave no usable reply."""

from deck_git.errors import DeckGitError


class ModelError(DeckGitError):
    """`cause` is a fixed word, such as `timeout` or `http-401`, so a run record can hold it and no reply."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause
