"""Reads the example in a rule's documentation, whose form `rules.py` describes."""

import re

from deck_git.deck.layout import SCENARIOS, WORKFLOWS

_SCENARIO = f"{SCENARIOS}/apply.yaml"
_ANY_STEP = "- {id: greet, kind: Message, spec: {message: hello}}\n"


def split_documentation(documentation: str) -> tuple[str, str]:
    """The reason, and the example."""
    from inspect import cleandoc  # slow to import, and a lint reads no documentation

    reason, _, example = cleandoc(documentation).partition("\n\n")
    return reason, example.rstrip()


def example_files(example: str, side: str) -> dict[str, bytes]:
    """The workspace on one side of the diff: "-" fails and "+" passes."""
    texts: dict[str, str] = {}
    path = _SCENARIO
    for line in example.splitlines():
        if line.startswith("@@ "):
            path = line[4:] if line.startswith("@@ /") else f"{WORKFLOWS}/{line[3:]}"
        elif line[:1] in (" ", "", side):
            texts[path] = texts.get(path, "") + line[1:] + "\n"
    if not any(path.startswith(SCENARIOS) for path in texts) and "@@ scenarios/" not in example:
        texts[_SCENARIO] = _ANY_STEP
    return {path: _whole(path, text).encode() for path, text in texts.items()}


def _whole(path: str, text: str) -> str:
    if not re.match(r"(\s*#.*\n)*\s*- ", text):
        return text
    return ("" if "/components/" in path else "version: v1alpha1\n") + "steps:\n" + text
