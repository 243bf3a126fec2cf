"""What the bot notes for itself, in an HTML comment on the first line of each comment that it writes.

A marker counts only there, and only in the bot's own comment, so quoting one does nothing.
"""

import re

from pydantic import BaseModel, TypeAdapter, ValidationError

OPENING = "<!-- deck-git "
_MARKER = re.compile(OPENING + r"(\{[^\n]*?\}) -->")


class Marker(BaseModel, frozen=True, extra="forbid"):
    def above(self, text: str) -> str:
        return f"{OPENING}{self.model_dump_json(exclude_defaults=True)} -->\n{text}"


class Answered(Marker, frozen=True):
    """Marks the reply to one command."""

    command: str
    by: str
    approved: str | None = None  # the edition of the plan
    pushed_files: str | None = None  # the commit
    failed_in: str | None = None  # the event whose rerun tries again

    @property
    def shortfall(self) -> tuple[bool, ...]:
        """Orders replies, from the one that did most."""
        return not self.pushed_files, not self.approved, bool(self.failed_in)


class Shown(Marker, frozen=True):
    """Marks the one comment that tells a pull request's state."""

    since: int  # the newest comment when this plan was first shown; no comment up to it can approve the plan
    plan: str | None = None  # the edition
    void: tuple[str, ...] = ()  # the commands that approved a plan which has changed since
    approvals: tuple[int, ...] | None = None  # the reviews that the status was set by, where they count


_ANY: TypeAdapter[Answered | Shown] = TypeAdapter(Answered | Shown)


def marker_of(body: str) -> Answered | Shown | None:
    found = _MARKER.match(body)
    try:
        return _ANY.validate_json(found[1]) if found else None
    except ValidationError:
        return None
