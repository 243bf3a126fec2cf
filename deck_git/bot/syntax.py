"""Finds the `/deck` commands in a comment. One starts a line, outside quotes and code, and runs up to the next."""

import re
from typing import NamedTuple

from deck_git.agent.untrusted import visible_markdown

_COMMAND = re.compile(r"\s*/deck(?:\s+(?P<name>\S+)(?P<rest>.*))?\s*", re.IGNORECASE)
_FENCE = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)")


class Typed(NamedTuple):
    name: str
    text: str


def commands_in(body: str) -> list[Typed]:
    found: list[tuple[str, list[str]]] = []
    fence = ""
    for line in re.split(r"\r?\n", visible_markdown(body)):
        if not fence and (command := _COMMAND.fullmatch(line)):
            found.append(((command["name"] or "help").lower().rstrip(".,:!"), [command["rest"] or ""]))
            continue
        fence = fence_after(line, fence)
        # A quote may be an outsider's words, as when replying by email.
        if found and (fence or not line.lstrip().startswith(">")):
            found[-1][1].append(line)
    return _with_answers_joined([Typed(name, "\n".join(lines).strip()) for name, lines in found])


def fence_after(line: str, fence: str) -> str:
    """The fence that is open after this line, given the one before it. Empty outside code."""
    if not (mark := _FENCE.fullmatch(line)):
        return fence
    if not fence:
        return mark[1]
    return "" if mark[1].startswith(fence) and not mark[2].strip() else fence


def _with_answers_joined(commands: list[Typed]) -> list[Typed]:
    """Several answers, each copied from under its question, revise the plan once. Each is one line."""
    joined: list[Typed] = []
    for name, text in commands:
        if name != "answer":
            joined.append(Typed(name, text))
            continue
        earlier = [joined.pop().text] if joined and joined[-1].name == name else []
        joined.append(Typed(name, "\n".join([*earlier, text.partition("\n")[0].strip()])))
    return joined
