"""Finds the last failure in a log of any size, a block at a time. Nothing here is masked yet."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import IntEnum
from functools import partial
from itertools import islice
from typing import NamedTuple, TextIO

from deck_git.agent.untrusted import visible
from deck_git.ask.triage.events import LONGEST_LINE, Event, Fields, events_with, records_in, unquoted
from deck_git.errors import DeckGitError

_BLOCK = 1024 * 1024
_CONTEXT = 64 * 1024

_STEP_ERROR = re.compile(r"step (?P<step>[^\s()]{1,200}+) \((?P<kind>[A-Z]\w{0,60}+)\): (?P<error>.*+)")
_CODE = re.compile(r"\bE_[A-Z][A-Z_]{3,60}+\b")
_HTML_ESCAPE = re.compile(r"\\u00(26|3c|3e)")
_TYPED = re.compile(r"deck apply(?:[^\n]{0,200}?--scenario[ =][\"']?([\w./-]++))?")


class Sign(IntEnum):
    """How a failure shows, from the weakest sign to the surest."""

    UNFINISHED = 1  # a step started, and the log ends
    NO_STEP = 2  # Deck failed outside any step
    QUOTED = 3  # a step's error, outside any event
    FAILED = 4


@dataclass(frozen=True)
class Failure:
    sign: Sign
    step: str | None
    kind: str | None
    error: str
    code: str | None
    time: datetime | None
    phase: str | None
    role: str | None
    workflow: str | None  # a path on site, or a scenario's name
    host: str | None
    context: str  # the log up to it
    passed_later: bool = False
    later_error: str | None = None


class _Seen(NamedTuple):
    sign: Sign
    end: int
    fields: Fields
    final: bool = True  # false for an attempt, which a retry may yet mend


def read_failure(log: TextIO) -> Failure | None:
    """The last failure, or None if Deck ran and nothing failed."""
    search = _Search()
    for block in _blocks(log):
        search.read(block)
    if not search.is_decks and not search.failures():
        raise DeckGitError(
            "the log holds no event or run record of Deck; give what `deck apply` or `deck prepare` wrote to "
            "standard error (2>&1), or a run's record.json"
        )
    return max(search.failures(), key=lambda failure: failure.sign, default=None)


def _blocks(log: TextIO) -> Iterator[str]:
    for block in iter(partial(log.read, _BLOCK), ""):
        # Less its NULs, a log in UTF-16 reads as the same events.
        yield (block + log.readline(LONGEST_LINE)).replace("\0", "")


class _Search:
    def __init__(self) -> None:
        self.is_decks = False
        self._final: Failure | None = None
        self._attempt: Failure | None = None  # later than `_final`
        self._before = ""
        self._run: Fields = {}

    def failures(self) -> list[Failure]:
        return [each for each in (self._attempt, self._final, self._unfinished()) if each]

    def read(self, block: str) -> None:
        self.is_decks = self.is_decks or any(events_with(block, "event")) or any(records_in(block))
        if self._attempt and _succeeds(self._attempt.step, block):
            self._attempt = None
        if self._final and not self._final.passed_later and _succeeds(self._final.step, block):
            self._final = replace(self._final, passed_later=True)
        for seen in sorted(_signs(block), key=lambda each: each.end):
            self._note(seen, block)
        self._run = _run_of(block) or self._run
        self._before = (self._before + block)[-_CONTEXT:]

    def _note(self, seen: _Seen, block: str) -> None:
        before = block[: seen.end]
        failure = _failure(seen, (self._before + before)[-_CONTEXT:], _run_of(before) or self._run)
        passed = _succeeds(failure.step, block[seen.end :])
        if not seen.final:
            self._attempt = self._attempt if passed else failure
        elif not self._final or failure.sign >= self._final.sign:
            self._final = replace(failure, passed_later=passed)
            self._attempt = None if failure.sign is Sign.FAILED else self._attempt
        elif failure.sign is Sign.NO_STEP:
            self._final = replace(self._final, later_error=failure.error)

    def _unfinished(self) -> Failure | None:
        last = next(events_with(self._before, "step_started"), None)
        if last is None or any(events_with(self._before[last.end :], "_succeeded")):
            return None
        return _failure(_Seen(Sign.UNFINISHED, last.end, last.fields), self._before, self._run)


def _signs(block: str) -> Iterator[_Seen]:
    """The last sign of each sort. Earlier ones cannot be the last failure."""
    ends = list(_ends_of_runs(events_with(block, "command_failed")))
    yield from ends
    attempts = (each for each in events_with(block, "step_failed") if each.fields["event"] == "step_failed")
    if attempt := next((each for each in attempts if each.fields.get("step")), None):
        yield _Seen(Sign.FAILED, *attempt, final=False)
    if batch := next(events_with(block, "failed_step", "batch_failed"), None):
        yield _Seen(Sign.FAILED, batch.end, {**batch.fields, "step": batch.fields.get("failed_step", "")})
    if record := next(filter(None, (_record_sign(*each) for each in records_in(block))), None):
        yield record
    if not ends and "): " in block and (quoted := _STEP_ERROR.search(block)):
        error = unquoted(f'"{quoted["error"][:LONGEST_LINE].rstrip(",")}')
        yield _Seen(Sign.QUOTED, quoted.end(), quoted.groupdict() | {"error": error})


def _ends_of_runs(events: Iterator[Event]) -> Iterator[_Seen]:
    """The last one that names a step, and the very last if that names none."""
    later = True
    for end, fields in (each for each in events if each.fields["event"] == "command_failed"):
        if named := _with_step(fields):
            yield _Seen(Sign.FAILED, end, named)
            return
        if later:
            yield _Seen(Sign.NO_STEP, end, fields)
        later = False


def _with_step(fields: Fields) -> Fields | None:
    """The fields, with the step that their error names."""
    error = fields.get("error", "")
    named = _STEP_ERROR.search(error)
    return named and fields | named.groupdict() | {"error": error[named.start("error") :]}


def _record_sign(end: int, run: Fields, steps: list[Fields]) -> _Seen | None:
    by_status = {step.get("status"): step for step in steps}
    if named := _with_step(run):
        return _Seen(Sign.FAILED, end, next((step for step in steps if step.get("step") == named["step"]), {}) | named)
    if run.get("status") == "ok":
        return None
    if "failed" in by_status:
        return _Seen(Sign.FAILED, end, run | by_status["failed"])
    if "started" in by_status:
        return _Seen(Sign.UNFINISHED, end, run | by_status["started"])
    return _Seen(Sign.NO_STEP, end, run) if run.get("status") == "failed" else None


def _succeeds(step: str | None, text: str) -> bool:
    events = events_with(text, step, "step_succeeded") if step else ()
    return any((each.fields["event"], each.fields.get("step")) == ("step_succeeded", step) for each in events)


def _run_of(text: str) -> Fields:
    """What the newest run in a text was started with. Deck says so from `--v=1`; a pasted prompt may too."""
    runs = list(islice(events_with(text, "run_requested"), 1))
    if typed := _TYPED.match(text, text.rfind("deck apply")):
        runs.append(Event(typed.end(), {"workflow": typed[1] or ""}))
    return max(runs, key=lambda run: run.end).fields if runs else {}


def _failure(seen: _Seen, context: str, run: Fields) -> Failure:
    fields = _completed(seen.fields, context)
    error = fields.get("error", "")
    role = fields.get("command") or fields.get("component")
    same_run = len({each["invocation_id"] for each in (run, fields) if "invocation_id" in each}) < 2
    code = _CODE.search(error)
    return Failure(
        seen.sign,
        step=fields.get("step") or None,
        kind=fields.get("kind"),
        error=error,
        code=code[0] if code else None,
        time=_time(fields),
        phase=fields.get("phase"),
        role=role if role in ("apply", "prepare") else None,
        workflow=fields.get("workflow_ref") or fields.get("scenario") or (run.get("workflow") if same_run else None),
        host=fields.get("hostname"),
        context=context,
    )


def _completed(fields: Fields, context: str) -> Fields:
    """Adds what only the lines just above say, such as the phase, or the rest of an id that was cut."""
    step = fields.get("step", "")
    own = {key: value for key, value in fields.items() if value and (key, value) != ("component", "cli")}
    for _, earlier in events_with(context[-LONGEST_LINE:], "event"):
        other = earlier.get("step")
        if earlier["event"] == "command_failed" and earlier.get("error") and earlier.get("ts") != fields.get("ts"):
            break  # an earlier run's
        if other is None and earlier["event"].endswith("_failed") and earlier.get("component") != "cli":
            own = {key: value for key, value in earlier.items() if key != "error"} | own
        elif step and other and other.startswith(step) and earlier["event"] in ("step_started", "step_failed"):
            if other == step or (list(fields)[-1] == "step" and fields.get("event") == "step_failed"):
                own = earlier | own | {"step": other}
            if earlier["event"] == "step_started":
                break
    return own


def _time(fields: Fields) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(fields.get("ts") or fields.get("ended_at") or fields.get("started_at", ""))
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    return None


def last_lines(failure: Failure) -> str:
    """The log up to the failure, without colours, from the start of a line."""
    lines = visible(failure.context.partition("\n")[2] if len(failure.context) >= _CONTEXT else failure.context)
    # Go's JSON escapes &, < and >, and a secret written that way would not be recognised.
    return _HTML_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), lines)
