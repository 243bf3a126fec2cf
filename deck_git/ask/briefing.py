"""What a model is shown before its first turn, so that it need not ask."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from deck_git.agent.session import Session
from deck_git.agent.tools import ToolError
from deck_git.agent.untrusted import Block
from deck_git.ask.reading import shown_text
from deck_git.ask.subject import Anchor, Subject
from deck_git.ask.suggest import shortlist
from deck_git.deck.catalog import KINDS
from deck_git.lint.finding import Finding, Verdict
from deck_git.report.kinds import PLACES, kind_as_text
from deck_git.report.text import as_text
from deck_git.report.view import View

_MOST_LISTED, _MOST_FINDINGS, _MOST_SCHEMAS = 200, 12, 4
_ROOM_FOR_FILES = 24_000

ABOUT_DECK = """\
Deck runs YAML workflows on Linux hosts that have no internet. A workspace has:
- workflows/prepare.yaml, run once where there is internet. Its Download steps fill outputs/ in the bundle.
- workflows/scenarios/NAME.yaml, each run on a host, one host at a time. Hosts share no state.
- workflows/components/**.yaml, each a bare `steps:` list that a phase can import.
- workflows/vars.yaml. With a `hosts:` map, keyed by host name, shared values go under `all:`."""


def file_list(subject: Subject) -> Block:
    """A component comes with its steps' kinds, which is usually enough to tell whether to import it."""
    kinds = {
        subject.name(each.document.path): ", ".join(dict.fromkeys(step.kind.name for step in each.steps if step.kind))
        for each in subject.workspace.components.values()
    }
    lines = [f"{path} ({kinds[path]})" if kinds.get(path) else path for path in subject.readable[:_MOST_LISTED]]
    more = ["(and more; use glob)"] if subject.readable[_MOST_LISTED:] else []
    return Block("file-list", "\n".join([*lines, *more]) or "The workspace is empty.")


def file_blocks(
    session: Session, subject: Subject, paths: Iterable[str], room: int = _ROOM_FOR_FILES, *, numbered: bool = False
) -> Iterator[Block]:
    """The first of these that exist and fit in so many characters. The model can read the others."""
    for path in dict.fromkeys(path for path in paths if path in subject.readable):
        with suppress(ToolError):
            text = shown_text(session, subject, path)
            if len(text) <= room:
                room -= len(text)
                lines = (f"{number}: {line}" for number, line in enumerate(text.removesuffix("\n").split("\n"), 1))
                yield Block("file", "\n".join(lines) if numbered else text, path)


def anchor_block(session: Session, subject: Subject, anchor: Anchor | None) -> Iterator[Block]:
    if anchor and anchor.line:
        with suppress(ToolError):
            line = "".join(shown_text(session, subject, anchor.path).split("\n")[anchor.line - 1 : anchor.line])
            yield Block("anchor", f"The request was written beside line {anchor.line}:\n{line}", anchor.path)


def kind_list() -> Block:
    by_role = {place: [name for name, kind in KINDS.items() if role in kind.roles] for role, place in PLACES.items()}
    return Block("kinds", "\n".join(f"For {place}: {', '.join(names)}" for place, names in by_role.items()))


def likely_kinds(request: str) -> list[str]:
    return [item.id for item in shortlist(request, None)][:_MOST_SCHEMAS]


def schema_blocks(kinds: Iterable[str]) -> Iterator[Block]:
    return (Block("schema", kind_as_text(KINDS[name]), name) for name in dict.fromkeys(kinds))


def findings_text(findings: Sequence[Finding], root: str) -> str:
    """A model cannot run `lint --fix`, so it is not told to."""
    shown = tuple(finding._replace(fix=None) for finding in findings[:_MOST_FINDINGS])
    text = as_text(Verdict((root,), shown), View(root)).rpartition("\n\n")[0]
    return text + (f"\n\n(and {len(findings) - len(shown)} more)" if findings[len(shown) :] else "")
