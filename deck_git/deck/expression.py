"""What Deck's two expression languages share: Go templates in a spec, and CEL in a `when`."""

from typing import NamedTuple, Protocol

from deck_git.deck.values import MAX_DEPTH, Path, Unknown, Value, dotted, type_name
from deck_git.errors import DeckGitError

ROOTS = ("vars", "runtime", "context")
MAX_ITERATIONS = 1_000_000
MAX_TEXT = 16 * 2**20
# Meant as a template, but without the two opening braces that make it one.
OTHER_BRACES = r"(?:\$\{ *+|\{(?<!\{\{) *+(?=\.))(\.?(?:vars|runtime|context)\.[\w.]++) *+\}"


class Span(Protocol):
    """A part of an expression's text, as character offsets."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Read(NamedTuple):
    """A value that an expression depends on, by its path from the root."""

    path: Path
    start: int
    end: int


class Note(NamedTuple):
    """A result that Deck gives without complaint, and that is probably not what was meant."""

    rule: str
    message: str
    hint: str | None
    start: int
    end: int
    path: Path | None


class ExpressionError(DeckGitError):
    """Deck would stop at this expression."""

    def __init__(
        self,
        rule: str,
        message: str,
        start: int = 0,
        end: int = 0,
        *,
        hint: str | None = None,
        missing: Path | None = None,
        fix: str | None = None,
    ) -> None:
        super().__init__(message)
        self.rule = rule
        self.message = message
        self.start = start
        self.end = end
        self.hint = hint
        # From the root, up to and including the key that was absent.
        self.missing = missing
        # A replacement for the whole text, where there is one right answer.
        self.fix = fix


def named(path: Path | None) -> str:
    """What to call a value in a message."""
    return dotted(path) if path else "the value"


def brief(text: str) -> str:
    """A piece of an expression, short enough to quote in a one-line message."""
    line = " ".join(text[:200].split())
    return line if len(line) <= 60 else f"{line[:57]}..."


def unbracketed(shown: str) -> str:
    """Text that can stand inside the angle brackets of one unknown part."""
    return shown.replace("<", "").replace(">", "")


def unknown_part(whole: Unknown, key: str | int) -> Unknown:
    """An item or field of a value that only the site knows. Deck's steps only output lists of text."""
    return Unknown("string" if whole.type == "list" else "any", f"<{brief(dotted((unbracketed(whole.shown), key)))}>")


def kind_of(value: Value) -> str:
    """A value's type, under the same name whether or not the value is known."""
    if isinstance(value, Unknown):
        return value.type
    return next((name for kind, name in _KINDS if isinstance(value, kind)), "time")


_KINDS = (
    (str, "string"),
    (bool, "bool"),
    (int, "int"),
    (float, "float"),
    (complex, "complex"),
    (list, "list"),
    (dict, "map"),
    (type(None), "null"),
)


def either(first: Value, second: Value, shown: str) -> Value:
    """One of two values, where only the site can tell which."""
    kind = kind_of(first)
    if kind != kind_of(second):
        return Unknown("any", shown)
    if first == second:
        return first
    return Unknown("string" if kind == "string" else "bool" if kind == "bool" else "any", shown)


def undefined(holder: Value, path: Path | None, key: str, at: Span, otherwise: str) -> ExpressionError:
    """The error for a key that `holder` lacks. It has the rule `otherwise` if `holder` is not from the data."""
    missing = None if path is None else (*path, key)
    if isinstance(holder, dict):
        message = f"{dotted(missing or (key,))} is not set"
    else:
        message = f"{named(path)} is {type_name(holder)}, so it has no field {key}"
    return ExpressionError("var-undefined" if missing else otherwise, message, at.start, at.end, missing=missing)


def too_deep(language: str, at: Span) -> ExpressionError:
    return ExpressionError("limit", f"the {language} nests more than {MAX_DEPTH} levels deep", at.start, at.end)
