"""JSON as every command prints it."""

import json

from deck_git.report.terminal import reveal


def as_json(value: object, indent: int | None = 2) -> str:
    """Indented, with Korean left readable and with hidden characters escaped, since JSON reaches terminals too."""
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    return reveal(text, "\n", lambda char: json.dumps(char)[1:-1] if char > "\x7f" else f"\\u{ord(char):04x}")
