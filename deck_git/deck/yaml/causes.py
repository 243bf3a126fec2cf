"""Names the cause when a file is not YAML: what the person did, rather than what the parser met."""

import contextlib
import re

import yaml
from yaml.reader import ReaderError

from deck_git.deck.values import MAX_DEPTH
from deck_git.deck.yaml.reader import COLON, DROPPED, TOO_DEEP, Flaw, Span, UnparsableError, quoted

# In the indentation, or after a key's colon or an item's dash.
_ODD_SPACE = r"(?m)^[ -]*+(?:[\w.-]++:)?([\u00a0\u2000-\u200b\u202f\u3000])"
_HINTS = {
    "mapping values are not allowed": "quote a value that holds ': ', and check this line's indentation",
    "unexpected end of stream": "close the quote that opens here",
    "unexpected document indicator": "close the quote that opens here",
    "expected key": "check the indentation; if a value starts with a quote, quote all of it",
    "expected '-' indicator": "check the indentation: the items of a list line up",
    "expected ':'": "a key needs a colon and a space after it",
    "unknown escape": "inside double quotes write \\\\ for a backslash, or use single quotes",
    "cannot start any token": "quote a value that starts with @, ` or %",
    "expected ',' or": "close the bracket, and quote items that hold {{ }}, commas or colons",
}


def go_reading(text: str, error: yaml.YAMLError | UnparsableError) -> str | None:
    """Where Go takes what libyaml has just refused: the text with a stand-in there, so that offsets stay."""
    if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
        return None
    at = error.problem_mark.index
    if text.startswith("\\'", at):
        stand_in = DROPPED
    elif error.problem == "found unexpected ':'":
        stand_in = COLON
    elif re.compile(r"\t[ \t]*#").match(text, at) and text[:at].rstrip().rpartition("\n")[2].lstrip().startswith("#"):
        stand_in = " "
    else:
        return None
    return text[:at] + stand_in + text[at + 1 :]


def causes(text: str, error: yaml.YAMLError | UnparsableError) -> list[Flaw]:
    if marker := re.search(r"(?m)^(<{7} |>{7} |={7}\r?$).*", text):
        span = Span(*marker.span())
        return [Flaw("conflict-marker", span, "the file holds merge conflict markers", "finish the merge")]
    flaw = error.flaw if isinstance(error, UnparsableError) else _from_libyaml(text, error)
    return [flaw] if flaw.rule == "limit" else _unquoted_templates(text) or [flaw]


def _from_libyaml(text: str, error: yaml.YAMLError) -> Flaw:
    if isinstance(error, ReaderError):
        at = len(text.encode()[: error.position].decode(errors="ignore"))
        message = f"the file is binary, or holds the control character U+{ord(text[at]):04X}"
        return Flaw("file-unreadable", Span(at, at + 1), message)
    assert isinstance(error, yaml.MarkedYAMLError)
    problem = error.problem or ""
    at_end = not (error.problem_mark and text[error.problem_mark.index :].strip())
    opened_earlier = at_end or "document indicator" in problem or "':'" in problem
    mark = (error.context_mark if opened_earlier else None) or error.problem_mark
    at = min(mark.index if mark else 0, len(text.rstrip("\r\n")))
    if "nesting depth" in problem:  # libyaml looks ahead, and may reach its own limit before we reach ours
        return Flaw("limit", Span(at, at + 1), TOO_DEEP)
    if text[at : at + 1] == "\t":
        return Flaw("yaml-syntax", Span(at, at + 1), "a tab is used for indentation", "indent with spaces")
    if text.startswith("```", at):
        return Flaw("yaml-syntax", Span(at, at + 3), "a Markdown code fence is not YAML", "remove both fence lines")
    # The parser stops on that line or a later one.
    if space := re.search(_ODD_SPACE, text[: at + 1] + text[at + 1 :].partition("\n")[0]):
        message = f"U+{ord(space[1]):04X} looks like a space, but YAML reads it as text"
        return Flaw("yaml-syntax", Span(*space.span(1)), message, "type a plain space")
    hint = next((hint for words, hint in _HINTS.items() if words in problem), None)
    return Flaw("yaml-syntax", Span(at, at + 1), f"this is not valid YAML: {problem}", hint)


def _unquoted_templates(text: str) -> list[Flaw]:
    """Blank out what YAML reads as syntax in each `{{ }}`. The values that then parse are the ones to quote."""
    hidden = re.sub(r"\{\{[^{}\n]*\}\}", lambda action: re.sub(r"[][{}:#,?]", "_", action[0]), text)
    flaws: list[Flaw] = []
    flow = [False]
    if hidden == text:
        return flaws
    with contextlib.suppress(yaml.YAMLError):
        for event in yaml.parse(hidden, yaml.CBaseLoader):
            if isinstance(event, yaml.DocumentEndEvent) or len(flow) > MAX_DEPTH:
                break
            if isinstance(event, yaml.CollectionStartEvent):
                flow.append(bool(getattr(event, "flow_style", False)))
            elif isinstance(event, yaml.CollectionEndEvent):
                flow.pop()
            elif isinstance(event, yaml.ScalarEvent) and not event.style and event.start_mark and event.end_mark:
                span = Span(event.start_mark.index, event.end_mark.index)
                written = text[span.start : span.end]
                if written.startswith("{{") or (flow[-1] and "{{" in written):
                    fix = None if "\n" in written else quoted(written)
                    message = "a template without quotes is read as a YAML map"
                    flaws.append(Flaw("template-unquoted", span, message, f"write {fix or 'it in quotes'}", fix))
    return flaws
