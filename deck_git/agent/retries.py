"""When and how long to wait before an HTTP call is tried again, for the model and the forge alike."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TypeVar

import tenacity

from deck_git.errors import DeckGitError

T = TypeVar("T")

TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504, *range(520, 530)})


class TransientError(DeckGitError):
    """A failure that may pass. `wait` is how many seconds the server asked for, if it did."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that Retry-After asks for, as a number or a date. OpenAI may give milliseconds in its own header."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            return max(0.0, float(headers.get(name, "")) / per_second)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return None


@dataclass(frozen=True)
class Retries:
    """A bound on attempts and on all the waiting between them."""

    attempts: int = 3
    first_wait: float = 0.5
    total_wait: float = 60.0
    sleep: Callable[[float], None] = time.sleep

    def call(self, attempt: Callable[[], T]) -> T:
        """The result of `attempt`, tried again while it raises TransientError. The last one is raised.

        A server that asks for more than the bound is not tried again: coming back early would be refused.
        """
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            wait=self._wait,
            stop=self._is_spent,
            sleep=self.sleep,
            reraise=True,
        )(attempt)

    def _wait(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        if isinstance(error, TransientError) and error.wait is not None:
            return error.wait
        return tenacity.wait_exponential(self.first_wait)(state)

    def _is_spent(self, state: tenacity.RetryCallState) -> bool:
        return state.attempt_number >= self.attempts or state.idle_for + state.upcoming_sleep > self.total_wait
